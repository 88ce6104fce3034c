/* Exact softmax over the whole vocabulary. */
#ifndef W2V_SOFTMAX_H
#define W2V_SOFTMAX_H

#include <stddef.h>
#include <stdint.h>

/* Replace `size` scores, which are `apart` floats from each other, with step * -d loss / d score.
 * Returns the loss, -log p(centre). */
float w2v_softmax_gradients(float *scores, size_t apart, uint32_t size, uint32_t centre,
                            float step);

#endif
