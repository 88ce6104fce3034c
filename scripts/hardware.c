/* The two things that training waits for, each alone and at full speed. See hardware.py. */
#include <stddef.h>
#include <stdint.h>

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

/* CHAINS independent sums keep every multiplier busy, and still fit in the registers. */
enum { CHAINS = LANES == 8 ? 12 : 24, LINE = 16, AHEAD = 16 };
typedef float vec __attribute__((vector_size(LANES * sizeof(float))));

/* Returns how many it did. `seed` is (LANES), and gets a result so that none is optimised away. */
double multiply_add(int64_t rounds, vec *seed) {
    const vec factor = *seed;
    vec sums[CHAINS];
#pragma GCC unroll 24
    for (int c = 0; c < CHAINS; c++) sums[c] = factor + (float)c;
    for (int64_t round = 0; round < rounds; round++) {
#pragma GCC unroll 24
        for (int c = 0; c < CHAINS; c++) sums[c] = sums[c] * factor + factor;
    }
#pragma GCC unroll 24
    for (int c = 0; c < CHAINS; c++) *seed += sums[c];
    return (double)rounds * CHAINS * LANES;
}

/* Bring every cache line of the listed rows into the core, by reading one number from each. */
uint32_t read_rows(const uint32_t *matrix, size_t stride, const uint32_t *rows, size_t count) {
    uint32_t sum = 0;
    for (size_t r = 0; r < count; r++) {
        const uint32_t *row = matrix + rows[r] * stride;
        const uint32_t *later = matrix + rows[r + AHEAD < count ? r + AHEAD : r] * stride;
        for (size_t at = 0; at < stride; at += LINE) {
            __builtin_prefetch(later + at);
            sum += row[at];
        }
    }
    return sum;
}
