/* Fetching a later window's rows from memory, while this window's arithmetic goes on.
 *
 * A core can wait for about a dozen cache lines at once, and a window needs about fifty. Asked for
 * in one burst, they stall it. So each sweep along the dimension takes a few of the coming rows,
 * and asks for a line of each as it passes a line of its own. It asks to write them, which takes
 * them from other cores in one trip and not two.
 */
#ifndef W2V_FETCH_H
#define W2V_FETCH_H

#include "train/targets.h"

/* The rows still to be asked for. */
typedef struct {
    w2v_targets outputs; /* items[0] names a row even when count is 0 */
    const float *input;
} w2v_coming;

/* Take the last output row. With none left, give the first again: a branch would cost more. */
W2V_INLINE const float *w2v_take_output(const w2v_model *model, w2v_coming *coming) {
    coming->outputs.count -= coming->outputs.count > 0;
    return w2v_output_row(model, w2v_target_row(coming->outputs.items[coming->outputs.count]));
}

/* Ask for the output rows that no sweep took. */
W2V_INLINE void w2v_fetch_rest(const w2v_model *model, w2v_coming *coming) {
    while (coming->outputs.count > 0) {
        const float *row = w2v_take_output(model, coming);
        for (size_t at = 0; at < model->stride; at += W2V_LINE) W2V_PREFETCH(row + at);
    }
}

/* Ask for one line of each row. A sweep would wait for its page to be found; a burst finds many. */
W2V_INLINE void w2v_find_pages(const w2v_model *model, w2v_targets targets) {
    for (size_t j = 0; j < targets.count; j++)
        W2V_PREFETCH(w2v_output_row(model, w2v_target_row(targets.items[j])));
}

#endif
