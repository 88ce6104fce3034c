#include "train/pairwise.h"

#include <math.h>
#include <string.h>

#include "train/arena.h"
#include "train/softmax.h"
#include "train/targets.h"

/* One thread's state. */
typedef struct {
    const w2v_model *model;
    const w2v_blas *blas;
    float *mean;                 /* (dimension) an input that is a mean; word2vec.c's neu1 */
    float *correction;           /* (dimension) what the input rows will gain; word2vec.c's neu1e */
    float *scores;               /* (V) for exact softmax */
    w2v_target *drawn;           /* (1 + negatives) */
    const w2v_passage *passages; /* (tags) those of the window */
    size_t tags;
    w2v_totals totals;
} trainer;

static float dot(const trainer *t, float *x, float *y) {
    int64_t n = (int64_t)t->model->layout.dimension, one = 1;
    return t->blas->sdot(&n, x, &one, y, &one);
}

/* y += a x */
static void axpy(const trainer *t, float a, float *x, float *y) {
    int64_t n = (int64_t)t->model->layout.dimension, one = 1;
    t->blas->saxpy(&n, &a, x, &one, y, &one);
}

/* Returns -d loss / d score, and counts the loss. The algebra is in sigmoid.h. */
static float logistic_gradient(trainer *t, float score, float label) {
    const float margin = label * score, scaled = fabsf(score) * W2V_PIECES_PER_UNIT;
    const float place = scaled < W2V_LAST_PLACE ? scaled : W2V_LAST_PLACE;
    const int piece = (int)place;
    float q = 0;
    for (int k = W2V_TERMS; k-- > 0;)
        q = q * (place - (float)piece) + t->model->sigmoid.terms[k][piece];

    t->totals.loss += (fabsf(margin) - margin) / 2;
    t->totals.loss += q * (1 + q * (W2V_LOG_A + q * (W2V_LOG_B + q * W2V_LOG_C)));
    return label * (0.5f - copysignf(0.5f - q, margin));
}

static void descend(const trainer *t, float gradient, float *input, uint32_t row) {
    float *output = w2v_output_row(t->model, row);
    axpy(t, gradient, output, t->correction);
    const float *rates = t->model->output_rates;
    axpy(t, rates ? gradient * rates[row] : gradient, input, output);
}

/* t->mean += share * the word's input */
static void add_input(const trainer *t, uint32_t word, float share) {
    const w2v_parts *parts = &t->model->parts;
    if (!parts->starts) {
        axpy(t, share, w2v_input_row(t->model, word), t->mean);
        return;
    }
    for (int64_t p = parts->starts[word]; p < parts->starts[word + 1]; p++)
        axpy(t, share * parts->items[p].share, w2v_input_row(t->model, parts->items[p].row),
             t->mean);
}

/* The word's input += share * t->correction */
static void correct_input(const trainer *t, uint32_t word, float share) {
    const w2v_parts *parts = &t->model->parts;
    if (!parts->starts) {
        axpy(t, share, t->correction, w2v_input_row(t->model, word));
        return;
    }
    for (int64_t p = parts->starts[word]; p < parts->starts[word + 1]; p++)
        axpy(t, share * parts->items[p].rate, t->correction,
             w2v_input_row(t->model, parts->items[p].row));
}

/* The word's own row, or else the mean of its parts. */
static float *input_of(const trainer *t, uint32_t word) {
    if (!t->model->parts.starts) return w2v_input_row(t->model, word);
    memset(t->mean, 0, t->model->layout.dimension * sizeof(float));
    add_input(t, word, 1);
    return t->mean;
}

