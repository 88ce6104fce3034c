/* What reading and writing a float32 as decimal text share. Neither depends on the locale.
 *
 * A double has 29 more bits than a float, so both do their arithmetic in doubles. Both handle eight
 * digits at a time, one in each byte of a word, since a loop that ends at a different digit in each
 * number costs a missed branch.
 */
#ifndef W2V_DECIMAL_H
#define W2V_DECIMAL_H

#include <stdint.h>

#include "compiler.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the digits in a word, like the floats in a binary file, are taken to be little-endian"
#endif

/* digits x 10^exponent */
typedef struct {
    uint64_t digits;
    int64_t exponent;
} decimal;

/* clang-format off */
#define DECADE(t) 1e##t##0, 1e##t##1, 1e##t##2, 1e##t##3, 1e##t##4, \
                  1e##t##5, 1e##t##6, 1e##t##7, 1e##t##8, 1e##t##9
/* clang-format on */

enum { LARGEST_POWER = 69 }; /* past this, 19 digits make a float of zero or infinity */
static const double POWERS[] = {DECADE(0), DECADE(1), DECADE(2), DECADE(3),
                                DECADE(4), DECADE(5), DECADE(6)};
static const uint64_t WHOLE_POWERS[] = {1,      10,      100,      1000,     10000,
                                        100000, 1000000, 10000000, 100000000};

/* More than the relative error of four roundings of a double. */
static const double SLACK = 0x1p-50;

static const uint64_t EACH_BYTE = 0x0101010101010101;

W2V_INLINE double scale(double x, int64_t exponent) {
    return exponent < 0 ? x / POWERS[-exponent] : x * POWERS[exponent];
}

#endif
