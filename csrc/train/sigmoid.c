#include "train/sigmoid.h"

#include <math.h>

/* It ends at 0. With any gradient left, rows that always predict each other would grow for ever. */
static double tail(double place) {
    return place < W2V_PIECES ? 1 / (1 + exp(place / W2V_PIECES_PER_UNIT)) : 0;
}

/* Each piece is the cubic through the tail at Chebyshev's points: 0, 1/4, 3/4 and 1 of it. */
void w2v_fill_sigmoid(w2v_sigmoid *table) {
    for (int piece = 0; piece < W2V_PIECES; piece++) {
        const double a = tail(piece), b = tail(piece + 0.25);
        const double c = tail(piece + 0.75), d = tail(piece + 1);
        table->terms[0][piece] = (float)a;
        table->terms[1][piece] = (float)((-19 * a + 24 * b - 8 * c + 3 * d) / 3);
        table->terms[2][piece] = (float)((32 * a - 56 * b + 40 * c - 16 * d) / 3);
        table->terms[3][piece] = (float)((-16 * a + 32 * b - 32 * c + 16 * d) / 3);
    }
}
