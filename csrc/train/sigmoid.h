/* The precomputed sigmoid, and the logistic loss that comes from the same look-up.
 *
 * The table holds the tail, q = sigmoid(-|x|), and symmetry gives the rest. For a score x with a
 * label y of +1 or -1, and the margin z = y x:
 *
 *     -d loss / d x = y sigmoid(-z)   = y (z < 0 ? 1 - q : q)
 *     loss          = -log sigmoid(z) = max(-z, 0) - log(1 - q)
 *
 * So neither is clipped: a badly wrong pair gets a full step, and its whole loss is counted.
 *
 * The table is 8 cubic pieces, where word2vec.c has 1,000 constant ones. That is 15 times closer
 * (within 0.0002), and fits in registers, so that a look-up is a shuffle and not a gather.
 */
#ifndef W2V_SIGMOID_H
#define W2V_SIGMOID_H

enum { W2V_PIECES = 8, W2V_TERMS = 4 };

/* |x| is at the place min(|x| W2V_PIECES_PER_UNIT, W2V_LAST_PLACE), and in piece floor(place). */
#define W2V_PIECES_PER_UNIT 0.8f
#define W2V_LAST_PLACE 7.99999f

/* q = sum over k of terms[k][piece] (place - piece)^k */
typedef struct {
    float terms[W2V_TERMS][W2V_PIECES];
} w2v_sigmoid;

/* -log(1 - q) = q (1 + q (A + q (B + q C))) to within 0.0002, for q in [0, 1/2]. */
#define W2V_LOG_A 0.527059f
#define W2V_LOG_B 0.110734f
#define W2V_LOG_C 0.758968f

void w2v_fill_sigmoid(w2v_sigmoid *table);

#endif
