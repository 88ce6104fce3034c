#include "train/fused/kernels.h"

#ifdef W2V_X86
#include <immintrin.h>

#define KERNEL w2v_train_avx512
#define SIMD_ENTRY W2V_TARGET("avx512f,prfchw")
#define SIMD W2V_INLINE SIMD_ENTRY

typedef __m512 vec;
enum { LANES = 16, TILE = 8 };

SIMD vec vec_load(const float *from) { return _mm512_load_ps(from); }
SIMD void vec_store(float *to, vec a) { _mm512_store_ps(to, a); }
SIMD vec vec_splat(float value) { return _mm512_set1_ps(value); }
SIMD vec vec_add(vec a, vec b) { return _mm512_add_ps(a, b); }
SIMD vec vec_sub(vec a, vec b) { return _mm512_sub_ps(a, b); }
SIMD vec vec_mul(vec a, vec b) { return _mm512_mul_ps(a, b); }
SIMD vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
SIMD vec vec_min(vec a, vec b) { return _mm512_min_ps(a, b); }
SIMD vec vec_trunc(vec a) {
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}
SIMD vec vec_abs(vec a) { return _mm512_abs_ps(a); }

SIMD vec vec_flip(vec a, vec b) {
    const __m512i sign = _mm512_and_si512(_mm512_castps_si512(b), _mm512_set1_epi32(INT32_MIN));
    return _mm512_castsi512_ps(_mm512_xor_si512(_mm512_castps_si512(a), sign));
}

SIMD vec vec_lookup(const float table[8], vec at) {
    const vec entries = _mm512_castps256_ps512(_mm256_loadu_ps(table));
    return _mm512_permutexvar_ps(_mm512_cvttps_epi32(at), entries);
}

/* Each fold halves the lanes that hold one sum, and packs two registers into one. */
SIMD vec fold_floats(vec a, vec b) {
    return vec_add(_mm512_shuffle_ps(a, b, 0x88), _mm512_shuffle_ps(a, b, 0xDD));
}

SIMD vec fold_quarters(vec a, vec b) {
    return vec_add(_mm512_shuffle_f32x4(a, b, 0x88), _mm512_shuffle_f32x4(a, b, 0xDD));
}

SIMD vec fold_four(const vec v[4]) {
    return fold_floats(fold_floats(v[0], v[1]), fold_floats(v[2], v[3]));
}

SIMD vec vec_sums(const vec v[LANES]) {
    return fold_quarters(fold_quarters(fold_four(v), fold_four(v + 4)),
                         fold_quarters(fold_four(v + 8), fold_four(v + 12)));
}

#include "train/fused/loop.h"
#endif
