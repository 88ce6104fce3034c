/* The input rows of a few windows, for a model whose words have parts.
 *
 * A word with n-grams has some twenty rows, and is in about six windows. So the fused loop takes
 * each word's mean once for a batch of windows, trains it as an ordinary row, and then passes its
 * change on to the parts (fused/parts.h).
 */
#ifndef W2V_BATCH_H
#define W2V_BATCH_H

#include "train/model.h"
#include "train/windows.h"

typedef struct {
    size_t end;       /* the window after its last */
    uint32_t count;   /* of its distinct words */
    uint32_t *words;  /* (count) */
    uint32_t *places; /* (plan->word_count) for each of the plan's words, its place in `words` */
    uint32_t *table;  /* open addressing, from a word to 1 + its place */
    size_t capacity;  /* the most words in any batch of the plan */
} w2v_batch;

/* An empty batch before the plan's first window. Returns false when memory runs out; free
 * `places` either way. */
bool w2v_start_batches(const w2v_model *model, const w2v_plan *plan, w2v_batch *batch);

void w2v_next_batch(const w2v_model *model, const w2v_plan *plan, w2v_batch *batch);

#endif
