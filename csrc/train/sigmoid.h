/* The precomputed sigmoid, and the logistic loss that comes from the same look-up.
 *
 * The table holds the tail, q = sigmoid(-|x|), and symmetry gives the rest. For a score x with label
 * y = +1 or -1, and margin z = y x:
 *
 *     -d loss / d x = y sigmoid(-z)             = y (z < 0 ? 1 - q : q)
 *     loss          = -log sigmoid(z)           = max(-z, 0) - log(1 - q)
 *
 * So neither is clipped: a badly wrong pair gets a full step, and its whole loss is counted.
 */
#ifndef W2V_SIGMOID_H
#define W2V_SIGMOID_H

/* Entry i is the tail at |x| = i / W2V_SIGMOID_SCALE. The nearest entry is within 0.001. */
enum { W2V_SIGMOID_SIZE = 2048, W2V_SIGMOID_SCALE = 128 };

/* -log(1 - q) = q (1 + q (A + q (B + q C))) to within 0.0002, for q in [0, 1/2]. */
#define W2V_LOG_A 0.527059f
#define W2V_LOG_B 0.110734f
#define W2V_LOG_C 0.758968f

void w2v_fill_sigmoid(float table[W2V_SIGMOID_SIZE]);

#endif
