#include "train/fused/loop.h"

#include <string.h>

#include "train/fused/batch.h"
#include "train/fused/tiles.h"
#include "train/hot_rows.h"
#include "train/softmax.h"

enum { AHEAD = 2 /* tiles between asking for a row and using it */, RING = AHEAD + 1 };

/* A tile, and where its rows are. */
typedef struct {
    w2v_tile tile;
    void **inputs, **outputs; /* one list, so the outputs pad the inputs; a spare row pads them */
} located;

/* One thread's state. */
typedef struct {
    const w2v_model *whole;
    const w2v_model *model; /* the same, but if words have parts, its inputs are a batch's means */
    const w2v_kernel *kernel;
    w2v_tiler tiler;
    located ring[RING];
    w2v_coming coming;           /* the rows of the last tile that was laid out */
    char *scratch;               /* (2 W2V_ROWS + 1) rows, which the next three point to */
    void *values[W2V_ROWS];      /* the tile's rows as they were before the step */
    void *corrections[W2V_ROWS]; /* for CBOW: what the rows in each mean will gain */
    void *spare;                 /* zeros */
    w2v_cells *cells;            /* (the most inputs or outputs) */
    w2v_totals totals;
} trainer;

static void locate(trainer *t, located *at) {
    const w2v_model model = *t->model;
    const w2v_columns inputs = at->tile.inputs, outputs = at->tile.outputs;
    void **row = at->inputs;
    const size_t tags = at->tile.tags;
    for (size_t c = 0; c < tags; c++) *row++ = w2v_tag_row(&model, inputs.rows[c]);
    for (size_t c = tags; c < inputs.count; c++) *row++ = w2v_input_row(&model, inputs.rows[c]);
    at->outputs = row;
    for (size_t c = 0; c < outputs.count; c++) *row++ = w2v_output_row(&model, outputs.rows[c]);
    for (int spare = 0; spare < 3; spare++) row[spare] = t->spare;
    t->coming =
        (w2v_coming){at->inputs, inputs.count + (model.loss == W2V_SOFTMAX ? 0 : outputs.count)};
    /* They would be fetched for writing, and so taken from the other threads. */
    if (model.documents.are_inferred) t->coming.count = 0;
}

static float softmax(trainer *t, const w2v_tile *tile) {
    uint32_t centre = 0;
    while (tile->outputs.weights[centre].row[0] == 0) centre++;
    float loss = 0;
    for (int r = 0; r < tile->row_count; r++)
        loss +=
            w2v_softmax_gradients(&t->cells->row[r], W2V_ROWS, t->model->size, centre, tile->step);
    if (tile->row_count == 3) /* the spare row was scored too */
        for (uint32_t word = 0; word < t->model->size; word++) t->cells[word].row[3] = 0;
    return loss;
}

/* Score t->values against the outputs, and leave G in t->cells. Returns that product. */
W2V_INLINE w2v_product find_errors(trainer *t, const located *at) {
    const w2v_model *model = t->model;
    const w2v_tile *tile = &at->tile;
    const size_t count = tile->outputs.count;
    const w2v_product product = {&model->layout, t->values, tile->row_count,
                                 at->outputs,    count,     &t->coming};
    t->kernel->score(&product, t->cells);
    t->totals.loss += model->loss == W2V_SOFTMAX
                          ? softmax(t, tile)
                          : t->kernel->logistic(&model->sigmoid, tile->outputs.weights,
                                                w2v_padded(count), tile->step, t->cells);
    return product;
}

/* From t->values, move the output rows, and add the inputs' change to `sinks`. */
static void predict(trainer *t, const located *at, void *const *sinks) {
    const w2v_model *model = t->model;
    const w2v_tile *tile = &at->tile;
    w2v_product product = find_errors(t, at);
    const float largest = 4 * tile->step * tile->heaviest;
    product.rows = sinks;
    t->kernel->gather(&product, t->cells, w2v_rounding_for(largest, (uint32_t)tile->random));
    if (model->documents.are_inferred) return;
    if (model->output_rates)
        for (size_t c = 0; c < tile->outputs.count; c++)
            W2V_EACH_ROW(r) t->cells[c].row[r] *= model->output_rates[tile->outputs.rows[c]];
    product.rows = t->values;
    t->kernel->scatter(&product, t->cells,
                       w2v_rounding_for(largest, (uint32_t)(tile->random >> 32)));
}

/* Add t->corrections to the inputs, by these cells and any rates. */
static void correct(trainer *t, const located *at, const w2v_cells *cells) {
    const w2v_model *model = t->model;
    const w2v_tile *tile = &at->tile;
    const size_t count = tile->inputs.count;
    float largest = 1;
    if (model->documents.rates) {
        for (size_t c = 0; c < count; c++) {
            const float rate =
                model->documents.rates[(c < tile->tags) * model->size + tile->inputs.rows[c]];
            W2V_EACH_ROW(r) t->cells[c].row[r] = cells[c].row[r] * rate;
            largest = rate > largest ? rate : largest;
        }
        cells = t->cells;
    }
    const w2v_product product = {&model->layout, t->corrections, tile->row_count,
                                 at->inputs,     count,          &t->coming};
    t->kernel->scatter(&product, cells, w2v_rounding_for(largest, (uint32_t)(tile->random >> 16)));
}

static void skip_gram(trainer *t, const located *at) {
    const size_t stride = t->model->layout.stride;
    const bool has_rates = t->model->documents.rates;
    if (has_rates) memset(t->scratch, 0, 2 * W2V_ROWS * stride);
    for (int r = 0; r < at->tile.row_count; r++) memcpy(t->values[r], at->inputs[r], stride);
    predict(t, at, has_rates ? t->corrections : at->inputs);
    if (has_rates) correct(t, at, w2v_identity);
}

