/* The fused loop: choose each window's input rows, and fetch rows from memory ahead of their use.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set.
 */
#include <stdlib.h>

#include "train/fused/means.h"
#include "train/fused/parts.h"
#include "train/fused/step.h"
#include "train/hot_rows.h"
#include "train/scratch.h"

enum {
    MOST_REPEATS = 2, /* among the input rows of one step */
    AHEAD = 2,        /* windows between asking for an output row and using it */
    INPUT_AHEAD = 7,  /* more for an input row, which its neighbours use before it is the centre */
    DRAWN = 16,       /* windows whose targets are chosen together, so that their misses overlap */
    RING = 32         /* a power of two, of at least AHEAD + DRAWN */
};

/* What the input rows of one window predict. */
typedef struct {
    uint32_t centre;
    float step;
    w2v_targets targets;
    w2v_target *buffer; /* (1 + negatives) that they are drawn into */
    uint64_t random;
} prediction;

SIMD void choose_targets(const w2v_model *model, prediction *goal) {
    goal->targets = w2v_choose_targets(model, goal->centre, &goal->random, goal->buffer);
}

SIMD_ENTRY static float predict(const w2v_model *model, const input_rows *inputs,
                                const prediction *goal, const w2v_scratch *scratch,
                                w2v_coming *coming) {
    if (model->loss == W2V_SOFTMAX)
        return softmax_step(model, inputs, goal->centre, goal->step, scratch->scores, coming);
    return logistic_step(model, inputs, goal->targets, goal->step, coming);
}

/* Take the input rows of one step, from the window's context word `next` on.
 *
 * A word's copies in one step all move it from the same old value, and many would overshoot, so a
 * step ends early if words repeat. Those that are equal modulo 64 count too, which does no harm.
 */
SIMD void take_group(const w2v_model *model, row_list context, uint32_t next, input_rows *inputs) {
    const uint32_t left = context.count - next;
    const int most = left < GROUP ? (int)left : GROUP;
    uint64_t seen = 0, repeats = 0;
    int i = 0;
    for (; i < most; i++) {
        const uint32_t word = listed_row(context, next + i);
        repeats += seen >> word % 64 & 1;
        if (repeats > MOST_REPEATS) break;
        seen |= (uint64_t)1 << word % 64;
        inputs->values[i] = inputs->sinks[i] = w2v_input_row(model, word);
    }
    inputs->count = i;
}

SIMD void read_from_copies(const w2v_model *model, input_rows *inputs, float *copies) {
    for (int i = 0; i < inputs->count; i++, copies += model->stride) {
        const float *row = inputs->values[i];
        for (size_t at = 0; at < model->dimension; at += LANES)
            vec_store(copies + at, vec_load(row + at));
        inputs->values[i] = copies;
    }
}

SIMD double skip_gram(const w2v_model *model, row_list context, prediction *goal,
                      const w2v_scratch *scratch, w2v_coming *coming) {
    double loss = 0;
    input_rows inputs;
    for (uint32_t done = 0; done < context.count; done += inputs.count) {
        take_group(model, context, done, &inputs);
        /* A wide window would otherwise push the same few negatives far away. */
        if (done > 0) choose_targets(model, goal);
        /* A second tile must not see what the first did to the input rows. */
        if (goal->targets.count > TILE || model->loss == W2V_SOFTMAX)
            read_from_copies(model, &inputs, scratch->rows);
        loss += predict(model, &inputs, goal, scratch, coming);
    }
    return loss;
}

SIMD void scale_row(const w2v_model *model, float *row, float factor) {
    for (size_t at = 0; at < model->dimension; at += LANES)
        vec_store(row + at, vec_mul(vec_splat(factor), vec_load(row + at)));
}