/* Predict the centre word from `input`: move the output rows, and leave t->correction. */
static void predict(trainer *t, float *input, uint32_t centre, w2v_window *window) {
    const w2v_model *model = t->model;
    memset(t->correction, 0, model->layout.dimension * sizeof(float));
    t->totals.predictions++;

    if (model->loss == W2V_SOFTMAX) {
        for (uint32_t word = 0; word < model->size; word++)
            t->scores[word] = dot(t, input, w2v_output_row(model, word));
        t->totals.loss += w2v_softmax_gradients(t->scores, 1, model->size, centre, window->step);
        for (uint32_t word = 0; word < model->size; word++)
            descend(t, t->scores[word], input, word);
        return;
    }
    const w2v_targets targets = w2v_choose_targets(model, centre, &window->random, t->drawn);
    for (size_t j = 0; j < targets.count; j++) {
        const uint32_t row = w2v_target_row(targets.items[j]);
        const float score = dot(t, input, w2v_output_row(model, row));
        const float label = w2v_target_label(targets.items[j]);
        descend(t, window->step * logistic_gradient(t, score, label), input, row);
    }
}

static void skip_gram(trainer *t, const uint32_t *words, w2v_window window, w2v_context context) {
    for (uint32_t i = context.first; i < context.end; i++) {
        if (i == window.centre) continue;
        predict(t, input_of(t, words[i]), words[window.centre], &window);
        correct_input(t, words[i], 1);
    }
}

static void dbow(trainer *t, const uint32_t *words, w2v_window window) {
    window.random = ~window.random; /* for other negatives than skip-gram's */
    for (size_t p = 0; p < t->tags; p++) {
        float *row = w2v_tag_row(t->model, t->passages[p].tag);
        predict(t, row, words[window.centre], &window);
        axpy(t, 1, t->correction, row);
    }
}

static void cbow(trainer *t, const uint32_t *words, w2v_window window, w2v_context context) {
    const float share = 1.0f / (float)(w2v_context_size(context) + t->tags);
    memset(t->mean, 0, t->model->layout.dimension * sizeof(float));
    for (size_t p = 0; p < t->tags; p++)
        axpy(t, t->model->summed ? 1 : share, w2v_tag_row(t->model, t->passages[p].tag), t->mean);
    for (uint32_t i = context.first; i < context.end; i++)
        if (i != window.centre) add_input(t, words[i], t->model->summed ? 1 : share);

    predict(t, t->mean, words[window.centre], &window);

    /* Each row of a mean gains the whole correction, not its share of it, as in word2vec.c. */
    for (uint32_t i = context.first; i < context.end; i++)
        if (i != window.centre) correct_input(t, words[i], t->model->summed ? share : 1);
    for (size_t p = 0; p < t->tags; p++)
        axpy(t, t->model->summed ? share : 1, t->correction,
             w2v_tag_row(t->model, t->passages[p].tag));
}

bool w2v_train_pairwise(const w2v_model *model, const w2v_plan *plan, const w2v_blas *blas,
                        w2v_totals *totals) {
    const size_t stride = model->layout.stride;
    const size_t scores = model->loss == W2V_SOFTMAX ? model->size : 0;
    w2v_arena arena = {0};
    trainer t = {.model = model, .blas = blas};
    t.mean = w2v_take(&arena, 1, stride);
    t.correction = w2v_take(&arena, 1, stride);
    t.scores = w2v_take(&arena, scores, sizeof *t.scores);
    t.drawn = w2v_take(&arena, 1 + model->negatives, sizeof *t.drawn);

    for (size_t w = 0, passage = 0; !arena.failed && w < plan->window_count; w++) {
        const w2v_window window = plan->windows[w];
        const w2v_context context = w2v_draw_context(&plan->shape, &window);
        const size_t end = w2v_find_passages(plan, w, 1, &passage);
        t.passages = plan->passages + passage, t.tags = end - passage;
        if (!model->cbow) {
            dbow(&t, plan->words, window);
            if (!model->documents.skips_words) skip_gram(&t, plan->words, window, context);
        } else if (w2v_context_size(context) + t.tags > 0) {
            cbow(&t, plan->words, window, context);
        }
    }
    *totals = t.totals;
    return w2v_release(&arena);
}