/* One input's share of each mean. */
W2V_INLINE w2v_cells share_of_one(const w2v_tile *tile) {
    w2v_cells share;
    W2V_EACH_ROW(r) share.row[r] = 1 / (tile->sizes.row[r] + (float)(tile->sizes.row[r] == 0));
    return share;
}

/* Each input's. */
static const w2v_cells *shares(trainer *t, const w2v_tile *tile) {
    const w2v_cells share = share_of_one(tile);
    w2v_cells *restrict cells = t->cells;
    for (size_t c = 0; c < w2v_padded(tile->inputs.count); c++)
        W2V_EACH_ROW(r) cells[c].row[r] = tile->inputs.weights[c].row[r] * share.row[r];
    return cells;
}

/* In inference, the means share one tag, and nothing else moves. So their errors are added up
 * first, and it takes one row's arithmetic. */
static void move_tag(trainer *t, const located *at) {
    w2v_product product = find_errors(t, at);
    const w2v_cells share = t->model->summed ? share_of_one(&at->tile) : (w2v_cells){{1, 1, 1, 1}};
    for (size_t c = 0; c < product.column_count; c++) {
        w2v_cells errors;
        W2V_EACH_ROW(r) errors.row[r] = t->cells[c].row[r] * share.row[r];
        t->cells[c].row[0] = w2v_total(errors);
    }
    product.rows = at->inputs, product.row_count = 1;
    const float largest = 4 * W2V_ROWS * at->tile.step * at->tile.heaviest;
    t->kernel->gather(&product, t->cells, w2v_rounding_for(largest, (uint32_t)at->tile.random));
}

/* Each row of a mean gains the whole correction, not its share of it, as in word2vec.c. The rows of
 * a sum share it. */
static void cbow(trainer *t, const located *at) {
    const w2v_model *model = t->model;
    const w2v_tile *tile = &at->tile;
    const w2v_rounding rounding = w2v_rounding_for(1, (uint32_t)(tile->random >> 16));
    const w2v_product product = {&model->layout, t->values,          tile->row_count,
                                 at->inputs,     tile->inputs.count, &t->coming};
    memset(t->scratch, 0, 2 * (size_t)tile->row_count * model->layout.stride);
    t->kernel->gather(&product, model->summed ? tile->inputs.weights : shares(t, tile), rounding);
    if (model->documents.are_inferred) {
        move_tag(t, at);
        return;
    }
    predict(t, at, t->corrections);
    correct(t, at, model->summed ? shares(t, tile) : tile->inputs.weights);
}

static void step(trainer *t, const located *at) {
    const w2v_model *model = t->model;
    (model->cbow ? cbow : skip_gram)(t, at);
    t->totals.predictions += at->tile.predictions;

    w2v_clock *clock = model->clock;
    const float pairs = model->cbow ? w2v_total(at->tile.sizes) : at->tile.predictions;
    if (clock && (clock->pairs += (uint32_t)pairs) >= clock->pairs_per_tick) w2v_tick(t->whole);
}

/* Up to the tiler's end. */
static void train_tiles(trainer *t) {
    for (size_t laid = 0, done = 0;;) {
        located *next = &t->ring[laid % RING];
        const bool more = w2v_next_tile(&t->tiler, &next->tile);
        if (more) locate(t, next), laid++;
        if (done == laid) return;
        if (!more || laid - done > AHEAD) step(t, &t->ring[done++ % RING]);
        w2v_fetch_rest(&t->model->layout, &t->coming);
    }
}

static void set_up(trainer *t, const w2v_plan *plan, w2v_arena *arena) {
    w2v_start_tiler(&t->tiler, t->model, plan, arena);
    const size_t rows = w2v_most_inputs(&t->tiler) + w2v_most_outputs(&t->tiler) + 3;
    for (int i = 0; i < RING; i++) {
        t->ring[i].tile = w2v_empty_tile(&t->tiler, arena);
        t->ring[i].inputs = w2v_take(arena, rows, sizeof(void *));
    }
    t->cells = w2v_take(arena, rows, sizeof *t->cells);
    const size_t stride = t->model->layout.stride;
    if (!(t->scratch = w2v_take(arena, 2 * W2V_ROWS + 1, stride))) return;
    for (int r = 0; r < W2V_ROWS; r++) {
        t->values[r] = t->scratch + 2 * r * stride;
        t->corrections[r] = t->scratch + (2 * r + 1) * stride;
    }
    t->spare = t->scratch + 2 * W2V_ROWS * stride;
}

static void train_batches(trainer *t, w2v_model *model, w2v_arena *arena) {
    w2v_batches batches = w2v_start_batches(t->whole, t->tiler.plan, t->kernel, arena);
    model->inputs = batches.means;
    model->hot_inputs.count = 0;
    t->tiler.inputs = batches.inputs;
    while (w2v_take_means(&batches)) {
        t->tiler.end = batches.now.end;
        train_tiles(t);
        w2v_pass_on_changes(&batches);
    }
}

bool w2v_train_fused(const w2v_model *shared, const w2v_plan *plan, const w2v_kernel *kernel,
                     w2v_totals *totals) {
    w2v_model model = *shared;
    w2v_arena arena = {0};
    trainer t = {.whole = shared, .model = &model, .kernel = kernel};
    set_up(&t, plan, &arena);
    if (shared->parts.starts)
        train_batches(&t, &model, &arena);
    else if (!arena.failed)
        train_tiles(&t);
    *totals = t.totals;
    return w2v_release(&arena);
}
