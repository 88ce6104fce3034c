#include "train/fused/kernels.h"

#ifdef W2V_ARM
#include <arm_neon.h>

#define SIMD_ENTRY
#define SIMD W2V_INLINE

typedef float32x4_t vec;
enum { LANES = 4 };

SIMD vec vec_load(const float *from) { return vld1q_f32(from); }
SIMD void vec_store(float *to, vec a) { vst1q_f32(to, a); }
SIMD vec vec_splat(float value) { return vdupq_n_f32(value); }
SIMD vec vec_add(vec a, vec b) { return vaddq_f32(a, b); }
SIMD vec vec_sub(vec a, vec b) { return vsubq_f32(a, b); }
SIMD vec vec_mul(vec a, vec b) { return vmulq_f32(a, b); }
SIMD vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
SIMD vec vec_min(vec a, vec b) { return vminnmq_f32(a, b); }
SIMD vec vec_trunc(vec a) { return vrndq_f32(a); }
SIMD vec vec_abs(vec a) { return vabsq_f32(a); }

SIMD vec vec_flip(vec a, vec b) {
    const uint32x4_t sign = vandq_u32(vreinterpretq_u32_f32(b), vdupq_n_u32(0x80000000u));
    return vreinterpretq_f32_u32(veorq_u32(vreinterpretq_u32_f32(a), sign));
}

SIMD vec vec_lookup(const float table[8], vec at) {
    /* Entry i is bytes 4i to 4i + 3 of the table. */
    const uint32x4_t bytes = vmlaq_n_u32(vdupq_n_u32(0x03020100), vcvtq_u32_f32(at), 0x04040404);
    const uint8x16x2_t entries = vld1q_u8_x2((const uint8_t *)table);
    return vreinterpretq_f32_u8(vqtbl2q_u8(entries, vreinterpretq_u8_u32(bytes)));
}

SIMD vec vec_sums(const vec v[LANES]) {
    return vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3]));
}

typedef int32x4_t ints;
typedef int16x8_t shorts;
typedef struct {
    shorts a, b;
} shorts_pair;

SIMD ints ints_splat(int32_t value) { return vdupq_n_s32(value); }
SIMD shorts shorts_load(const int16_t *from) { return vld1q_s16(from); }
SIMD void shorts_store(int16_t *to, shorts a) { vst1q_s16(to, a); }
SIMD void shorts_round(int16_t *to, vec a) { vst1_s16(to, vqmovn_s32(vcvtnq_s32_f32(a))); }
SIMD shorts_pair shorts_zip(shorts a, shorts b) { return (shorts_pair){a, b}; }

SIMD void shorts_interleave(int16_t *to, const int16_t *from) { vst2_s16(to, vld1_s16_x2(from)); }

SIMD ints shorts_dot(ints sum, shorts a, shorts b) {
    return vmlal_high_s16(vmlal_s16(sum, vget_low_s16(a), vget_low_s16(b)), a, b);
}

SIMD void shorts_mix(ints sum[2], shorts_pair pair, const int16_t weights[2]) {
    sum[0] = vmlal_n_s16(sum[0], vget_low_s16(pair.a), weights[0]);
    sum[1] = vmlal_high_n_s16(sum[1], pair.a, weights[0]);
    sum[0] = vmlal_n_s16(sum[0], vget_low_s16(pair.b), weights[1]);
    sum[1] = vmlal_high_n_s16(sum[1], pair.b, weights[1]);
}

SIMD shorts shorts_add(shorts a, const ints sum[2], int shift) {
    const ints by = ints_splat(-shift);
    return vqaddq_s16(a, vqmovn_high_s32(vqmovn_s32(vshlq_s32(sum[0], by)), vshlq_s32(sum[1], by)));
}

SIMD vec ints_sums(const ints v[LANES]) {
    return vcvtq_f32_s32(vpaddq_s32(vpaddq_s32(v[0], v[1]), vpaddq_s32(v[2], v[3])));
}

#include "train/fused/logistic.h"
#include "train/fused/products.h"

const w2v_kernel w2v_neon = {"neon", score, logistic, gather, scatter};
#endif
