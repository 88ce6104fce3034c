/* The fused step: a window as one small matrix product (after Ji et al. 2016).
 *
 * With input rows A (m, d), output rows B (n, d) and labels y = +1 or -1:
 *
 *     G = step * y * sigmoid(-y * A B^T)      (m, n)
 *     A += G B,   B += G^T A                  both from the old values
 *
 * B is taken TILE rows at a time. Functions with `const int` parameters are templates: once inlined
 * with constants, their loops unroll and their arrays of `vec` are registers.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set.
 */
#include <string.h>

#include "train/fused/update.h"
#include "train/softmax.h"

enum { PAIR_VECS = 2 * SLOTS / LANES };

/* scores[r * SLOTS + j] = inputs[r] . outputs[j], for one or two input rows; other slots are 0. */
SIMD void score_rows(const w2v_model *model, const float *const *inputs, const int m,
                     float *const *outputs, const int n, vec scores[PAIR_VECS],
                     w2v_coming *coming) {
    const size_t dimension = model->dimension;
    const float *fetched = w2v_take_output(model, coming);
    vec sums[2 * SLOTS];
    W2V_UNROLL for (int s = 0; s < 2 * SLOTS; s++) sums[s] = vec_splat(0);
    for (size_t at = 0; at < dimension; at += LANES) {
        W2V_PREFETCH(fetched + at);
        W2V_UNROLL for (int j = 0; j < n; j++) {
            const vec output = vec_load(outputs[j] + at);
            W2V_UNROLL for (int r = 0; r < m; r++) {
                vec *sum = &sums[r * SLOTS + j];
                *sum = vec_fma(vec_load(inputs[r] + at), output, *sum);
            }
        }
    }
    W2V_UNROLL for (int v = 0; v * LANES < m * SLOTS; v++) scores[v] = vec_sums(sums + v * LANES);
}

/* sigmoid(-size), for size >= 0. */
SIMD vec sigmoid_tail(const w2v_sigmoid *sigmoid, vec size) {
    const vec scaled = vec_mul(size, vec_splat(W2V_PIECES_PER_UNIT));
    const vec place = vec_min(scaled, vec_splat(W2V_LAST_PLACE));
    const vec within = vec_sub(place, vec_trunc(place));
    vec q = vec_lookup(sigmoid->terms[W2V_TERMS - 1], place);
    W2V_UNROLL for (int k = W2V_TERMS - 2; k >= 0; k--) {
        q = vec_fma(q, within, vec_lookup(sigmoid->terms[k], place));
    }
    return q;
}

/* Returns -d loss / d score, and adds to *loss; a label of 0 gives neither. See sigmoid.h. */
SIMD vec logistic_gradient(const w2v_sigmoid *sigmoid, vec score, vec label, vec *loss) {
    const vec half = vec_splat(0.5f), margin = vec_mul(label, score), size = vec_abs(score);
    const vec q = sigmoid_tail(sigmoid, size);

    vec series = vec_fma(q, vec_splat(W2V_LOG_C), vec_splat(W2V_LOG_B));
    series = vec_fma(q, vec_fma(q, series, vec_splat(W2V_LOG_A)), vec_splat(1));
    const vec cost = vec_fma(q, series, vec_mul(half, vec_sub(size, margin)));
    *loss = vec_fma(vec_abs(label), cost, *loss);

    return vec_mul(label, vec_sub(half, vec_flip(vec_sub(half, q), margin)));
}

/* Fill m rows of G. `labels` has 2 * SLOTS floats, with zeros wherever there is no score. */
SIMD void gradient_rows(const w2v_model *model, const float *const *inputs, const int m,
                        float *const *outputs, const int n, const float *labels, float step,
                        float *gradients, vec *loss, w2v_coming *coming) {
    vec scores[PAIR_VECS];
    score_rows(model, inputs, m, outputs, n, scores, coming);
    W2V_UNROLL for (int v = 0; v * LANES < m * SLOTS; v++) {
        const vec label = vec_load(labels + v * LANES);
        const vec gradient = logistic_gradient(&model->sigmoid, scores[v], label, loss);
        vec_store(gradients + v * LANES, vec_mul(gradient, vec_splat(step)));
    }
}