SIMD double cbow(const w2v_model *model, row_list context, const prediction *goal,
                 const w2v_scratch *scratch, w2v_coming *coming) {
    float *mean = scratch->rows, *correction = scratch->rows + model->stride;
    pass_rows(model, context, TAKE_MEAN, mean);
    if (model->summed) scale_row(model, mean, (float)context.count);
    for (size_t at = 0; at < model->dimension; at += LANES)
        vec_store(correction + at, vec_splat(0));

    input_rows inputs;
    inputs.values[0] = mean, inputs.sinks[0] = correction, inputs.count = 1;
    const float loss = predict(model, &inputs, goal, scratch, coming);

    /* Each row of a mean gains the whole correction, not its share of it, as in word2vec.c. */
    if (model->summed) scale_row(model, correction, 1 / (float)context.count);
    pass_rows(model, context, ADD_TO_EACH, correction);
    return loss;
}

SIMD const w2v_window *window_or_last(const w2v_plan *plan, size_t w) {
    return &plan->windows[w < plan->window_count ? w : plan->window_count - 1];
}

/* Choose the targets of the next DRAWN windows, or of those left, and return the window after. */
SIMD size_t prepare(const w2v_model *model, const w2v_plan *plan, size_t first, prediction *goals,
                    const w2v_scratch *scratch) {
    const size_t end = first + DRAWN < plan->window_count ? first + DRAWN : plan->window_count;
    for (size_t w = first; w < end; w++) {
        prediction *goal = &goals[w % RING];
        goal->centre = plan->words[plan->windows[w].centre];
        goal->step = plan->windows[w].step;
        goal->random = plan->windows[w].random;
        goal->buffer = scratch->drawn + w % RING * (1 + model->negatives);
        choose_targets(model, goal);
    }
    for (size_t w = first; w < end; w++) w2v_find_pages(model, goals[w % RING].targets);
    return end;
}

/* With a batch, the inputs of `model` are the means of the parts that `shared` has. */
SIMD double train_windows(const w2v_model *shared, const w2v_model *model, const w2v_plan *plan,
                          w2v_batch *batch, const w2v_scratch *scratch) {
    const uint32_t *rows = batch ? batch->places : plan->words;
    prediction goals[RING];
    double loss = 0;
    for (size_t w = 0, prepared = 0; w < plan->window_count; w++) {
        if (batch && w == batch->end) {
            w2v_next_batch(shared, plan, batch);
            take_means(shared, batch, model->inputs);
        }
        const size_t later = w + AHEAD < plan->window_count ? w + AHEAD : w;
        if (prepared <= later) prepared = prepare(model, plan, prepared, goals, scratch);
        const uint32_t later_row = rows[window_or_last(plan, w + INPUT_AHEAD)->centre];
        w2v_coming coming = {goals[later % RING].targets, w2v_input_row(model, later_row)};

        const row_list context = context_of(rows, &plan->windows[w]);
        loss += model->cbow ? cbow(model, context, &goals[w % RING], scratch, &coming)
                            : skip_gram(model, context, &goals[w % RING], scratch, &coming);
        w2v_fetch_rest(model, &coming);
        if (batch && w + 1 == batch->end) pass_on_changes(shared, batch, model->inputs);

        w2v_clock *clock = model->clock;
        if (clock && (clock->pairs += context.count) >= clock->pairs_per_tick) w2v_tick(model);
    }
    return loss;
}

SIMD_ENTRY bool KERNEL(const w2v_model *shared, const w2v_plan *plan, double *loss) {
    w2v_model model = *shared;
    w2v_batch batch = {0};
    w2v_scratch scratch = {0};
    const bool has_parts = shared->parts.starts;
    const bool allocated =
        (!has_parts || w2v_start_batches(shared, plan, &batch)) &&
        w2v_allocate_scratch(shared, GROUP + 2 * batch.capacity, GROUP, RING, &scratch);
    if (allocated) {
        float *means = scratch.rows + GROUP * model.stride;
        if (has_parts) model.inputs = means, model.input_rates = NULL;
        *loss += train_windows(shared, &model, plan, has_parts ? &batch : NULL, &scratch);
    }
    free(batch.places);
    free(scratch.memory);
    return allocated;
}
