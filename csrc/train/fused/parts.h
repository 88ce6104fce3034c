/* The arithmetic of batch.h: from words' parts to the rows that are trained, and back.
 *
 * `rows` is (2, batch->capacity, stride): each word's mean as it is now, and as it was taken.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set, after means.h.
 */
#include "train/batch.h"

SIMD row_list parts_of(const w2v_model *model, uint32_t word) {
    const int64_t *start = &model->parts.starts[word];
    return (row_list){model->parts.rows + start[0], (uint32_t)(start[1] - start[0]), UINT32_MAX};
}

SIMD void fetch_parts(const w2v_model *model, uint32_t word) {
    const row_list parts = parts_of(model, word);
    for (uint32_t i = 0; i < parts.count; i++) {
        const float *row = w2v_input_row(model, parts.rows[i]);
        for (size_t at = 0; at < model->stride; at += W2V_LINE) W2V_PREFETCH(row + at);
    }
}

SIMD_ENTRY static void take_means(const w2v_model *model, const w2v_batch *batch, float *rows) {
    for (uint32_t i = 0; i < batch->count; i++)
        W2V_PREFETCH_TO_READ(parts_of(model, batch->words[i]).rows);
    for (uint32_t i = 0; i < batch->count; i++) {
        if (i + 1 < batch->count) fetch_parts(model, batch->words[i + 1]);
        float *now = rows + i * model->stride, *taken = now + batch->capacity * model->stride;
        pass_rows(model, parts_of(model, batch->words[i]), TAKE_MEAN, now);
        for (size_t at = 0; at < model->dimension; at += LANES)
            vec_store(taken + at, vec_load(now + at));
    }
}

SIMD_ENTRY static void pass_on_changes(const w2v_model *model, const w2v_batch *batch,
                                       float *rows) {
    for (uint32_t i = 0; i < batch->count; i++) {
        float *now = rows + i * model->stride, *taken = now + batch->capacity * model->stride;
        for (size_t at = 0; at < model->dimension; at += LANES)
            vec_store(now + at, vec_sub(vec_load(now + at), vec_load(taken + at)));
        pass_rows(model, parts_of(model, batch->words[i]), ADD_TO_EACH, now);
    }
}
