/* The Huffman tree of hierarchical softmax, stored as each word's path from the root. */
#ifndef W2V_HUFFMAN_H
#define W2V_HUFFMAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { W2V_LONGEST_PATH = 128 }; /* counts that add up within 64 bits make none so long */

typedef struct {
    int64_t *starts; /* (V + 1) word w's path is turns[starts[w] .. starts[w + 1]) */
    uint32_t *turns; /* each a w2v_target: an inner node's output row, and the branch taken there */
} w2v_tree;

/* `counts` (size >= 1) are positive and falling. The root is row 0, and busier nodes come first.
 * Returns false when memory runs out; free the tree either way. */
bool w2v_build_tree(const int64_t *counts, uint32_t size, w2v_tree *tree);

void w2v_free_tree(w2v_tree *tree);

#endif
