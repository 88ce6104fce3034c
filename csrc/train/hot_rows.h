/* A thread's own copy of the busiest output rows, for the length of one chunk.
 *
 * Every path of hierarchical softmax starts at the root, so threads that shared the top of the tree
 * would pass its cache lines back and forth at every word.
 *
 * Each thread gives back only its share of the change that it made. These rows meet so many words
 * that every copy nearly settles within a chunk, so the sum of the changes would overshoot.
 */
#ifndef W2V_HOT_ROWS_H
#define W2V_HOT_ROWS_H

#include "train/model.h"

/* How many of the first output rows a thread should copy. */
uint32_t w2v_count_hot_rows(const w2v_model *model);

/* `copies` is (2 * count, stride): the rows to train, and then the values that they began with. */
void w2v_take_hot_rows(const w2v_model *model, uint32_t count, float *copies);
void w2v_return_hot_rows(const w2v_model *model, uint32_t count, const float *copies);

#endif
