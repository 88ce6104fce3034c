#include "train/sigmoid.h"

#include <math.h>

void w2v_fill_sigmoid(float table[W2V_SIGMOID_SIZE]) {
    for (int i = 0; i < W2V_SIGMOID_SIZE; i++)
        table[i] = (float)(1 / (1 + exp((double)i / W2V_SIGMOID_SCALE)));
}
