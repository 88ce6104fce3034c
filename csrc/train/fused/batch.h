/* The input rows of a few windows, for a model whose words have parts.
 *
 * A word with n-grams has some twenty rows, and may be in several tiles. So the fused loop takes each
 * word's mean once for a batch of windows, trains it as an ordinary row, and then passes its change
 * on to the parts.
 */
#ifndef W2V_BATCH_H
#define W2V_BATCH_H

#include "train/arena.h"
#include "train/fused/kernels.h"
#include "train/model.h"
#include "train/windows.h"

typedef struct {
    const w2v_model *model;
    const w2v_plan *plan;
    const w2v_kernel *kernel;
    size_t end;          /* the window after its last */
    uint32_t count;      /* of its distinct words */
    size_t capacity;     /* the most words in any batch of the plan */
    uint32_t *words;     /* (count) */
    uint32_t *places;    /* (plan->word_count) for each of the plan's words, its place in `words` */
    uint32_t *table;     /* open addressing, from a word to 1 + its place */
    char *means, *taken; /* (count) rows each: as they are now, and as they were taken */
    void *spare;         /* a row of zeros */
    uint64_t random;
} w2v_batch;

/* An empty batch before the plan's first window. */
w2v_batch w2v_start_batches(const w2v_model *model, const w2v_plan *plan, const w2v_kernel *kernel,
                            w2v_arena *arena);

/* Go on to the next windows. */
void w2v_take_means(w2v_batch *batch);

void w2v_pass_on_changes(w2v_batch *batch);

/* In fixed point, the greatest magnitude in any word's mean. It may be past what a row can hold. */
int32_t w2v_peak_of_means(const w2v_model *model);

#endif
