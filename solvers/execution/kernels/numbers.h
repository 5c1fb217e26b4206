/* A `real` holds one number of each of LANES runs: a vector on the CPU, and a thread's own double under CUDA. */

typedef unsigned long long u64;
typedef long long i64;
#define FOR(i, n) for (int i = 0; i < (n); i++)
#define PI 3.14159265358979323846

/* CUDA's compiler would load a whole matrix before the steps begin, into every thread's registers and local memory. */
#ifdef __CUDA_ARCH__
#define READ_AFRESH(pointer) asm volatile("" : "+l"(pointer)); __builtin_assume(__isGlobal(pointer))
#else
#define READ_AFRESH(pointer)
#endif

#ifdef __CUDACC__

#define INLINE static __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#define IN_REGISTERS _Pragma("unroll 8")
#define LANES 1
#undef TILE
#define TILE 1
#define LANE(x, lane) (x)
#define PICK(condition, a, b) ((condition) ? (a) : (b))
typedef double real;
typedef u64 word;
typedef struct { int careful; real widest; } Range;

INLINE real splat(double x) { return x; }
INLINE word spread(u64 x) { return x; }
INLINE word product(word a, unsigned b) { return (u64)(unsigned)a * b; }
INLINE real counted(word w) { return (double)(unsigned)w; }
INLINE real absolute(real x) { return fabs(x); }
INLINE real root(real x) { return sqrt(x); }
INLINE real whole(real x) { return floor(x); }
INLINE real sine(real x, Range *range) { return sin(x); }
INLINE int is_right(Range *range) { return 1; }
INLINE real logarithm(real x) { return log(x); }
INLINE real exponential(real x) { return exp(x); }
INLINE void turn(real t, real *cosine, real *sine) { sincospi(2 * t, sine, cosine); }

#else

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define IN_REGISTERS
#ifdef __AVX2__
#include <immintrin.h>
#define LANES 4
#else
#define LANES 2
#endif
#define LANE(x, lane) (x)[lane]
#define PICK(condition, a, b) ((real)(((word)(condition) & (word)(a)) | (~(word)(condition) & (word)(b))))
typedef double real __attribute__((vector_size(8 * LANES)));
typedef u64 word __attribute__((vector_size(8 * LANES)));
/* The polynomial sine is right up to WIDEST. Work that went beyond is done again, `careful`ly, with the library's. */
typedef struct { int careful; real widest; } Range;
#define WIDEST 1e6
#define SIGN 0x8000000000000000ULL
/* Adding this rounds a double to a whole number, which then stands in its lowest bits. */
#define ROUNDER 0x1.8p52

INLINE real splat(double x) { return x - (real){0}; }
INLINE word spread(u64 x) { return x + (word){0}; }
INLINE real counted(word w) { return (real)(w | 0x4330000000000000ULL) - 0x1p52; }
INLINE real absolute(real x) { return (real)((word)x & ~SIGN); }

#ifdef __AVX2__
INLINE word product(word a, unsigned b) { return (word)_mm256_mul_epu32((__m256i)a, (__m256i)spread(b)); }
INLINE real root(real x) { return _mm256_sqrt_pd(x); }
INLINE real whole(real x) { return _mm256_floor_pd(x); }
INLINE real wider(real a, real b) { return _mm256_max_pd(a, b); }
#else
INLINE word product(word a, unsigned b) { return (a & 0xFFFFFFFF) * b; }
INLINE real root(real x) { FOR(lane, LANES) x[lane] = __builtin_sqrt(x[lane]); return x; }
INLINE real whole(real x) { FOR(lane, LANES) x[lane] = __builtin_floor(x[lane]); return x; }
INLINE real wider(real a, real b) { return PICK(a > b, a, b); }
#endif

/* Taylor's series, for |x| <= pi/2. It is split in two, which halves the chain of dependent operations. */
INLINE real near_sine(real x) {
    const real y = x * x, z = y * y;
    const real plus = 1 / 120. + z * (1 / 362880. + z * (1 / 6227020800. + z * (1 / 355687428096000.
        + z * (1 / 51090942171709440000.))));
    const real minus = 1 / 6. + z * (1 / 5040. + z * (1 / 39916800. + z * (1 / 1307674368000.
        + z * (1 / 121645100408832000.))));
    return x + x * y * (y * plus - minus);
}

static __attribute__((noinline, cold)) real far_sine(real x) {
    FOR(lane, LANES) x[lane] = __builtin_sin(x[lane]);
    return x;
}

/* pi is taken away in three parts, the first two so short that their multiples are exact. */
INLINE real sine(real x, Range *range) {
    if (range->careful) return far_sine(x);
    range->widest = wider(absolute(x), range->widest);
    const real shifted = x * (1 / PI) + ROUNDER, halves = shifted - ROUNDER;
    const real rest = x - halves * 0x1.921fb54p+1 - halves * 0x1.10b4611p-29 - halves * 0x1.4c4c6628b80dcp-58;
    return (real)((word)near_sine(rest) ^ (word)shifted << 63);
}