SIMD void logistic_tile(const w2v_model *model, const input_rows *inputs, const w2v_target *targets,
                        const int n, float step, vec *loss, w2v_coming *coming) {
    _Alignas(64) float pair_labels[2 * SLOTS] = {0}, lone_labels[2 * SLOTS] = {0};
    _Alignas(64) float gradients[GROUP * SLOTS];
    float *outputs[TILE], rates[TILE];
    W2V_UNROLL for (int j = 0; j < n; j++) {
        outputs[j] = w2v_output_row(model, w2v_target_row(targets[j]));
        rates[j] = w2v_rate(model->output_rates, w2v_target_row(targets[j]));
        pair_labels[j] = pair_labels[SLOTS + j] = lone_labels[j] = w2v_target_label(targets[j]);
    }
    int i = 0;
    for (; i + 1 < inputs->count; i += 2)
        gradient_rows(model, inputs->values + i, 2, outputs, n, pair_labels, step,
                      gradients + i * SLOTS, loss, coming);
    if (i < inputs->count)
        gradient_rows(model, inputs->values + i, 1, outputs, n, lone_labels, step,
                      gradients + i * SLOTS, loss, coming);
    update_rows(model, inputs, outputs, rates, n, gradients, coming);
}

/* The step for negative sampling and hierarchical softmax. Returns its loss. */
SIMD float logistic_step(const w2v_model *model, const input_rows *inputs, w2v_targets targets,
                         float step, w2v_coming *coming) {
    vec loss = vec_splat(0);
    for (size_t done = 0; done < targets.count; done += TILE) {
        const w2v_target *tile = targets.items + done;
        /* clang-format off */
        switch (targets.count - done) {
#define CASE(n) \
    case n: logistic_tile(model, inputs, tile, n < TILE ? n : TILE, step, &loss, coming); break
            CASE(1); CASE(2); CASE(3); CASE(4); CASE(5); CASE(6); CASE(7);
#undef CASE
            default: logistic_tile(model, inputs, tile, TILE, step, &loss, coming);
        }
        /* clang-format on */
    }
    const vec first[LANES] = {loss};
    _Alignas(64) float sums[LANES];
    vec_store(sums, vec_sums(first));
    return sums[0];
}

/* Score n output rows from `word` on, or else update them, with `table` (GROUP, V). */
SIMD void softmax_tile(const w2v_model *model, const input_rows *inputs, uint32_t word, const int n,
                       const bool update, float *table, w2v_coming *coming) {
    _Alignas(64) float tile[GROUP * SLOTS];
    float *outputs[TILE], rates[TILE];
    W2V_UNROLL for (int j = 0; j < n; j++) {
        outputs[j] = w2v_output_row(model, word + j);
        rates[j] = w2v_rate(model->output_rates, word + j);
    }
    for (int i = 0; i < inputs->count; i++) {
        float *cells = table + (size_t)i * model->size + word;
        if (update) {
            memcpy(tile + i * SLOTS, cells, n * sizeof(float));
        } else {
            vec scores[PAIR_VECS];
            score_rows(model, inputs->values + i, 1, outputs, n, scores, coming);
            memcpy(cells, scores, n * sizeof(float));
        }
    }
    if (update) update_rows(model, inputs, outputs, rates, n, tile, coming);
}

SIMD void softmax_sweep(const w2v_model *model, const input_rows *inputs, const bool update,
                        float *table, w2v_coming *coming) {
    uint32_t word = 0;
    for (; word + TILE <= model->size; word += TILE)
        softmax_tile(model, inputs, word, TILE, update, table, coming);
    for (; word < model->size; word++) softmax_tile(model, inputs, word, 1, update, table, coming);
}

/* The step for exact softmax, where B is every output row. Returns its loss. */
SIMD_ENTRY static float softmax_step(const w2v_model *model, const input_rows *inputs,
                                     uint32_t centre, float step, float *table,
                                     w2v_coming *coming) {
    float loss = 0;
    softmax_sweep(model, inputs, false, table, coming);
    for (int i = 0; i < inputs->count; i++)
        loss += w2v_softmax_gradients(table + (size_t)i * model->size, model->size, centre, step);
    softmax_sweep(model, inputs, true, table, coming);
    return loss;
}
