#include "train/softmax.h"

#include <math.h>

float w2v_softmax_gradients(float *scores, uint32_t size, uint32_t centre, float step) {
    float highest = scores[0];
    for (uint32_t word = 1; word < size; word++)
        if (scores[word] > highest) highest = scores[word];

    const float shortfall = highest - scores[centre];
    double total = 0;
    for (uint32_t word = 0; word < size; word++) {
        scores[word] = expf(scores[word] - highest);
        total += scores[word];
    }

    const float scale = (float)(-step / total);
    for (uint32_t word = 0; word < size; word++) scores[word] *= scale;
    scores[centre] += step;
    return shortfall + (float)log(total);
}
