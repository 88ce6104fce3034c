#include "vectors/length.h"

#include <math.h>

enum { SUMS = 8 }; /* independent, so that the compiler may vectorise them */

double w2v_length(const float *values, size_t dimension) {
    double sums[SUMS] = {0}, total = 0;
    size_t i = 0;
    for (; i + SUMS <= dimension; i += SUMS)
        for (int s = 0; s < SUMS; s++) sums[s] += (double)values[i + s] * values[i + s];
    for (; i < dimension; i++) total += (double)values[i] * values[i];
    for (int s = 0; s < SUMS; s++) total += sums[s];
    return sqrt(total);
}
