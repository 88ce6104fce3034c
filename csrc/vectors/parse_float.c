#include "vectors/parse_float.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vectors/decimal.h"

W2V_INLINE const char *read_sign(const char *text, const char *end, bool *negative) {
    const char first = text < end ? *text : '\0';
    *negative = first == '-';
    return text + (*negative | (first == '+'));
}

/* Append a run of digits. Those that do not fit raise the exponent instead. */
W2V_INLINE const char *read_digits(const char *text, const char *end, decimal *number) {
    for (; text < end && *text >= '0' && *text <= '9'; text++) {
        if (W2V_LIKELY(number->digits < UINT64_C(1000000000000000000)))
            number->digits = 10 * number->digits + (uint64_t)(*text - '0');
        else
            number->exponent++;
    }
    return text;
}

/* Append the digits that start the next eight bytes, if there is room; there may be none. */
W2V_INLINE const char *read_up_to_eight(const char *text, const char *end, decimal *number) {
    if (!W2V_LIKELY(end - text >= 8 && number->digits < UINT64_C(100000000000))) return text;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word ^= '0' * EACH_BYTE;
    const uint64_t over_nine = (word | (word + (127 - 9) * EACH_BYTE)) & 128 * EACH_BYTE;
    const unsigned count =
        (unsigned)((((over_nine - 1) & ~over_nine) >> 7 & EACH_BYTE) * EACH_BYTE >> 56);

    word = word << 4 * (8 - count) << 4 * (8 - count); /* one shift by 64 would be undefined */
    word = (10 * word + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (100 * word + (word >> 16)) & 0x0000FFFF0000FFFF;
    word = (10000 * word + (word >> 32)) & 0xFFFFFFFF;
    number->digits = number->digits * WHOLE_POWERS[count] + word;
    return text + count;
}

W2V_INLINE const char *read_fraction(const char *start, const char *end, decimal *number) {
    const char *text = read_up_to_eight(start, end, number);
    text = read_digits(read_up_to_eight(text, end, number), end, number);
    number->exponent -= text - start;
    return text;
}

W2V_INLINE const char *read_exponent(const char *text, const char *end, decimal *number) {
    bool negative;
    decimal power = {0};
    const char *start = read_sign(text, end, &negative), *stop = read_digits(start, end, &power);
    const int64_t size = power.digits < INT32_MAX ? (int64_t)power.digits : INT32_MAX;
    number->exponent += negative ? -size : size;
    return stop > start ? stop : NULL;
}

static const char *read_name(const char *text, const char *end, float *value) {
    static const char *const names[] = {"nan", "infinity", "inf"};
    for (int n = 0; n < 3; n++) {
        const char *at = text, *letter = names[n];
        while (at < end && (*at | 0x20) == *letter) at++, letter++;
        if (*letter) continue;
        *value = n == 0 ? NAN : INFINITY;
        return at;
    }
    return NULL;
}

static float nearest_float_slowly(decimal number) {
    char text[48]; /* with no point in it, the locale has no say */
    snprintf(text, sizeof text, "%" PRIu64 "e%" PRId64, number.digits, number.exponent);
    return (float)strtod(text, NULL);
}

/* An estimate settles it, unless the number is all but halfway between two floats. */
W2V_INLINE float nearest_float(decimal number) {
    if (W2V_LIKELY(llabs(number.exponent) <= LARGEST_POWER)) {
        const double estimate = scale((double)number.digits, number.exponent);
        const float below = (float)(estimate * (1 - SLACK));
        if (W2V_LIKELY(below == (float)(estimate * (1 + SLACK)))) return below;
    }
    return nearest_float_slowly(number);
}

W2V_INLINE const char *read_unsigned(const char *start, const char *end, float *value) {
    decimal number = {0};
    const char *text = read_digits(start, end, &number);
    const bool has_point = text < end && *text == '.';
    if (has_point) text = read_fraction(text + 1, end, &number);
    if (text - start == has_point) return read_name(start, end, value);
    if (text < end && (*text | 0x20) == 'e') text = read_exponent(text + 1, end, &number);
    *value = nearest_float(number);
    return text;
}

const char *w2v_parse_float(const char *text, const char *end, float *value) {
    static const float signs[] = {1, -1}; /* a branch on the sign would be missed half the time */
    bool negative;
    float size = 0;
    text = read_unsigned(read_sign(text, end, &negative), end, &size);
    *value = size * signs[negative];
    return text;
}
