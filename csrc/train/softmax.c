#include "train/softmax.h"

#include <math.h>

float w2v_softmax_gradients(float *scores, size_t apart, uint32_t size, uint32_t centre,
                            float step) {
    float highest = scores[0];
    for (uint32_t word = 1; word < size; word++)
        if (scores[word * apart] > highest) highest = scores[word * apart];

    const float shortfall = highest - scores[centre * apart];
    double total = 0;
    for (uint32_t word = 0; word < size; word++) {
        scores[word * apart] = expf(scores[word * apart] - highest);
        total += scores[word * apart];
    }

    const float scale = (float)(-step / total);
    for (uint32_t word = 0; word < size; word++) scores[word * apart] *= scale;
    scores[centre * apart] += step;
    return shortfall + (float)log(total);
}
