#include "train/fused/kernels.h"

#ifdef W2V_X86
#include <immintrin.h>

#define KERNEL w2v_train_avx2
/* prfchw fetches lines ready for writing. Haswell lacks it, and ignores the instruction. */
#define SIMD_ENTRY W2V_TARGET("avx2,fma,prfchw")
#define SIMD W2V_INLINE SIMD_ENTRY

typedef __m256 vec;
enum { LANES = 8, TILE = 6 };

SIMD vec vec_load(const float *from) { return _mm256_load_ps(from); }
SIMD void vec_store(float *to, vec a) { _mm256_store_ps(to, a); }
SIMD vec vec_splat(float value) { return _mm256_set1_ps(value); }
SIMD vec vec_add(vec a, vec b) { return _mm256_add_ps(a, b); }
SIMD vec vec_sub(vec a, vec b) { return _mm256_sub_ps(a, b); }
SIMD vec vec_mul(vec a, vec b) { return _mm256_mul_ps(a, b); }
SIMD vec vec_fma(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
SIMD vec vec_min(vec a, vec b) { return _mm256_min_ps(a, b); }
SIMD vec vec_trunc(vec a) { return _mm256_round_ps(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
SIMD vec vec_abs(vec a) { return _mm256_andnot_ps(vec_splat(-0.0f), a); }
SIMD vec vec_flip(vec a, vec b) { return _mm256_xor_ps(a, _mm256_and_ps(b, vec_splat(-0.0f))); }

SIMD vec vec_lookup(const float table[8], vec at) {
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), _mm256_cvttps_epi32(at));
}

SIMD vec fold(vec a, vec b) {
    return vec_add(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xDD));
}

SIMD vec vec_sums(const vec v[LANES]) {
    const vec low = fold(fold(v[0], v[1]), fold(v[2], v[3]));
    const vec high = fold(fold(v[4], v[5]), fold(v[6], v[7]));
    return vec_add(_mm256_blend_ps(low, high, 0xF0), _mm256_permute2f128_ps(low, high, 0x21));
}

#include "train/fused/loop.h"
#endif
