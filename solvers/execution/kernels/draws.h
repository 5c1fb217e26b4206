/* The random numbers of draws.py: Philox4x32-10, counted by position, stream and run. */

/* Only the low half of each word counts, until the end. */
INLINE void philox(word (*w)[TILE], u64 seed, int stream, i64 first_run, u64 position) {
    FOR(t, TILE) {
        word a = spread(position), b = spread(position >> 32), c = spread(stream), d = spread(first_run + t * LANES);
        FOR(lane, LANES) LANE(d, lane) += lane;
        unsigned low = seed, high = seed >> 32;
        UNROLLED
        FOR(round, 10) {
            const word first = product(a, 0xD2511F53), second = product(c, 0xCD9E8D57);
            a = (second >> 32) ^ b ^ low, b = second, c = (first >> 32) ^ d ^ high, d = first;
            low += 0x9E3779B9, high += 0xBB67AE85;
        }
        w[0][t] = a & 0xFFFFFFFF, w[1][t] = b & 0xFFFFFFFF, w[2][t] = c & 0xFFFFFFFF, w[3][t] = d & 0xFFFFFFFF;
    }
}

INLINE real within_one(word w) { return (counted(w) + 0.5) * (1 / 4294967296.); }

/* So many counters give 4 numbers each. Every stage has a loop of its own, whose turns can overlap. */
INLINE void draw_normals(Row *out, int counters, u64 seed, i64 first_run, u64 position) {
    IN_REGISTERS
    for (int j = 0; j < counters; j++, out += 4) {
        word w[4][TILE];
        Row radius[2];
        philox(w, seed, 0, first_run, position + j);
        EACH(2) radius[i][t] = root(-2 * logarithm(within_one(w[2 * i][t])));
        EACH(2) turn(within_one(w[2 * i + 1][t]), &out[2 * i][t], &out[2 * i + 1][t]);
        EACH(4) out[i][t] *= radius[i / 2][t];
    }
}

/* They give 2 numbers each. */
INLINE void draw_uniforms(Row *out, int counters, u64 seed, i64 first_run, u64 position) {
    for (int j = 0; j < counters; j++, out += 2) {
        word w[4][TILE];
        philox(w, seed, 1, first_run, position + j);
        EACH(2) out[i][t] = (counted(w[2 * i][t]) + counted(w[2 * i + 1][t] >> 11) / 2097152.) / 4294967296.;
    }
}

/* An array has a row of `pitch` runs for each number. A launch takes the columns from `begin` up to `end`. */
INLINE void load(Row *to, int rows, const double *from, i64 pitch) {
    EACH(rows) FOR(lane, LANES) LANE(to[i][t], lane) = from[i * pitch + t * LANES + lane];
}

INLINE void store(double *to, i64 pitch, Row *from, int rows) {
    EACH(rows) FOR(lane, LANES) to[i * pitch + t * LANES + lane] = LANE(from[i][t], lane);
}

#ifdef __CUDACC__
#define KERNEL extern "C" __global__ void
#define THREAD ((i64)blockIdx.x * blockDim.x + threadIdx.x)
#define TILES for (i64 column = begin + THREAD; column < end; column = end)
/* Every counter of every run has a thread, so that a few runs of many dimensions still fill the device. */
#define COUNTERS for (i64 position = from + THREAD / pitch, column = THREAD % pitch; position < to; position = to)
#else
#define KERNEL void
#define TILES for (i64 column = begin; column < end; column += TILE * LANES)
#define COUNTERS for (i64 position = from; position < to; position++) TILES
#endif
#define ARGUMENTS \
    double *__restrict__ array, const double *__restrict__ p, i64 pitch, i64 begin, i64 end, u64 seed, i64 first_run, \
    i64 from, i64 to
