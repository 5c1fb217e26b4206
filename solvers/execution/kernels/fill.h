/* Fills the array with the numbers of the counters `from` up to `to`: normal ones, or if p[0] is 1, uniform ones. */

KERNEL launch(ARGUMENTS) {
    const int width = p[0] ? 2 : 4;
    for (i64 position = from; position < to; position++) TILES {
        Row drawn[4];
        if (p[0]) draw_uniforms(drawn, 1, seed, first_run + column, position);
        else draw_normals(drawn, 1, seed, first_run + column, position);
        store(array + width * (position - from) * pitch + column, pitch, drawn, width);
    }
}
