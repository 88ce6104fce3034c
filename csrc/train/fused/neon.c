#include "train/fused/kernels.h"

#ifdef W2V_ARM
#include <arm_neon.h>

#define KERNEL w2v_train_neon
#define SIMD_ENTRY
#define SIMD W2V_INLINE

typedef float32x4_t vec;
enum { LANES = 4, TILE = 8 };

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

#include "train/fused/loop.h"
#endif
