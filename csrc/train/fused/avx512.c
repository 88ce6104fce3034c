#include "train/fused/kernels.h"

#ifdef W2V_X86
#include <immintrin.h>
#if defined(_MSC_VER) && defined(__clang__) /* older ones declare only what /arch takes in */
#include <avx512vnniintrin.h>
#endif

#define SIMD_ENTRY W2V_TARGET("avx512f,avx512bw,avx512vnni,prfchw")
#define SIMD W2V_INLINE SIMD_ENTRY

typedef __m512 vec;
enum { LANES = 16 };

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

W2V_INTS(ints, __m512i);
typedef __m512i shorts;
typedef struct {
    shorts low, high;
} shorts_pair;

SIMD ints as_ints(__m512i a) { return W2V_AS(ints, a); }
SIMD __m512i bits_of(ints a) { return W2V_AS(__m512i, a); }
SIMD vec as_floats(ints a) { return _mm512_castsi512_ps(bits_of(a)); }

SIMD ints ints_splat(int32_t value) { return as_ints(_mm512_set1_epi32(value)); }
SIMD shorts shorts_load(const int16_t *from) { return _mm512_load_si512((const shorts *)from); }
SIMD void shorts_store(int16_t *to, shorts a) { _mm512_store_si512((shorts *)to, a); }
SIMD ints shorts_dot(ints sum, shorts a, shorts b) {
    return as_ints(_mm512_dpwssd_epi32(bits_of(sum), a, b));
}

SIMD void shorts_round(int16_t *to, vec a) {
    _mm256_store_si256((__m256i *)to, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(a)));
}

SIMD void shorts_interleave(int16_t *to, const int16_t *from) {
    const __m128i eight = _mm_load_si128((const __m128i *)from);
    _mm_store_si128((__m128i *)to, _mm_unpacklo_epi16(eight, _mm_srli_si128(eight, 8)));
}

SIMD shorts_pair shorts_zip(shorts a, shorts b) {
    return (shorts_pair){_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)};
}

SIMD void shorts_mix(ints sum[2], shorts_pair pair, const int16_t weights[2]) {
    int32_t bits;
    memcpy(&bits, weights, sizeof bits); /* _mm_loadu_si32 takes the wrong lane in gcc 11.2 */
    const shorts both = _mm512_set1_epi32(bits);
    sum[0] = shorts_dot(sum[0], pair.low, both);
    sum[1] = shorts_dot(sum[1], pair.high, both);
}

/* Packing undoes the order that unpacking made. */
SIMD shorts shorts_add(shorts a, const ints sum[2], int shift) {
    const __m512i by = _mm512_set1_epi32(shift);
    return _mm512_adds_epi16(a, _mm512_packs_epi32(_mm512_srav_epi32(bits_of(sum[0]), by),
                                                   _mm512_srav_epi32(bits_of(sum[1]), by)));
}

/* Only floats can be shuffled so, and that leaves their bits as they are. */
SIMD ints add_as_ints(vec a, vec b) {
    return as_ints(_mm512_add_epi32(_mm512_castps_si512(a), _mm512_castps_si512(b)));
}

SIMD ints fold_ints(ints a, ints b) {
    return add_as_ints(_mm512_shuffle_ps(as_floats(a), as_floats(b), 0x88),
                       _mm512_shuffle_ps(as_floats(a), as_floats(b), 0xDD));
}

SIMD ints fold_int_quarters(ints a, ints b) {
    return add_as_ints(_mm512_shuffle_f32x4(as_floats(a), as_floats(b), 0x88),
                       _mm512_shuffle_f32x4(as_floats(a), as_floats(b), 0xDD));
}

SIMD ints fold_eight(const ints v[8]) {
    return fold_int_quarters(fold_ints(fold_ints(v[0], v[1]), fold_ints(v[2], v[3])),
                             fold_ints(fold_ints(v[4], v[5]), fold_ints(v[6], v[7])));
}

SIMD vec ints_sums(const ints v[LANES]) {
    return _mm512_cvtepi32_ps(bits_of(fold_int_quarters(fold_eight(v), fold_eight(v + 8))));
}

#include "train/fused/logistic.h"
#include "train/fused/products.h"

const w2v_kernel w2v_avx512 = {"avx512", score, logistic, gather, scatter};
#endif
