#ifndef W2V_FORMAT_FLOAT_H
#define W2V_FORMAT_FLOAT_H

enum { W2V_FLOAT_ROOM = 32 };

/* Write the fewest digits that lie strictly nearer to `value`, which is finite, than to any other
 * float, and return their end. `out` needs W2V_FLOAT_ROOM bytes. There is always a point or an
 * exponent, so that a row is never taken for a header. */
char *w2v_format_float(float value, char *out);

#endif
