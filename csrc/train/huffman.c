#include "train/huffman.h"

#include <stdlib.h>

#include "train/targets.h"

/* Nodes 0 .. size - 1 are the words; inner node `size + r` owns output row r. */
typedef struct {
    int64_t weight;
    uint32_t depth;
    w2v_target turn; /* the parent's row, and the branch from it to this node */
} node;

/* Words and inner nodes are each met in order of rising weight, so two queues replace a heap. */
static void join_lightest(node *nodes, size_t size) {
    node *inner = nodes + size;
    size_t words_left = size, inner_left = size - 1;
    for (size_t row = size - 1; row-- > 0;) {
        for (int branch = 0; branch < 2; branch++) {
            const bool inner_waits = inner_left - 1 > row;
            const bool take_word =
                words_left > 0 &&
                (!inner_waits || nodes[words_left - 1].weight < inner[inner_left - 1].weight);
            node *child = take_word ? &nodes[--words_left] : &inner[--inner_left];
            child->turn = w2v_make_target((uint32_t)row, branch == 0);
            inner[row].weight += child->weight;
        }
    }
    for (size_t row = 1; row + 1 < size; row++)
        inner[row].depth = inner[w2v_target_row(inner[row].turn)].depth + 1;
}

static bool write_paths(const node *nodes, size_t size, w2v_tree *tree) {
    const node *inner = nodes + size;
    for (size_t word = 0; word < size; word++) {
        const uint32_t length = size > 1 ? inner[w2v_target_row(nodes[word].turn)].depth + 1 : 0;
        tree->starts[word + 1] = tree->starts[word] + length;
    }
    tree->turns = calloc((size_t)tree->starts[size] + 1, sizeof *tree->turns); /* never empty */
    if (!tree->turns) return false;

    for (size_t word = 0; word < size; word++) {
        const node *at = &nodes[word];
        for (int64_t i = tree->starts[word + 1]; i-- > tree->starts[word];) {
            tree->turns[i] = at->turn;
            at = &inner[w2v_target_row(at->turn)];
        }
    }
    return true;
}

bool w2v_build_tree(const int64_t *counts, uint32_t size, w2v_tree *tree) {
    node *nodes = calloc(2 * (size_t)size, sizeof *nodes);
    *tree = (w2v_tree){.starts = calloc((size_t)size + 1, sizeof *tree->starts)};
    bool built = nodes && tree->starts;
    if (built) {
        for (size_t word = 0; word < size; word++) nodes[word].weight = counts[word];
        join_lightest(nodes, size);
        built = write_paths(nodes, size, tree);
    }
    free(nodes);
    return built;
}

void w2v_free_tree(w2v_tree *tree) {
    free(tree->starts);
    free(tree->turns);
    *tree = (w2v_tree){0};
}
