#include "train/fused/kernels.h"

#ifdef W2V_X86
#include <immintrin.h>

/* prfchw fetches lines ready for writing. Haswell lacks it, and ignores the instruction. */
#define SIMD_ENTRY W2V_TARGET("avx2,fma,prfchw")
#define SIMD W2V_INLINE SIMD_ENTRY

typedef __m256 vec;
enum { LANES = 8 };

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

W2V_INTS(ints, __m256i);
typedef __m256i shorts;
typedef struct {
    shorts low, high;
} shorts_pair;

SIMD ints as_ints(__m256i a) { return W2V_AS(ints, a); }
SIMD __m256i bits_of(ints a) { return W2V_AS(__m256i, a); }
SIMD vec as_floats(ints a) { return _mm256_castsi256_ps(bits_of(a)); }

SIMD ints ints_splat(int32_t value) { return as_ints(_mm256_set1_epi32(value)); }
SIMD shorts shorts_load(const int16_t *from) { return _mm256_load_si256((const shorts *)from); }
SIMD void shorts_store(int16_t *to, shorts a) { _mm256_store_si256((shorts *)to, a); }
SIMD ints shorts_dot(ints sum, shorts a, shorts b) {
    return as_ints(_mm256_add_epi32(bits_of(sum), _mm256_madd_epi16(a, b)));
}

SIMD void shorts_round(int16_t *to, vec a) {
    const __m256i whole = _mm256_cvtps_epi32(a);
    _mm_store_si128((__m128i *)to, _mm_packs_epi32(_mm256_castsi256_si128(whole),
                                                   _mm256_extracti128_si256(whole, 1)));
}

SIMD void shorts_interleave(int16_t *to, const int16_t *from) {
    const __m128i eight = _mm_load_si128((const __m128i *)from);
    _mm_store_si128((__m128i *)to, _mm_unpacklo_epi16(eight, _mm_srli_si128(eight, 8)));
}

SIMD shorts_pair shorts_zip(shorts a, shorts b) {
    return (shorts_pair){_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)};
}

SIMD void shorts_mix(ints sum[2], shorts_pair pair, const int16_t weights[2]) {
    int32_t bits;
    memcpy(&bits, weights, sizeof bits); /* _mm_loadu_si32 takes the wrong lane in gcc 11.2 */
    const shorts both = _mm256_set1_epi32(bits);
    sum[0] = shorts_dot(sum[0], pair.low, both);
    sum[1] = shorts_dot(sum[1], pair.high, both);
}

/* Packing undoes the order that unpacking made. */
SIMD shorts shorts_add(shorts a, const ints sum[2], int shift) {
    const __m256i by = _mm256_set1_epi32(shift);
    return _mm256_adds_epi16(a, _mm256_packs_epi32(_mm256_srav_epi32(bits_of(sum[0]), by),
                                                   _mm256_srav_epi32(bits_of(sum[1]), by)));
}

/* Only floats can be shuffled so, and that leaves their bits as they are. */
SIMD ints add_as_ints(vec a, vec b) {
    return as_ints(_mm256_add_epi32(_mm256_castps_si256(a), _mm256_castps_si256(b)));
}

SIMD ints fold_ints(ints a, ints b) {
    return add_as_ints(_mm256_shuffle_ps(as_floats(a), as_floats(b), 0x88),
                       _mm256_shuffle_ps(as_floats(a), as_floats(b), 0xDD));
}

SIMD vec ints_sums(const ints v[LANES]) {
    const __m256i low = bits_of(fold_ints(fold_ints(v[0], v[1]), fold_ints(v[2], v[3])));
    const __m256i high = bits_of(fold_ints(fold_ints(v[4], v[5]), fold_ints(v[6], v[7])));
    return _mm256_cvtepi32_ps(_mm256_add_epi32(_mm256_blend_epi32(low, high, 0xF0),
                                               _mm256_permute2x128_si256(low, high, 0x21)));
}

#include "train/fused/logistic.h"
#include "train/fused/products.h"

const w2v_kernel w2v_avx2 = {"avx2", score, logistic, gather, scatter};
#endif
