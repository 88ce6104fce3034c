/* How near a model in fixed point is to the most that its rows can hold. */
#ifndef W2V_PEAK_H
#define W2V_PEAK_H

#include "train/model.h"

/* No row has a value of greater magnitude, and neither has any word's mean of its parts. `peaks`
 * (input_rows) is scratch. */
int32_t w2v_peak(const w2v_model *model, size_t input_rows, int32_t *peaks);

#endif
