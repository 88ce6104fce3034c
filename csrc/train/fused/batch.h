/* The input rows of a few windows, for a model whose words have parts.
 *
 * A word with n-grams has some twenty rows, and may be in several tiles. So the fused loop takes
 * each word's mean once for a batch of windows, trains it as an ordinary row, and then passes its
 * change on to the parts. Most parts are in no cache, so the next batch's are fetched meanwhile.
 */
#ifndef W2V_BATCH_H
#define W2V_BATCH_H

#include "train/arena.h"
#include "train/fused/kernels.h"
#include "train/model.h"
#include "train/windows.h"

typedef struct {
    size_t end;         /* the window after its last */
    uint32_t low, high; /* the plan's words that are those windows' inputs */
    uint32_t *places;   /* (high - low) of each, among the distinct ones */
    uint32_t count;     /* of those */
    uint32_t *words;    /* (count) */
    void **rows;        /* their parts, one word's after another's, and then spare rows */
} w2v_batch;

typedef struct {
    const w2v_model *model;
    const w2v_plan *plan;
    const w2v_kernel *kernel;
    w2v_batch now, next;
    w2v_coming coming;   /* of the next one's rows */
    size_t capacity;     /* the most distinct words in any batch */
    uint32_t *table;     /* open addressing, from a word to 1 + its place */
    uint32_t *inputs;    /* (plan->word_count) for the words of this batch, their rows in `means` */
    char *means, *taken; /* (now.count) rows each: as they are now, and as they were taken */
    void *spare;         /* a row of zeros */
    w2v_cells *cells;    /* (the most parts of a word) */
    uint64_t random;
} w2v_batches;

w2v_batches w2v_start_batches(const w2v_model *model, const w2v_plan *plan,
                              const w2v_kernel *kernel, w2v_arena *arena);

/* Go on to the next batch. Returns false after the last. */
bool w2v_take_means(w2v_batches *batches);

void w2v_pass_on_changes(w2v_batches *batches);

#endif
