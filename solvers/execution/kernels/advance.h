/* Takes the steps `from` up to `to`, and then measures. The array holds the state, and below it the readings. */

KERNEL launch(ARGUMENTS) {
    Row s[STATE], readings[READINGS + 1], normals[GROUP * NORMALS + 1], uniforms[GROUP * UNIFORMS + 1];
    const int of_normals = GROUP * NORMALS / 4, of_uniforms = GROUP * UNIFORMS / 2;
    TILES {
        for (Range range = {0, splat(0)};; range.careful = 1) {
            load(s, STATE, array + column, pitch);
            for (i64 k = from; k < to; k++) {
                const int phase = k % GROUP;
                if (phase == 0 || k == from) {
                    draw_normals(normals, of_normals, seed, first_run + column, k / GROUP * of_normals);
                    draw_uniforms(uniforms, of_uniforms, seed, first_run + column, k / GROUP * of_uniforms);
                }
                READ_AFRESH(p);
                step(s, p, splat(k), normals + phase * NORMALS, uniforms + phase * UNIFORMS, &range);
            }
            measure(s, p, readings, &range);
            if (is_right(&range)) break;
        }
        store(array + column, pitch, s, STATE);
        store(array + STATE * pitch + column, pitch, readings, READINGS);
    }
}
