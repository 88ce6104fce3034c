/* Exact softmax over the whole vocabulary. */
#ifndef W2V_SOFTMAX_H
#define W2V_SOFTMAX_H

#include <stdint.h>

/* Replace scores (size) with step * -d loss / d score, and return the loss, -log p(centre). */
float w2v_softmax_gradients(float *scores, uint32_t size, uint32_t centre, float step);

#endif
