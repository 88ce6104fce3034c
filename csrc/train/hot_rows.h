/* A thread's own copy of the busiest rows.
 *
 * Threads that shared those would pass their cache lines back and forth all the time, and between
 * distant cores that costs more than the arithmetic. So each trains a copy, and now and then adds
 * its change to the shared rows and takes in the others' changes.
 *
 * Time is counted in ticks of so many pairs. The busiest rows are exchanged at every tick, those
 * half as busy at every second tick, and so on. So each row lags by about as many of its own
 * updates.
 */
#ifndef W2V_HOT_ROWS_H
#define W2V_HOT_ROWS_H

#include "train/model.h"

/* Go on to the next tick, and exchange the rows that are due. */
void w2v_tick(const w2v_model *model);

/* This also fills a copy that is all zeros. */
void w2v_exchange_all(const w2v_model *model);

#endif
