#include "train/walks.h"

#include <stdlib.h>

/* A step waits on two cache misses, so this many walks take their steps in turn. */
enum { IN_TURN = 16 };

typedef struct {
    double back, out; /* 1/p and 1/q */
} biases;

W2V_INLINE uint32_t degree_of(const w2v_graph *graph, uint32_t node) {
    return (uint32_t)(graph->offsets[node + 1] - graph->offsets[node]);
}

W2V_INLINE double uniform(uint64_t *random) {
    return (double)(int64_t)(w2v_random_next(random) >> 11) * 0x1p-53;
}

/* Or 0, if there is no such edge. */
W2V_INLINE double weight_of(const w2v_graph *graph, uint32_t source, uint32_t target) {
    const uint32_t *found = graph->targets + graph->offsets[source];
    uint32_t left = degree_of(graph, source);
    for (; left > 1; left -= left / 2) found += found[left / 2] <= target ? left / 2 : 0;
    if (left == 0 || *found != target) return 0;
    return graph->weights ? graph->weights[found - graph->targets] : 1;
}

W2V_INLINE bool has_edge(const w2v_graph *graph, uint32_t source, uint32_t target) {
    return weight_of(graph, source, target) > 0;
}

/* By weight alone. */
W2V_INLINE uint32_t draw_neighbour(const w2v_graph *graph, uint32_t node, uint64_t bits) {
    const int64_t first = graph->offsets[node];
    const uint32_t degree = degree_of(graph, node);
    return graph
        ->targets[first + (graph->weights ? w2v_sample(graph->samplers + first, degree, bits)
                                          : w2v_random_below(bits, degree))];
}

/* With no rejection, in one pass over the edges. */
static uint32_t draw_by_scan(const w2v_graph *graph, biases bias, uint32_t last, uint32_t node,
                             uint64_t *random) {
    uint32_t chosen = graph->targets[graph->offsets[node]];
    double total = 0;
    for (int64_t edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++) {
        const uint32_t next = graph->targets[edge];
        const double chance = (graph->weights ? graph->weights[edge] : 1) *
                              (next == last                  ? bias.back
                               : has_edge(graph, last, next) ? 1
                                                             : bias.out);
        total += chance;
        if (uniform(random) * total < chance) chosen = next;
    }
    return chosen;
}

/* Each edge is a bar, as wide as its weight and as high as its bias. A point is drawn from an
 * envelope over the bars, until it falls in one. A flat envelope would be nearly empty where one
 * bias is far above the others, so it has three parts:
 *
 *     all the edges, up to `height`
 *     what the way back has above that
 *     what the common neighbours have above that, if the last node has few neighbours to try
 */
W2V_INLINE uint32_t draw_biased(const w2v_graph *graph, biases bias, uint32_t last, uint32_t node,
                                uint64_t *random) {
    const uint32_t degree = degree_of(graph, node), last_degree = degree_of(graph, last);
    const w2v_strength strength =
        graph->weights ? graph->strengths[node] : (w2v_strength){degree, 1};
    const double common_width = last_degree * strength.heaviest;
    const bool splits = bias.out < 1 && common_width < strength.total;
    const double height = splits || bias.out > 1 ? bias.out : 1;
    const double least = bias.out < 1 ? bias.out : 1;
    const double common = splits ? common_width * (1 - height) : 0;
    double back = 0;
    if (bias.back > height)
        back = (bias.back - height) *
               (graph->weights || graph->directed ? weight_of(graph, node, last) : 1);
    const double edges = strength.total * height;

    /* A trial costs about what an edge of the scan does, so no step takes much longer than that. */
    for (uint32_t trial = 0; trial < degree; trial++) {
        const uint64_t bits = w2v_random_next(random);
        const double point = uniform(random) * (edges + common + back);
        if (point < edges) {
            const uint32_t next = draw_neighbour(graph, node, bits);
            if (next == last ? point < strength.total * bias.back
                             : point < strength.total * least ||
                                   has_edge(graph, last, next) == (bias.out < 1))
                return next;
        } else if (point < edges + common) {
            const uint32_t next =
                graph->targets[graph->offsets[last] + w2v_random_below(bits, last_degree)];
            if ((point - edges) * strength.heaviest < common * weight_of(graph, node, next))
                return next;
        } else if (back > 0) {
            return last;
        }
    }
    return draw_by_scan(graph, bias, last, node, random);
}

/* What the next step reads first. */
W2V_INLINE void fetch_edge(const w2v_graph *graph, uint32_t node, uint64_t random) {
    const int64_t edge =
        graph->offsets[node] + w2v_random_below(w2v_random_next(&random), degree_of(graph, node));
    W2V_PREFETCH_TO_READ(graph->targets + edge);
    if (graph->weights) W2V_PREFETCH_TO_READ(graph->samplers + edge);
}

static void walk_in_turn(const w2v_graph *graph, const w2v_walks *walks, uint32_t *nodes,
                         int64_t *lengths) {
    const biases bias = {1 / walks->p, 1 / walks->q};
    const bool is_biased = walks->p != 1 || walks->q != 1;
    struct {
        uint32_t *end; /* the latest node */
        int64_t *length;
        uint64_t random;
    } going[IN_TURN];
    size_t count = walks->count;
    for (size_t w = 0; w < count; w++) {
        going[w].end = nodes + w * walks->length;
        going[w].length = lengths + w;
        going[w].random = w2v_random_at(walks->seed, (uint64_t)walks->numbers[w]);
        *going[w].end = walks->starts[w], lengths[w] = 1;
    }
    for (size_t step = 1; step < walks->length && count > 0; step++) {
        for (size_t w = count; w-- > 0;) {
            if (degree_of(graph, *going[w].end) == 0)
                going[w] = going[--count];
            else
                fetch_edge(graph, *going[w].end, going[w].random);
        }
        for (size_t w = 0; w < count; w++) {
            uint32_t *end = going[w].end++;
            end[1] = is_biased && step > 1
                         ? draw_biased(graph, bias, end[-1], end[0], &going[w].random)
                         : draw_neighbour(graph, end[0], w2v_random_next(&going[w].random));
            ++*going[w].length;
            W2V_PREFETCH_TO_READ(graph->offsets + end[1]);
        }
    }
}

void w2v_walk(const w2v_graph *graph, const w2v_walks *walks, uint32_t *nodes, int64_t *lengths) {
    for (size_t done = 0; done < walks->count; done += IN_TURN) {
        w2v_walks some = *walks;
        some.numbers += done, some.starts += done;
        some.count = walks->count - done < IN_TURN ? walks->count - done : IN_TURN;
        walk_in_turn(graph, &some, nodes + done * walks->length, lengths + done);
    }
}

bool w2v_weigh_graph(const w2v_graph *graph) {
    double *chances = malloc(graph->nodes * sizeof *chances);
    bool allocated = chances;
    for (uint32_t node = 0; allocated && node < graph->nodes; node++) {
        const float *weights = graph->weights + graph->offsets[node];
        const uint32_t degree = degree_of(graph, node);
        w2v_strength strength = {0, 0};
        for (uint32_t e = 0; e < degree; e++) {
            strength.total += weights[e];
            if (weights[e] > strength.heaviest) strength.heaviest = weights[e];
        }
        for (uint32_t e = 0; e < degree; e++) chances[e] = weights[e] / strength.total;
        graph->strengths[node] = strength;
        allocated =
            !degree || w2v_build_sampler(chances, degree, graph->samplers + graph->offsets[node]);
    }
    free(chances);
    return allocated;
}
