/* node2vec's random walks (Grover and Leskovec 2016), with no table for pairs of edges.
 *
 * A walk that came to v from t goes on to x with a chance in proportion to the weight of v -> x
 * times a bias: 1/p if x is t, 1 if there is an edge t -> x, and 1/q otherwise. Steps are drawn by
 * rejection, as in KnightKing (Yang et al. 2019), and their chances are exact.
 */
#ifndef W2V_WALKS_H
#define W2V_WALKS_H

#include <stddef.h>

#include "train/negatives.h"

/* Of the weights of a node's edges. */
typedef struct {
    double total, heaviest;
} w2v_strength;

/* Node v has the edges [offsets[v], offsets[v + 1]), whose targets rise. None is a self-loop. */
typedef struct {
    uint32_t nodes;
    const int64_t *offsets;  /* (nodes + 1) */
    const uint32_t *targets; /* (edges) */
    bool directed;           /* or else each edge is there both ways */

    const float *weights;    /* (edges) above 0. This and the next two are NULL if all are 1 */
    w2v_column *samplers;    /* (edges) an alias table for each node */
    w2v_strength *strengths; /* (nodes) */
} w2v_graph;

typedef struct {
    double p, q;
    uint64_t seed;
    const int64_t *numbers; /* (count) a walk's draws depend only on the seed and this */
    const uint32_t *starts; /* (count) */
    size_t count, length;   /* walks, and the most nodes in each */
} w2v_walks;

/* Fill in `samplers` and `strengths`. Returns false when memory runs out. */
bool w2v_weigh_graph(const w2v_graph *graph);

/* Fill `nodes` (count, length) and `lengths` (count). A walk stops at a node with no edge out. */
void w2v_walk(const w2v_graph *graph, const w2v_walks *walks, uint32_t *nodes, int64_t *lengths);

#endif
