/* A thread's own copy of the busiest output rows.
 *
 * Every path of hierarchical softmax starts at the root, so threads that shared the top of the tree
 * would pass its cache lines back and forth at every word. Each trains a copy, and now and then
 * adds its change to the shared rows and takes in the others' changes.
 *
 * The root is exchanged at every tick, the next two nodes at every second tick, the next four at
 * every fourth, and so on. So each row lags by about as many of its own updates, at any thread
 * count.
 */
#ifndef W2V_HOT_ROWS_H
#define W2V_HOT_ROWS_H

#include "train/model.h"

/* The pairs that all threads together train in a tick. Changes held much longer overshoot. */
enum { W2V_PAIRS_PER_TICK = 384 };

/* How many of the first output rows a thread should copy. */
uint32_t w2v_count_hot_rows(const w2v_model *model);

/* Exchange the rows that are due at a tick. At tick 0 all are, which also fills a copy of zeros. */
void w2v_exchange_hot_rows(const w2v_model *model, uint32_t tick);

#endif
