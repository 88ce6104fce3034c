#include "train/scratch.h"

#include <stdlib.h>

bool w2v_allocate_scratch(const w2v_model *model, size_t rows, size_t score_rows, size_t draws,
                          w2v_scratch *scratch) {
    const size_t line_bytes = W2V_LINE * sizeof(float);
    const size_t row_floats = rows * model->stride;
    const size_t score_floats = model->loss == W2V_SOFTMAX ? score_rows * model->size : 0;
    const size_t target_bytes = draws * (1 + (size_t)model->negatives) * sizeof(w2v_target);

    /* Aligned by hand, since Windows has no aligned_alloc. */
    char *memory =
        calloc(line_bytes + (row_floats + score_floats) * sizeof(float) + target_bytes, 1);
    if (!memory) return false;
    float *aligned = (float *)(memory + line_bytes - (uintptr_t)memory % line_bytes);
    *scratch = (w2v_scratch){.memory = memory,
                             .rows = aligned,
                             .scores = aligned + row_floats,
                             .drawn = (w2v_target *)(aligned + row_floats + score_floats)};
    return true;
}