INLINE int is_right(Range *range) {
    FOR(lane, LANES) if (!(range->widest[lane] <= WIDEST)) return range->careful;
    return 1;
}

/* The cosine and the sine of 2 pi t. */
INLINE void turn(real t, real *cosine, real *sine) {
    const real shifted = 2 * t + ROUNDER, rest = 2 * t - (shifted - ROUNDER);
    *sine = (real)((word)near_sine(PI * rest) ^ (word)shifted << 63);
    *cosine = (real)((word)near_sine(PI * (0.5 - absolute(rest))) ^ (word)shifted << 63);
}

/* For a normal x > 0. With x = 2^e m and m within sqrt 2 of 1, log m = 2 artanh((m - 1)/(m + 1)). */
INLINE real logarithm(real x) {
    const word exponent = ((word)x + (0x3FF0000000000000ULL - 0x3FE6A09E667F3BCDULL)) >> 52;
    const real m = (real)((word)x - ((exponent - 1023) << 52)), s = (m - 1) / (m + 1), y = s * s, z = y * y;
    const real odd = 2 / 3. + z * (2 / 7. + z * (2 / 11. + z * (2 / 15. + z * (2 / 19.))));
    const real even = 2 / 5. + z * (2 / 9. + z * (2 / 13. + z * (2 / 17.)));
    return (counted(exponent) - 1023) * 0.69314718055994530942 + s * (2 + y * (odd + y * even));
}

/* It flushes to 0 below 1e-307. */
INLINE real exponential(real x) {
    const real shifted = x * 1.44269504088896340736 + ROUNDER, twos = shifted - ROUNDER;
    const real rest = x - twos * 0x1.62e42feep-1 - twos * 0x1.a39ef35793c76p-33;
    real sum = splat(1);
    UNROLLED
    FOR(term, 13) sum = 1 + sum * (rest * (1. / (13 - term)));
    const real scaled = 2 * sum * (real)(((word)shifted + 1022) << 52);
    return PICK(x < -707, splat(0), PICK(x > 709.7, splat(__builtin_inf()), scaled));
}

#endif

/* As NumPy's, these pass on a NaN. */
INLINE real greater(real a, real b) { return PICK((a > b) | (a != a), a, b); }
INLINE real lesser(real a, real b) { return PICK((a < b) | (a != a), a, b); }
INLINE real sign_of(real x) { return PICK(x > 0, splat(1), PICK(x < 0, splat(-1), x)); }
INLINE real below(real a, real b) { return PICK(a < b, splat(1), splat(0)); }
INLINE real at_most(real a, real b) { return PICK(a <= b, splat(1), splat(0)); }
INLINE real choose(real truth, real a, real b) { return PICK(truth != 0, a, b); }

/* Kahan's ways round the cancellation near 0. */
INLINE real log_one_plus(real x) {
    const real u = 1 + x;
    return PICK(u == 1, x, logarithm(u) * (x / (u - 1)));
}

INLINE real exp_less_one(real x) {
    const real u = exponential(x);
    return PICK(u == 1, x, PICK(absolute(x) < 1, (u - 1) * (x / logarithm(u)), u - 1));
}

INLINE real log_of_sum(real a, real b) { return greater(a, b) + log_one_plus(exponential(-absolute(a - b))); }

INLINE real hyperbolic_tangent(real x) {
    const real less = exp_less_one(-2 * absolute(x));
    return sign_of(x) * (-less / (2 + less));
}

/* A row holds one number of each run in a tile. Runs are the innermost loop, so that their chains of work overlap. */
typedef real Row[TILE];
#define EACH(n) FOR(i, n) FOR(t, TILE)

/* Each of these gives `size` numbers from a vector of that `length`. */
INLINE void by_rows(Row *out, int size, const double *rows, Row *v, int length) {
    FOR(i, size) {
        Row sum;
        FOR(t, TILE) sum[t] = rows[i * length] * v[0][t];
        FOR(j, length - 1) FOR(t, TILE) sum[t] += rows[i * length + j + 1] * v[j + 1][t];
        FOR(t, TILE) out[i][t] = sum[t];
    }
}

INLINE void by_columns(Row *__restrict__ out, int size, const double *columns, Row *v, int length) {
    EACH(size) out[i][t] = splat(0);
    FOR(j, length) EACH(size) out[i][t] += columns[j * size + i] * v[j][t];
}

INLINE real entry(const double *table, real row, int width, int column) {
    real found = row;
    FOR(lane, LANES) LANE(found, lane) = table[(i64)LANE(row, lane) * width + column];
    return found;
}

INLINE void picked_times(Row *out, int size, const double *table, Row *rows, Row *v, int length) {
    EACH(size) {
        real sum = splat(0);
        FOR(j, length) sum += entry(table, rows[i][t], length, j) * v[j][t];
        out[i][t] = sum;
    }
}

INLINE void picked_sum(Row *__restrict__ out, int size, const double *table, Row *rows, Row *weights, int length) {
    EACH(size) out[i][t] = splat(0);
    FOR(j, length) FOR(t, TILE) FOR(i, size) out[i][t] += entry(table, rows[j][t], size, i) * weights[j][t];
}
