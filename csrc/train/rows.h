/* A row of weights is either floats, or 16-bit fixed point (after De Sa et al. 2015).
 *
 * Fixed point halves the cache lines and the arithmetic. Its sums are exact, so they are the same
 * on every instruction set, and a change is rounded up or down at random, so that none is too small
 * to count.
 */
#ifndef W2V_ROWS_H
#define W2V_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "compiler.h"

/* Rows start on a cache line of so many bytes, and are padded with zeros to whole lines. */
enum { W2V_LINE = 64 };

/* In fixed point. So weights are within 16 of 0, and 32-bit scores within 512. */
enum { W2V_ONE = 1 << 11 };

typedef struct {
    bool fixed;
    size_t dimension;
    size_t stride; /* in bytes */
} w2v_layout;

/* To the nearest, with ties to even. From 2^22 in size it keeps only its sign, and stays that
 * large. Unlike lrintf, every compiler vectorises it. */
W2V_INLINE int32_t w2v_round(float value) {
    const float shifted = value + 0x1.8p23f;
    int32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (bits > 0 ? bits : 0) - 0x4B400000; /* the bits of that shift */
}

W2V_INLINE int16_t w2v_saturate(int32_t value) {
    return (int16_t)(value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value);
}

/* All in 16 bits, so that it vectorises to the full width. */
W2V_INLINE int16_t w2v_add_saturating(int16_t a, int16_t b) {
    const int16_t most = (int16_t)(INT16_MAX - (a > 0 ? a : 0));
    const int16_t least = (int16_t)(INT16_MIN - (a < 0 ? a : 0));
    const int16_t capped = b < most ? b : most;
    return (int16_t)(a + (capped > least ? capped : least));
}

/* The same weights in both layouts. */
typedef struct {
    float *floats;  /* (rows, float_stride) */
    int16_t *fixed; /* (rows, fixed_stride), which is no shorter */
    size_t rows, float_stride, fixed_stride;
    const float *ones; /* (rows) what stands for 1 in each, which is a power of 2 */
} w2v_conversion;

/* Round the floats to fixed point. Returns whether that changed no value. */
bool w2v_to_fixed(const w2v_conversion *matrix);

/* Rows whose floats still round to what they are in fixed point are left as they are. */
void w2v_to_floats(const w2v_conversion *matrix);

#endif
