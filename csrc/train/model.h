/* What every backend trains. Threads share one model and update its rows without locks. */
#ifndef W2V_MODEL_H
#define W2V_MODEL_H

#include "train/huffman.h"
#include "train/negatives.h"
#include "train/rows.h"
#include "train/sigmoid.h"

typedef enum { W2V_NEGATIVE, W2V_HIERARCHICAL, W2V_SOFTMAX } w2v_loss;
#define W2V_LOSS_NAMES "negative hierarchical softmax" /* in that order, as losses.py has them */

/* A word's input is the mean of several rows, such as its own and its n-grams', and each of them
 * gains its change, times a rate, as in fastText. Only parts have such rates among the inputs. */
typedef struct {
    uint32_t row, rank; /* among the inputs, and among them from the busiest down */
    float share, rate;  /* in fixed point, both allow for a row whose unit is coarser */
} w2v_part;

typedef struct {
    const int64_t *starts; /* (V + 1) NULL if each word is simply its row */
    const w2v_part *items; /* word w has items[starts[w] .. starts[w + 1]), and at least one */
    uint32_t batch;        /* the windows that may share one taking of the means */
} w2v_parts;

enum { W2V_LEVELS = 16 };

/* The busiest rows of a matrix, as one thread has them; see hot_rows.h. */
typedef struct {
    char *rows;             /* (2, count) rows: as they are now, and as they were last exchanged */
    uint32_t count;         /* 0 if the thread has none */
    const uint32_t *due;    /* (W2V_LEVELS) the first due[n] are exchanged every 2^n ticks */
    const uint32_t *ranked; /* (count) which rows they are; NULL if they are the first */
} w2v_hot_rows;

typedef struct {
    uint32_t ticks, pairs, pairs_per_tick;
} w2v_clock;

/* Paragraph vectors (Le and Mikolov 2014). With skip-gram, a document's tag predicts each of its
 * words, which is PV-DBOW. With CBOW, its tags are in each of its contexts, which is PV-DM. */
typedef struct {
    char *rows;         /* of the tags */
    bool skips_words;   /* skip-gram does not train its own pairs as well */
    bool are_inferred;  /* no other row changes */
    const float *rates; /* the share of a change that each word's row takes, and then each tag's;
                           or NULL */
} w2v_documents;

typedef struct {
    w2v_layout layout;
    char *inputs, *outputs;    /* (size) rows each; the inputs may have more rows, as parts */
    const float *output_rates; /* the share of a change that each row takes, or NULL */
    w2v_parts parts;
    w2v_documents documents; /* never together with parts */
    uint32_t size;           /* V, below 2^31 */
    bool cbow;               /* the context predicts as one mean row, not row by row */
    bool summed; /* for CBOW: as the rows' sum, and they share its change between them */
    w2v_loss loss;
    uint32_t negatives;        /* for W2V_NEGATIVE */
    const w2v_column *sampler; /* for W2V_NEGATIVE: (size) */
    w2v_tree tree;             /* for W2V_HIERARCHICAL */
    w2v_sigmoid sigmoid;

    /* Set only in a thread's own copy of this struct. */
    w2v_hot_rows hot_inputs, hot_outputs;
    w2v_clock *clock;
} w2v_model;

/* Whether a row is hot is a coin toss. With both addresses at hand, the choice needs no branch. */
W2V_INLINE void *w2v_row(char *shared, const w2v_hot_rows *hot, uint32_t row, uint32_t rank,
                         size_t stride) {
    uintptr_t own = (uintptr_t)hot->rows + rank * stride,
              other = (uintptr_t)(shared + row * stride);
    W2V_IN_REGISTER(own);
    W2V_IN_REGISTER(other);
    return (void *)(rank < hot->count ? own : other);
}

W2V_INLINE void *w2v_input_row(const w2v_model *model, uint32_t row) {
    return w2v_row(model->inputs, &model->hot_inputs, row, row, model->layout.stride);
}

W2V_INLINE void *w2v_part_row(const w2v_model *model, w2v_part part) {
    return w2v_row(model->inputs, &model->hot_inputs, part.row, part.rank, model->layout.stride);
}

W2V_INLINE void *w2v_tag_row(const w2v_model *model, uint32_t tag) {
    return model->documents.rows + tag * model->layout.stride;
}

W2V_INLINE void *w2v_output_row(const w2v_model *model, uint32_t row) {
    return w2v_row(model->outputs, &model->hot_outputs, row, row, model->layout.stride);
}

#endif
