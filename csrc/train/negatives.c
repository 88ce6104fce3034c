#include "train/negatives.h"

#include <stdlib.h>

bool w2v_build_sampler(const double *chances, uint32_t size, w2v_column *columns) {
    double *height = malloc(size * sizeof *height); /* 1 fills a column */
    uint32_t *pending = malloc(size * sizeof *pending);
    const bool allocated = height && pending;

    if (allocated) {
        /* Two stacks in one array: short columns from the front, tall ones from the back. */
        uint32_t short_end = 0, tall_start = size;
        for (uint32_t word = 0; word < size; word++) {
            height[word] = chances[word] * size;
            columns[word] = (w2v_column){UINT32_MAX, word};
            pending[height[word] < 1 ? short_end++ : --tall_start] = word;
        }
        while (short_end > 0 && tall_start < size) {
            const uint32_t taker = pending[--short_end], giver = pending[tall_start];
            columns[taker] = (w2v_column){(uint32_t)(height[taker] * 0x1p32), giver};
            height[giver] -= 1 - height[taker];
            if (height[giver] < 1) pending[short_end++] = pending[tall_start++];
        }
    }
    free(height);
    free(pending);
    return allocated;
}
