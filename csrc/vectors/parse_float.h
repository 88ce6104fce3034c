#ifndef W2V_PARSE_FLOAT_H
#define W2V_PARSE_FLOAT_H

/* Read the number that starts at `text`, and return where it stops; NULL if there is none.
 * The value is the nearest double rounded to a float, as NumPy reads it. Digits after the 19th are
 * taken for zeros. "nan", "inf" and "infinity", in any case, are numbers. */
const char *w2v_parse_float(const char *text, const char *end, float *value);

#endif
