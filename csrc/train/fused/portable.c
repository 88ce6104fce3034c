/* Plain C, in groups of four floats that a compiler can map to whatever registers it has. */
#include <math.h>
#include <string.h>

#include "train/fused/kernels.h"

#define SIMD_ENTRY
#define SIMD W2V_INLINE

enum { LANES = 4 };
typedef struct {
    float lane[LANES];
} vec;

#define RETURN_LANES(expression)                                   \
    vec result;                                                    \
    for (int i = 0; i < LANES; i++) result.lane[i] = (expression); \
    return result

SIMD vec vec_load(const float *from) { RETURN_LANES(from[i]); }
SIMD vec vec_splat(float value) { RETURN_LANES(value); }
SIMD vec vec_add(vec a, vec b) { RETURN_LANES(a.lane[i] + b.lane[i]); }
SIMD vec vec_sub(vec a, vec b) { RETURN_LANES(a.lane[i] - b.lane[i]); }
SIMD vec vec_mul(vec a, vec b) { RETURN_LANES(a.lane[i] * b.lane[i]); }
SIMD vec vec_fma(vec a, vec b, vec c) { RETURN_LANES(a.lane[i] * b.lane[i] + c.lane[i]); }
SIMD vec vec_min(vec a, vec b) { RETURN_LANES(a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]); }
SIMD vec vec_trunc(vec a) { RETURN_LANES((float)(int)a.lane[i]); }
SIMD vec vec_abs(vec a) { RETURN_LANES(fabsf(a.lane[i])); }
SIMD vec vec_flip(vec a, vec b) { RETURN_LANES(a.lane[i] * copysignf(1, b.lane[i])); }

SIMD void vec_store(float *to, vec a) {
    for (int i = 0; i < LANES; i++) to[i] = a.lane[i];
}

SIMD vec vec_lookup(const float table[8], vec at) { RETURN_LANES(table[(int)at.lane[i]]); }

SIMD vec vec_sums(const vec v[LANES]) {
    RETURN_LANES((v[i].lane[0] + v[i].lane[1]) + (v[i].lane[2] + v[i].lane[3]));
}

/* Unsigned, so that sums wrap. */
typedef struct {
    uint32_t lane[LANES];
} ints;
typedef struct {
    int16_t lane[2 * LANES];
} shorts;
typedef struct {
    shorts a, b;
} shorts_pair;

SIMD ints ints_splat(int32_t value) { return (ints){{value, value, value, value}}; }
SIMD void shorts_store(int16_t *to, shorts a) { memcpy(to, &a, sizeof a); }
SIMD shorts_pair shorts_zip(shorts a, shorts b) { return (shorts_pair){a, b}; }

SIMD shorts shorts_load(const int16_t *from) {
    shorts result;
    memcpy(&result, from, sizeof result);
    return result;
}

SIMD void shorts_round(int16_t *to, vec a) {
    for (int i = 0; i < LANES; i++) to[i] = (int16_t)w2v_round(a.lane[i]);
}

SIMD void shorts_interleave(int16_t *to, const int16_t *from) {
    for (int i = 0; i < 4; i++) to[2 * i] = from[i], to[2 * i + 1] = from[4 + i];
}

/* Eight products at once, which is what a compiler can map to its instructions. */
SIMD void add_lanes(ints *low, ints *high, shorts a, shorts b) {
    uint32_t products[2 * LANES];
    for (int i = 0; i < 2 * LANES; i++) products[i] = (uint32_t)(a.lane[i] * b.lane[i]);
    for (int i = 0; i < LANES; i++) low->lane[i] += products[i];
    for (int i = 0; i < LANES; i++) high->lane[i] += products[LANES + i];
}

SIMD ints shorts_dot(ints sum, shorts a, shorts b) {
    add_lanes(&sum, &sum, a, b);
    return sum;
}

SIMD void shorts_mix(ints sum[2], shorts_pair pair, const int16_t weights[2]) {
    shorts first, second;
    for (int i = 0; i < 2 * LANES; i++) first.lane[i] = weights[0], second.lane[i] = weights[1];
    add_lanes(&sum[0], &sum[1], pair.a, first);
    add_lanes(&sum[0], &sum[1], pair.b, second);
}

SIMD shorts shorts_add(shorts a, const ints sum[2], int shift) {
    for (int i = 0; i < 2 * LANES; i++) {
        const int16_t change = w2v_saturate((int32_t)sum[i / LANES].lane[i % LANES] >> shift);
        a.lane[i] = w2v_add_saturating(a.lane[i], change);
    }
    return a;
}

SIMD vec ints_sums(const ints v[LANES]) {
    RETURN_LANES((float)(int32_t)(v[i].lane[0] + v[i].lane[1] + v[i].lane[2] + v[i].lane[3]));
}

#include "train/fused/logistic.h"
#include "train/fused/products.h"

const w2v_kernel w2v_portable = {"portable", score, logistic, gather, scatter};
