/* Finding the cells of a CSV or TSV table, as RFC 4180 has them.
 *
 * Python's csv module, which the tests compare this with, takes as long as all the rest of reading.
 */
#ifndef W2V_CELLS_H
#define W2V_CELLS_H

#include <stdbool.h>

#include "text/characters.h"

/* How a cell holds a quote. W2V_MAYBE_BARE is as W2V_DOUBLED if the quotes are around the whole of
 * a cell that has no separator in it, and otherwise they are text. */
typedef enum { W2V_MAYBE_BARE, W2V_DOUBLED, W2V_BACKSLASHED } w2v_quoting;

typedef enum {
    W2V_AT_SEPARATOR,
    W2V_AT_LINE_END,
    W2V_AT_STRAY_TEXT, /* after its closing quote; the rest of that line is passed over */
    W2V_UNFINISHED     /* the text ended first */
} w2v_cell_ending;

typedef struct {
    size_t start, end; /* without its quotes, or any spaces before it */
    size_t next;       /* where the next cell starts */
    size_t line_ends;  /* before `next` */
    bool has_escapes;
    w2v_cell_ending ending;
} w2v_cell;

/* The one that starts at `at`. Lines end in LF. */
w2v_cell w2v_find_cell(w2v_text text, size_t at, uint32_t separator, w2v_quoting quoting);

#endif
