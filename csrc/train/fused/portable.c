/* Plain C, in groups of four floats that a compiler can map to whatever registers it has. */
#include <math.h>

#include "train/fused/kernels.h"

#define KERNEL w2v_train_portable
#define SIMD_ENTRY
#define SIMD W2V_INLINE

enum { LANES = 4, TILE = 6 };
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

#include "train/fused/loop.h"
