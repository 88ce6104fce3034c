#ifndef W2V_LENGTH_H
#define W2V_LENGTH_H

#include <stddef.h>

/* The Euclidean length. Summed in doubles, it is finite exactly when every value is. */
double w2v_length(const float *values, size_t dimension);

#endif
