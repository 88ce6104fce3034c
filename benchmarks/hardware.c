/* The two things that training waits for, each alone and at full speed. See hardware.py. */
#ifndef KERNEL
#define KERNEL "train/fused/portable.c"
#endif
#include KERNEL

enum { LINE = W2V_LINE / sizeof(uint32_t), AHEAD = 16 };

/* Returns how many it did, in 16 bits. Twelve sums keep every multiplier busy, and still fit in the
 * registers. `values` is seven cache lines, and gets a result so that none is optimised away. */
SIMD_ENTRY double multiply_add(int64_t rounds, int16_t *values) {
    ints sums[12];
    W2V_UNROLL for (int s = 0; s < 12; s++) sums[s] = ints_splat(s);
    for (int64_t round = 0; round < rounds; round++) {
        __asm__ volatile("" ::: "memory");
        W2V_UNROLL for (int s = 0; s < 12; s++) {
            const int16_t *a = values + 32 * (s % 4), *b = values + 32 * (4 + s / 4);
            sums[s] = shorts_dot(sums[s], shorts_load(a), shorts_load(b));
        }
    }
    W2V_UNROLL for (int s = 0; s < 12; s += 2)
        shorts_store(values + 16 * s, shorts_add(shorts_load(values), sums + s, 1));
    return (double)rounds * 12 * 2 * LANES;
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
