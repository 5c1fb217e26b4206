/* Fills the array with the numbers of the counters `from` up to `to`: normal ones, or if p[0] is 1, uniform ones. */

KERNEL launch(ARGUMENTS) {
    COUNTERS {
        Row drawn[4];
        if (p[0]) {
            draw_uniforms(drawn, 1, seed, first_run + column, position);
            store(array + 2 * (position - from) * pitch + column, pitch, drawn, 2);
        } else {
            draw_normals(drawn, 1, seed, first_run + column, position);
            store(array + 4 * (position - from) * pitch + column, pitch, drawn, 4);
        }
    }
}
