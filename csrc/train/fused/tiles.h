/* Laying a plan's windows out as tiles. A tile is one step: up to four rows against some columns.
 *
 *                  its rows                          its columns
 *     skip-gram    four words in a row               the centres that they predict, and negatives
 *     CBOW         the means of four windows         their centres, and negatives
 *     PV-DBOW      the tags of four documents        the next few words of each, and negatives
 *     on a tree    four context words, or one mean   the path to one centre
 *     softmax      the same                          every word
 *
 * Each cell has a weight, whose mean is how often word2vec.c would expect to train that pair. A
 * pair that is in no window has 0. In skip-gram, any other has the chance that a drawn reach takes
 * it in, over the chance that the tile does. The rows share their negatives, and each spreads over
 * them what its pairs would have drawn. The expected gradient is thus word2vec.c's.
 */
#ifndef W2V_TILES_H
#define W2V_TILES_H

#include "train/arena.h"
#include "train/fused/kernels.h"
#include "train/model.h"
#include "train/windows.h"

typedef struct {
    size_t count;
    uint32_t *rows;     /* (count) of the model */
    w2v_cells *weights; /* (count) padded as in kernels.h */
} w2v_columns;

typedef struct {
    int row_count;
    size_t tags;         /* the first inputs are so many rows of the documents */
    w2v_columns inputs;  /* for CBOW, with 1 where a mean takes one in; or else the tile's rows */
    w2v_columns outputs; /* negative where the score should be low. For softmax, 1 for the centre */
    w2v_cells sizes;     /* for CBOW, of the contexts */
    float heaviest;      /* no weight is greater in magnitude */
    float predictions, step;
    uint64_t random;
} w2v_tile;

_Alignas(W2V_LINE) static const w2v_cells w2v_identity[W2V_ROWS] = {
    {{1, 0, 0, 0}}, {{0, 1, 0, 0}}, {{0, 0, 1, 0}}, {{0, 0, 0, 1}}};

enum { W2V_MARKS = 1024 };

typedef struct {
    const w2v_model *model;
    const w2v_plan *plan;
    const uint32_t *inputs; /* (plan->word_count) the input row of each of the plan's words */
    size_t window, end;     /* the next to lay out, and the one to stop at */
    uint32_t done;          /* of the tiles or context words of that window */

    size_t passage;             /* the next to begin; for PV-DM, the first that is not over */
    w2v_passage open[W2V_ROWS]; /* for PV-DBOW: what is left of those that have begun */
    int open_count;
    uint32_t stride; /* the words that a tile takes from each */

    float fall, pairs;  /* in a pair's weight, for each word between; and a whole window's weight */
    uint32_t splits;    /* of each skip-gram tile, where there are many negatives */
    uint32_t negatives; /* in a tile */
    float share;        /* the weight of each, for each pair */
    uint32_t *drawn;    /* (drawn_count) negatives for the next few tiles */
    size_t drawn_count, next;
    uint64_t point; /* along the sampler, of the last negative drawn */

    uint8_t marks[W2V_MARKS], mark; /* by word, modulo; equal if the word may be in this tile */
} w2v_tiler;

void w2v_start_tiler(w2v_tiler *tiler, const w2v_model *model, const w2v_plan *plan,
                     w2v_arena *arena);

/* The most inputs, and the most outputs, in a tile of this plan; both are padded. */
size_t w2v_most_inputs(const w2v_tiler *tiler);
size_t w2v_most_outputs(const w2v_tiler *tiler);

w2v_tile w2v_empty_tile(const w2v_tiler *tiler, w2v_arena *arena);

/* Returns false at `tiler->end`. */
bool w2v_next_tile(w2v_tiler *tiler, w2v_tile *tile);

#endif
