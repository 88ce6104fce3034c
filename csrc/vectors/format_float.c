#include "vectors/format_float.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "vectors/decimal.h"

W2V_INLINE double power_of_two(int exponent) {
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* `size` is the positive float that has these bits, whatever the sign bit says.
 *
 * The unit is the power of ten that makes the interval which rounds to `size` 1 to 10 units wide.
 * It then holds a whole number, and at most one multiple of ten, which if there is the shortest. */
W2V_INLINE decimal shortest_decimal(double size, uint32_t bits) {
    const int biased = bits >> 23 & 255, gap_power = biased + !biased - 150;
    const bool lopsided = bits << 9 == 0; /* the gap below a power of two is half as wide */
    const double log_width = 0.30102999566398120 * gap_power - 0.12493873660829995 * lopsided;
    decimal number = {.exponent = (int64_t)(log_width + 100) - 100};

    const double per_unit = scale(1, -number.exponent);
    const double low = size - power_of_two(gap_power - 1 - lopsided);
    const double high = size + power_of_two(gap_power - 1);
    const int64_t first = (int64_t)(low * per_unit * (1 + SLACK)) + 1;
    const int64_t tens = (int64_t)(high * per_unit * (1 - SLACK)) / 10;
    const int64_t nearest = (int64_t)(size * per_unit + 0.5);

    const bool has_ten = 10 * tens >= first;
    const int64_t choices[] = {nearest < first ? first : nearest, tens};
    number.digits = (uint64_t)choices[has_ten];
    number.exponent += has_ten;
    for (; number.digits % 10 == 0; number.digits /= 10) number.exponent++;
    return number;
}

/* The eight characters of a number below 10^8, with zeros in front. Multiplying and shifting
 * divides both halves of the word by 100, and then all its quarters by 10. */
W2V_INLINE uint64_t eight_digits(uint64_t number) {
    uint64_t word = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = word * 10486 >> 20 & 0x0000007F0000007F;
    word = hundreds | (word - 100 * hundreds) << 16;
    const uint64_t tens = word * 103 >> 10 & 0x000F000F000F000F;
    return (tens | (word - 10 * tens) << 8) + '0' * EACH_BYTE;
}

/* The last `count` digits of a number below 10^9, with a point after `whole` of them, up to 8. */
W2V_INLINE char *write_with_point(uint64_t number, int count, int whole, char *out) {
    const uint64_t text[4] = {'0' * EACH_BYTE + (number / 100000000 << 56),
                              eight_digits(number % 100000000)};
    const char *digits = (const char *)text + 16 - count;
    memcpy(out, digits, 8);
    out[whole] = '.';
    memcpy(out + whole + 1, digits + whole, 16);
    return out + count + (count > whole);
}

char *w2v_format_float(float value, char *out) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    *out = '-';
    out += bits >> 31;
    if (value == 0) return write_with_point(0, 2, 1, out);

    decimal number = shortest_decimal(fabsf(value), bits);
    int count = 1;
    for (int power = 1; power < 9; power++) count += number.digits >= WHOLE_POWERS[power];
    const int magnitude = count - 1 + (int)number.exponent;
    if (magnitude < -4 || magnitude > 5) { /* where NumPy, and so gensim, changes over */
        out = write_with_point(number.digits, count, 1, out);
        *out++ = 'e';
        *out++ = magnitude < 0 ? '-' : '+';
        *out++ = (char)('0' + abs(magnitude) / 10);
        *out++ = (char)('0' + abs(magnitude) % 10);
        return out;
    }
    for (; number.exponent >= 0; number.exponent--) number.digits *= 10;
    const int whole = magnitude > 0 ? magnitude + 1 : 1;
    return write_with_point(number.digits, whole - (int)number.exponent, whole, out);
}
