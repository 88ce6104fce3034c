/* The second half of the step in step.h: A += G B and B += G^T A, both from the old values.
 *
 * `gradients` is G, as (inputs->count, SLOTS), and `rates` the share of its change that each of the
 * n output rows takes.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set.
 */
#include "train/fused/fetch.h"

enum {
    GROUP = 16, /* the most input rows in a step: more, all from old values, can overshoot */
    SLOTS = 8,  /* floats set aside for one input row's scores against a tile */
    FETCHED_IN_UPDATE = 4 /* coming rows; a sweep that scores has time for just one */
};

/* Rows are read in one place and their changes added in another, which may be the same. */
typedef struct {
    const float *values[GROUP];
    float *sinks[GROUP];
    int count;
} input_rows;

/* One register-wide slice of the dimension at a time. */
SIMD void update_many_rows(const w2v_model *model, const input_rows *inputs, float *const *outputs,
                           const float *rates, const int n, const float *gradients,
                           const float *const *fetched) {
    const size_t dimension = model->dimension;
    const int m = inputs->count;
    for (size_t at = 0; at < dimension; at += LANES) {
        W2V_UNROLL for (int k = 0; k < FETCHED_IN_UPDATE; k++) W2V_PREFETCH(fetched[k] + at);
        vec old[TILE], change[TILE];
        W2V_UNROLL for (int j = 0; j < n; j++) {
            old[j] = vec_load(outputs[j] + at);
            change[j] = vec_splat(0);
        }
        for (int i = 0; i < m; i++) {
            float *sink = inputs->sinks[i] + at;
            const vec value = vec_load(inputs->values[i] + at);
            vec sum = vec_load(sink);
            W2V_UNROLL for (int j = 0; j < n; j++) {
                const vec gradient = vec_splat(gradients[i * SLOTS + j]);
                sum = vec_fma(gradient, old[j], sum);
                change[j] = vec_fma(gradient, value, change[j]);
            }
            vec_store(sink, sum);
        }
        /* Loaded again, so that a row drawn twice gets both of its changes. */
        W2V_UNROLL for (int j = 0; j < n; j++) {
            float *output = outputs[j] + at;
            vec_store(output, vec_fma(vec_splat(rates[j]), change[j], vec_load(output)));
        }
    }
}

/* The same for one input row, as in CBOW: then G itself fits in registers. */
SIMD void update_one_row(const w2v_model *model, const input_rows *inputs, float *const *outputs,
                         const float *rates, const int n, const float *gradients,
                         const float *const *fetched) {
    const size_t dimension = model->dimension;
    const float *values = inputs->values[0];
    float *sink = inputs->sinks[0];
    vec gradient[TILE], rated[TILE];
    W2V_UNROLL for (int j = 0; j < n; j++) {
        gradient[j] = vec_splat(gradients[j]);
        rated[j] = vec_splat(gradients[j] * rates[j]);
    }
    for (size_t at = 0; at < dimension; at += LANES) {
        W2V_UNROLL for (int k = 0; k < FETCHED_IN_UPDATE; k++) W2V_PREFETCH(fetched[k] + at);
        const vec value = vec_load(values + at);
        vec sum = vec_load(sink + at);
        W2V_UNROLL for (int j = 0; j < n; j++) {
            sum = vec_fma(gradient[j], vec_load(outputs[j] + at), sum);
        }
        vec_store(sink + at, sum);
        W2V_UNROLL for (int j = 0; j < n; j++)
            vec_store(outputs[j] + at, vec_fma(rated[j], value, vec_load(outputs[j] + at)));
    }
}

SIMD void update_rows(const w2v_model *model, const input_rows *inputs, float *const *outputs,
                      const float *rates, const int n, const float *gradients, w2v_coming *coming) {
    const float *fetched[FETCHED_IN_UPDATE] = {coming->input};
    for (int k = 1; k < FETCHED_IN_UPDATE; k++) fetched[k] = w2v_take_output(model, coming);
    if (inputs->count == 1)
        update_one_row(model, inputs, outputs, rates, n, gradients, fetched);
    else
        update_many_rows(model, inputs, outputs, rates, n, gradients, fetched);
}
