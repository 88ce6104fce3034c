/* CBOW's two passes over the context rows: their mean before the step, and its correction after.
 *
 * Each pass holds its one row in registers, BLOCK of them at a time, while the context streams by.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set.
 */
#include "train/windows.h"

enum { BLOCK = 8 };

typedef enum { TAKE_MEAN, ADD_TO_EACH } context_pass;

SIMD uint32_t context_word(const uint32_t *words, const w2v_window *window, uint32_t i) {
    const uint32_t at = window->first + i;
    return words[at + (at >= window->centre)];
}

/* One pass over `width` registers of each row, from float `at` on. */
SIMD void pass_block(const w2v_model *model, const uint32_t *words, const w2v_window *window,
                     const context_pass pass, float *row, size_t at, const int width) {
    const uint32_t count = w2v_context_size(window);
    vec held[BLOCK];
    W2V_UNROLL for (int v = 0; v < width; v++) {
        held[v] = pass == TAKE_MEAN ? vec_splat(0) : vec_load(row + at + v * LANES);
    }
    for (uint32_t i = 0; i < count; i++) {
        float *context = w2v_input_row(model, context_word(words, window, i)) + at;
        W2V_UNROLL for (int v = 0; v < width; v++) {
            const vec sum = vec_add(held[v], vec_load(context + v * LANES));
            if (pass == TAKE_MEAN) held[v] = sum;
            if (pass == ADD_TO_EACH) vec_store(context + v * LANES, sum);
        }
    }
    if (pass == TAKE_MEAN) {
        const vec share = vec_splat(1.0f / (float)count);
        W2V_UNROLL for (int v = 0; v < width; v++)
            vec_store(row + at + v * LANES, vec_mul(share, held[v]));
    }
}

SIMD void pass_context(const w2v_model *model, const uint32_t *words, const w2v_window *window,
                       const context_pass pass, float *row) {
    for (size_t at = 0; at < model->dimension; at += BLOCK * LANES) {
        /* clang-format off */
        switch ((model->dimension - at + LANES - 1) / LANES) {
#define CASE(width) case width: pass_block(model, words, window, pass, row, at, width); break
            CASE(1); CASE(2); CASE(3); CASE(4); CASE(5); CASE(6); CASE(7);
#undef CASE
            default: pass_block(model, words, window, pass, row, at, BLOCK);
        }
        /* clang-format on */
    }
}
