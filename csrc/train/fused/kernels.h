/* The arithmetic of a tile: up to four rows A against any number of columns, whose rows are B.
 *
 * It is written once, in products.h and logistic.h, and compiled for each instruction set. The file
 * of each defines this vocabulary, and then includes those two:
 *
 *     SIMD, SIMD_ENTRY                qualifiers of inline functions, and of the others
 *     vec, LANES                      a register of 4, 8 or 16 floats
 *     vec_load, vec_store, vec_splat  addresses are aligned to the register
 *     vec_add, vec_sub, vec_mul       lane by lane
 *     vec_fma(a, b, c)                a b + c, rounded once or twice
 *     vec_abs(a), vec_flip(a, b)      |a|; a, negated where b's sign bit is set
 *     vec_min(a, b), vec_trunc(a)     the smaller, or b if a is NaN; a without its fraction
 *     vec_lookup(table, at)           table[trunc(at)], for 0 <= at < 8
 *     vec_sums(v[LANES])              lane i holds the sum of the lanes of v[i]
 *
 *     ints                            a register of LANES 32-bit integers, whose sums wrap
 *     ints_splat, ints_sums           as above, but the sums come as floats
 *     shorts                          a register of 2 LANES 16-bit integers
 *     shorts_load, shorts_store
 *     shorts_round(to, a)             store a's floats as the nearest LANES 16-bit integers
 *     shorts_interleave(to, from)     copy eight of them, in the order 0, 4, 1, 5, 2, 6, 3, 7
 *     shorts_dot(sum, a, b)           add the products a b, to whichever lanes
 *     shorts_pair, shorts_zip(a, b)   two registers, arranged for the next
 *     shorts_mix(sum[2], pair, w[2])  sum += w[0] a + w[1] b, with a lane for each value
 *     shorts_add(a, sum[2], shift)    a + (sum >> shift), saturating
 */
#ifndef W2V_KERNELS_H
#define W2V_KERNELS_H

#include <string.h>

#include "train/rows.h"
#include "train/sigmoid.h"

enum { W2V_ROWS = 4 };

/* A number for each row of a tile. */
typedef struct {
    _Alignas(16) float row[W2V_ROWS];
} w2v_cells;

/* Compilers make one vector instruction of such a loop, unless they have unrolled it first. */
#define W2V_EACH_ROW(r) W2V_KEEP_LOOP for (int r = 0; r < W2V_ROWS; r++)

W2V_INLINE float w2v_total(w2v_cells cells) {
    return (cells.row[0] + cells.row[1]) + (cells.row[2] + cells.row[3]);
}

/* Lists of columns and of their cells start on a cache line, and go on to a multiple of four: with
 * any row, and with cells of 0. */
W2V_INLINE size_t w2v_padded(size_t columns) { return (columns + 3) / 4 * 4; }

/* Rows that a later tile needs. A core can wait for only about a dozen cache lines at once, so each
 * product takes a few of these, and asks for a line of each as it passes a line of its own. */
typedef struct {
    void *const *rows;
    size_t count;
} w2v_coming;

/* Ask for those that no product took. */
W2V_INLINE void w2v_fetch_rest(const w2v_layout *layout, w2v_coming *coming) {
    for (; coming->count > 0; coming->count--, coming->rows++)
        for (size_t at = 0; at < layout->stride; at += W2V_LINE)
            W2V_PREFETCH((char *)*coming->rows + at);
}

typedef struct {
    const w2v_layout *layout;
    void *const *rows; /* (W2V_ROWS) those past `row_count` are spare ones, with cells of 0 */
    int row_count;
    void *const *columns;
    size_t column_count;
    w2v_coming *coming;
} w2v_product;

/* In fixed point, cells are rounded to multiples of 2^-shift. A sum of products then has `dither`,
 * which is below 2^shift, added to it, and is rounded down. */
typedef struct {
    int shift;
    int32_t dither;
} w2v_rounding;

/* For cells of up to `largest`, which becomes at most 2^14. The `bits` are random. */
W2V_INLINE w2v_rounding w2v_rounding_for(float largest, uint32_t bits) {
    uint32_t pattern;
    memcpy(&pattern, &largest, sizeof pattern);
    const int exponent = (int)((pattern - 1) >> 23) - 126; /* log2(largest), rounded up */
    const int shift = exponent > 13 ? 1 : exponent < -16 ? 30 : 14 - exponent;
    return (w2v_rounding){shift, (int32_t)(bits >> (32 - shift))};
}

typedef struct {
    const char *name;
    /* S = B A^T */
    void (*score)(const w2v_product *product, w2v_cells *scores);
    /* Replace each score with step * -d loss / d score, and return the loss. A cell counts |weight|
     * times, and its score should be high if the weight is positive. */
    float (*logistic)(const w2v_sigmoid *sigmoid, const w2v_cells *weights, size_t columns,
                      float step, w2v_cells *scores);
    /* A += G^T B */
    void (*gather)(const w2v_product *product, const w2v_cells *cells, w2v_rounding rounding);
    /* B += G A. A row that is in several columns gains from each. */
    void (*scatter)(const w2v_product *product, const w2v_cells *cells, w2v_rounding rounding);
} w2v_kernel;

extern const w2v_kernel w2v_avx512, w2v_avx2, w2v_neon, w2v_portable;

enum { W2V_MOST_KERNELS = 3 };

/* List the kernels that this machine can run, fastest first, and return how many there are. */
int w2v_list_kernels(const w2v_kernel *kernels[W2V_MOST_KERNELS]);

#endif
