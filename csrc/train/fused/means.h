/* Two passes over a list of rows: their mean before a step, and adding its change to each after.
 * CBOW's context is such a list, and so are a word's parts.
 *
 * Each pass holds its one row in registers, BLOCK of them at a time, while the list streams by.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set.
 */
#include "train/model.h"
#include "train/windows.h"

enum { BLOCK = 8 };

typedef enum { TAKE_MEAN, ADD_TO_EACH } pass_kind;

/* `count` of the rows, not counting the one at `gap`. */
typedef struct {
    const uint32_t *rows;
    uint32_t count, gap;
} row_list;

SIMD row_list context_of(const uint32_t *rows, const w2v_window *window) {
    return (row_list){rows + window->first, w2v_context_size(window),
                      window->centre - window->first};
}

SIMD uint32_t listed_row(row_list list, uint32_t i) { return list.rows[i + (i >= list.gap)]; }

/* One pass over `width` registers of each row, from float `at` on. */
SIMD void pass_block(const w2v_model *model, row_list list, const pass_kind pass, float *row,
                     size_t at, const int width) {
    vec held[BLOCK];
    W2V_UNROLL for (int v = 0; v < width; v++) {
        held[v] = pass == TAKE_MEAN ? vec_splat(0) : vec_load(row + at + v * LANES);
    }
    for (uint32_t i = 0; i < list.count; i++) {
        float *each = w2v_input_row(model, listed_row(list, i)) + at;
        const vec rate = vec_splat(w2v_rate(model->input_rates, listed_row(list, i)));
        W2V_UNROLL for (int v = 0; v < width; v++) {
            const vec value = vec_load(each + v * LANES);
            if (pass == TAKE_MEAN) held[v] = vec_add(held[v], value);
            if (pass == ADD_TO_EACH) vec_store(each + v * LANES, vec_fma(rate, held[v], value));
        }
    }
    if (pass == TAKE_MEAN) {
        const vec share = vec_splat(1.0f / (float)list.count);
        W2V_UNROLL for (int v = 0; v < width; v++)
            vec_store(row + at + v * LANES, vec_mul(share, held[v]));
    }
}

SIMD void pass_rows(const w2v_model *model, row_list list, const pass_kind pass, float *row) {
    for (size_t at = 0; at < model->dimension; at += BLOCK * LANES) {
        /* clang-format off */
        switch ((model->dimension - at + LANES - 1) / LANES) {
#define CASE(width) case width: pass_block(model, list, pass, row, at, width); break
            CASE(1); CASE(2); CASE(3); CASE(4); CASE(5); CASE(6); CASE(7);
#undef CASE
            default: pass_block(model, list, pass, row, at, BLOCK);
        }
        /* clang-format on */
    }
}
