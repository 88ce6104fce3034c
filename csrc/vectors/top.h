/* The best scores of one query, kept while blocks of candidates go by.
 *
 * They form a heap with the worst at its root. Once it holds good scores, nearly every run of
 * candidates is dismissed by one vectorised comparison with the root.
 */
#ifndef W2V_TOP_H
#define W2V_TOP_H

#include <stddef.h>
#include <stdint.h>

/* Start with every score at minus infinity. Of equal scores, the lower row is the better. */
typedef struct {
    float *scores;           /* (size) */
    int64_t *rows;           /* (size) */
    size_t size;             /* at least 1 */
    const int64_t *excluded; /* (excluded_count) rows that never enter, in rising order */
    size_t excluded_count;
} w2v_top;

/* Offer rows[i] with the score products[i] * scales[i], for each i below `count`. */
void w2v_top_offer(w2v_top top, const float *products, const float *scales, const int64_t *rows,
                   size_t count);

/* Put the best first. Nothing may be offered afterwards. */
void w2v_top_sort(w2v_top top);

#endif
