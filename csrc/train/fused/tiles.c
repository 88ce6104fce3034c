#include "train/fused/tiles.h"

#include <math.h>

#include "train/targets.h"

enum { MOST_CENTRES = 32, DRAWN_AT_ONCE = 128, FEW_WORDS = 4096 };

/* A tile's negatives, for each of a pair's. With fewer, each is pushed harder, and that noise costs
 * quality; more so at a large step. docs/training.md has the figures. */
static double negatives_for_each(const w2v_model *model, double first_step) {
    return model->cbow ? 2 : fmin(fmax(2.8, 80 * first_step), 4);
}

/* With many negatives, a row overshoots on those alone. Its pairs are then split between this many
 * times the tiles, down to about one in each, and so are the negatives. */
static uint32_t splits_for(const w2v_model *model, double first_step) {
    const double splits = ceil(model->negatives * first_step - 0.01);
    return model->cbow ? 1 : (uint32_t)fmin(fmax(splits, 1), 10);
}

/* A tag takes its words' steps from one old value, and so takes fewer where those are steep. */
static uint32_t stride_for(const w2v_model *model, double first_step) {
    const double most_pull = 2.01; /* words times negatives times step */
    const double words = most_pull / (model->negatives * first_step);
    return (uint32_t)fmin(fmax(words, 1), MOST_CENTRES / W2V_ROWS);
}

static uint32_t most_negatives(const w2v_tiler *tiler) {
    const bool has_passages = !tiler->model->cbow && tiler->plan->passage_count > 0;
    const uint32_t of_passages = has_passages * tiler->stride * tiler->model->negatives;
    return of_passages > tiler->negatives ? of_passages : tiler->negatives;
}

void w2v_start_tiler(w2v_tiler *tiler, const w2v_model *model, const w2v_plan *plan,
                     w2v_arena *arena) {
    *tiler = (w2v_tiler){.model = model,
                         .plan = plan,
                         .inputs = plan->words,
                         .end = model->documents.skips_words ? 0 : plan->window_count,
                         .stride = 1};
    if (model->loss != W2V_NEGATIVE || plan->window_count == 0) return;
    const w2v_shape shape = plan->shape;
    const float reach = (float)shape.reach;
    tiler->fall = shape.dynamic ? 1 / reach : 0;
    tiler->pairs = (float)(shape.left + shape.right) * (shape.dynamic ? (1 + reach) / 2 : reach);
    tiler->splits = splits_for(model, plan->first_step);
    tiler->stride = stride_for(model, plan->first_step);
    const double each = negatives_for_each(model, plan->first_step) / tiler->splits;
    tiler->negatives = (uint32_t)lround(each * model->negatives);
    tiler->share = tiler->negatives ? (float)model->negatives / (float)tiler->negatives : 0;
    tiler->drawn_count = (1 + DRAWN_AT_ONCE / (most_negatives(tiler) + 1)) * most_negatives(tiler);
    tiler->drawn = w2v_take(arena, tiler->drawn_count, sizeof *tiler->drawn);
    tiler->next = tiler->drawn_count;
    tiler->point = w2v_random_at(plan->windows[0].random, 2);
}

size_t w2v_most_inputs(const w2v_tiler *tiler) {
    const size_t reached = W2V_ROWS + 2 * (size_t)tiler->plan->shape.reach;
    const size_t words = tiler->plan->word_count;
    if (!tiler->model->cbow) return W2V_ROWS;
    return w2v_padded((reached < words ? reached : words) + W2V_ROWS * tiler->plan->most_tags);
}

size_t w2v_most_outputs(const w2v_tiler *tiler) {
    const w2v_model *model = tiler->model;
    return w2v_padded(model->loss == W2V_NEGATIVE       ? MOST_CENTRES + most_negatives(tiler)
                      : model->loss == W2V_HIERARCHICAL ? W2V_LONGEST_PATH
                                                        : model->size);
}

static w2v_columns empty_columns(size_t most, w2v_arena *arena) {
    return (w2v_columns){0, w2v_take(arena, most, sizeof(uint32_t)),
                         w2v_take(arena, most, sizeof(w2v_cells))};
}

w2v_tile w2v_empty_tile(const w2v_tiler *tiler, w2v_arena *arena) {
    return (w2v_tile){.inputs = empty_columns(w2v_most_inputs(tiler), arena),
                      .outputs = empty_columns(w2v_most_outputs(tiler), arena)};
}

W2V_INLINE void add_column(w2v_columns *columns, uint32_t row, w2v_cells weights) {
    columns->rows[columns->count] = row;
    columns->weights[columns->count++] = weights;
}

static void pad(w2v_columns *columns) {
    for (size_t c = columns->count; c < w2v_padded(columns->count); c++)
        columns->weights[c] = (w2v_cells){{0}};
}

W2V_INLINE w2v_cells scaled(w2v_cells cells, float factor) {
    W2V_EACH_ROW(r) cells.row[r] *= factor;
    return cells;
}

W2V_INLINE float greatest(w2v_cells cells) {
    float found = 0;
    for (int r = 0; r < W2V_ROWS; r++) found = cells.row[r] > found ? cells.row[r] : found;
    return found;
}

/* For each row of a tile, the plan's words [first, end) but for `own`. Spare rows have none. */
typedef struct {
    int32_t first[W2V_ROWS], own[W2V_ROWS], end[W2V_ROWS];
    uint32_t low, high; /* of them all */
} spans;

W2V_INLINE void set_span(spans *all, int r, uint32_t first, uint32_t own, uint32_t end) {
    all->first[r] = (int32_t)first, all->own[r] = (int32_t)own, all->end[r] = (int32_t)end;
    all->low = r == 0 || first < all->low ? first : all->low;
    all->high = end > all->high ? end : all->high;
}

/* 1 for a row's neighbour, and less by `fall` for each word between. */
W2V_INLINE w2v_cells weights_at(const spans *all, uint32_t word, float fall) {
    const int32_t at = (int32_t)word;
    w2v_cells cells;
    W2V_EACH_ROW(r) {
        const int within = (at >= all->first[r]) & (at < all->end[r]) & (at != all->own[r]);
        const float between = fabsf((float)(at - all->own[r])) - 1;
        cells.row[r] = (float)within * (1 - fall * between);
    }
    return cells;
}

/* The next windows, up to one whose centre repeats: a word's copies in a tile would all move it
 * from the same old value, and overshoot. */
static int count_windows(const w2v_tiler *tiler, size_t room) {
    const w2v_window *windows = tiler->plan->windows + tiler->window;
    const uint32_t *words = tiler->plan->words;
    const size_t left = tiler->end - tiler->window;
    const int most = (int)(left < room ? left : room);
    for (int r = 1; r < most; r++)
        for (int other = 0; other < r; other++)
            if (words[windows[r].centre] == words[windows[other].centre]) return r;
    return most;
}

/* Equal strides of the golden ratio cover the sampler more evenly than chance does. But the same
 * few words would always come together in a small vocabulary, and learn that. Many are drawn at
 * once, so that their cache misses overlap. */
static const uint32_t *next_negatives(w2v_tiler *tiler, uint32_t count) {
    if (tiler->next + count > tiler->drawn_count) {
        const w2v_column *sampler = tiler->model->sampler;
        const uint32_t size = tiler->model->size;
        uint64_t point = tiler->point;
        for (size_t k = 0; k < tiler->drawn_count; k++) {
            point += W2V_RANDOM_INCREMENT;
            tiler->drawn[k] =
                w2v_sample_at(sampler, size, size < FEW_WORDS ? w2v_random_at(point, 0) : point);
        }
        tiler->point = point, tiler->next = 0;
    }
    tiler->next += count;
    return tiler->drawn + tiler->next - count;
}

/* After the centres, of which each row has `pairs` in weight. Each has `share` for each pair. */
W2V_INLINE void add_negatives(w2v_tiler *tiler, w2v_tile *tile, w2v_cells pairs, uint32_t count,
                              float share) {
    w2v_columns outputs = tile->outputs;
    const size_t centres = outputs.count;
    const uint32_t *negatives = next_negatives(tiler, count);
    const uint8_t mark = ++tiler->mark;
    for (size_t c = 0; c < centres; c++) tiler->marks[outputs.rows[c] % W2V_MARKS] = mark;

    for (uint32_t k = 0; k < count; k++) {
        w2v_cells against = pairs;
        /* A pair skips a negative that is its own centre, as in word2vec.c. */
        if (!W2V_LIKELY(tiler->marks[negatives[k] % W2V_MARKS] != mark)) {
            against = (w2v_cells){{0}};
            for (size_t c = 0; c < centres; c++) {
                const float is_other = (float)(outputs.rows[c] != negatives[k]);
                W2V_EACH_ROW(r) against.row[r] += is_other * outputs.weights[c].row[r];
            }
        }
        add_column(&outputs, negatives[k], scaled(against, -share));
    }
    tile->outputs.count = outputs.count;
    const float heaviest = greatest(pairs) * share;
    tile->heaviest = heaviest > 1 ? heaviest : 1;
    tile->predictions = w2v_total(pairs);
}

/* A row takes all of its pairs from the same old value. With too many it would overshoot, so wide
 * windows are dealt out to several tiles. */
static uint32_t tiles_for(const w2v_tiler *tiler, uint32_t words, float step) {
    const float most_pull = 0.35f; /* pairs times step */
    const float pairs = (float)(words - 1) < tiler->pairs ? (float)(words - 1) : tiler->pairs;
    const float pull = pairs * (step < 0.025f ? 0.025f : step < 0.25f ? step : 0.25f);
    const uint32_t for_pull = (uint32_t)(pull * (1 / most_pull));
    const uint32_t for_room = (words - 1) / MOST_CENTRES;
    return tiler->splits * (1 + (for_pull > for_room ? for_pull : for_room));
}

/* Beyond a tile's own words, [first, last], it draws a reach on each side. They are opposites, so
 * that tiles are of one size. */
W2V_INLINE void draw_reaches(spans *all, uint32_t first, uint32_t last, uint32_t reach,
                             uint64_t random) {
    const uint32_t before = 1 + w2v_random_below(random, reach), after = 1 + reach - before;
    all->low = first - w2v_least(first - all->low, before);
    all->high = w2v_least(all->high, last + 1 + after);
}

/* That those take the word in. */
W2V_INLINE float chance_of(uint32_t word, uint32_t first, uint32_t last, float fall) {
    const int32_t before = (int32_t)(first - word), after = (int32_t)(word - last);
    const int32_t distance = before > after ? before : after;
    return 1 - fall * (float)(distance > 1 ? distance - 1 : 0);
}

static void lay_out_words(w2v_tiler *tiler, w2v_tile *tile) {
    const w2v_plan *plan = tiler->plan;
    const w2v_window *windows = plan->windows + tiler->window;
    const int count = tile->row_count = count_windows(tiler, W2V_ROWS);
    spans all = {.end = {1, 1, 1, 1}};
    for (int r = 0; r < count; r++) {
        /* A word that is to the left of its centres has them to its right. */
        const uint32_t own = windows[r].centre;
        set_span(&all, r, plan->shape.right ? windows[r].low : own, own,
                 plan->shape.left ? windows[r].high : own + 1);
        tile->inputs.rows[r] = tiler->inputs[own];
    }
    tile->inputs.count = (size_t)count;

    const uint32_t first = windows[0].centre, last = windows[count - 1].centre;
    if (plan->shape.dynamic) draw_reaches(&all, first, last, plan->shape.reach, windows->random);
    const float fall = tiler->fall;
    const uint32_t tiles = tiles_for(tiler, all.high - all.low, tile->step);
    w2v_columns outputs = tile->outputs;
    w2v_cells pairs = {{0}};
    for (uint32_t at = all.low + tiler->done; at < all.high; at += tiles) {
        const w2v_cells weights =
            scaled(weights_at(&all, at, fall), 1 / chance_of(at, first, last, fall));
        W2V_EACH_ROW(r) pairs.row[r] += weights.row[r];
        add_column(&outputs, plan->words[at], weights);
    }
    tile->outputs.count = outputs.count;
    add_negatives(tiler, tile, pairs, tiler->negatives, tiler->share);
    if (++tiler->done == tiles) tiler->done = 0, tiler->window += (size_t)count;
}

/* For PV-DM. Returns how many each of the next windows has. */
static w2v_cells add_tags(w2v_tiler *tiler, w2v_tile *tile, int count) {
    w2v_cells counts = {{0}};
    const size_t end =
        w2v_find_passages(tiler->plan, tiler->window, (size_t)count, &tiler->passage);
    for (size_t p = tiler->passage; p < end; p++) {
        const w2v_passage passage = tiler->plan->passages[p];
        w2v_cells has;
        W2V_EACH_ROW(r) {
            const uint32_t window = (uint32_t)tiler->window + (uint32_t)r;
            has.row[r] = (float)((r < count) & (window >= passage.first) & (window < passage.end));
            counts.row[r] += has.row[r];
        }
        add_column(&tile->inputs, passage.tag, has);
    }
    tile->tags = tile->inputs.count;
    return counts;
}

/* Returns 1 for each row whose context is not empty. */
W2V_INLINE w2v_cells add_means(w2v_tiler *tiler, w2v_tile *tile, int count) {
    const w2v_window *windows = tiler->plan->windows + tiler->window;
    spans all = {0};
    w2v_cells predicts = tile->sizes = (w2v_cells){{0}};
    if (tiler->plan->passage_count) tile->sizes = add_tags(tiler, tile, count);
    for (int r = 0; r < count; r++) {
        const w2v_context context = w2v_draw_context(&tiler->plan->shape, &windows[r]);
        set_span(&all, r, context.first, windows[r].centre, context.end);
        tile->sizes.row[r] += (float)w2v_context_size(context);
        predicts.row[r] = (float)(tile->sizes.row[r] > 0);
    }
    w2v_columns inputs = tile->inputs;
    for (uint32_t at = all.low; at < all.high; at++)
        add_column(&inputs, tiler->inputs[at], weights_at(&all, at, 0));
    pad(&inputs);
    tile->inputs.count = inputs.count;
    tile->row_count = count;
    tiler->window += (size_t)count;
    return predicts;
}

/* A tile's means overlap, and so each takes the others' steps too, from the same old value. It
 * takes them several times over if words repeat, as they do in a wide window. Many negatives make
 * each step steeper. */
static size_t means_for(const w2v_window *window, uint32_t negatives) {
    const float most_pull = 6.5f; /* means times step times (words + 10) */
    const float for_words = window->step * (float)(window->high - window->low + 9);
    const float for_negatives = window->step * (float)negatives / 3;
    const float pull = for_words > for_negatives ? for_words : for_negatives;
    return pull * W2V_ROWS <= most_pull ? W2V_ROWS
           : pull < most_pull           ? (size_t)(most_pull / pull)
                                        : 1;
}

static void lay_out_means(w2v_tiler *tiler, w2v_tile *tile) {
    const w2v_window *windows = tiler->plan->windows + tiler->window;
    const w2v_cells predicts =
        add_means(tiler, tile, count_windows(tiler, means_for(windows, tiler->model->negatives)));
    for (int r = 0; r < tile->row_count; r++)
        add_column(&tile->outputs, tiler->plan->words[windows[r].centre],
                   scaled(w2v_identity[r], predicts.row[r]));
    add_negatives(tiler, tile, predicts, tiler->negatives, tiler->share);
}

/* The window's next context words, up to one that repeats. */
static void add_context_words(w2v_tiler *tiler, w2v_tile *tile) {
    const w2v_window *window = &tiler->plan->windows[tiler->window];
    const w2v_context context = w2v_draw_context(&tiler->plan->shape, window);
    const uint32_t size = w2v_context_size(context);
    uint32_t *rows = tile->inputs.rows;
    int count = 0;
    for (bool repeats = false; !repeats && count < W2V_ROWS && tiler->done < size;) {
        const uint32_t at = context.first + tiler->done;
        rows[count] = tiler->inputs[at + (at >= window->centre)];
        for (int other = 0; other < count; other++) repeats |= rows[other] == rows[count];
        if (!repeats) count++, tiler->done++;
    }
    if (tiler->done == size) tiler->done = 0, tiler->window++;
    tile->inputs.count = (size_t)(tile->row_count = count);
}

/* A rare word's path is two cache misses away, and a tile cannot be laid out without it. */
W2V_INLINE void fetch_paths(const w2v_tiler *tiler) {
    const w2v_plan *plan = tiler->plan;
    const w2v_tree tree = tiler->model->tree;
    if (tiler->done > 0 || tiler->window + 4 >= plan->window_count) return;
    const w2v_window *windows = plan->windows + tiler->window;
    W2V_PREFETCH_TO_READ(tree.starts + plan->words[windows[4].centre]);
    const int64_t *start = tree.starts + plan->words[windows[2].centre];
    W2V_PREFETCH_TO_READ(tree.turns + start[0]);
    W2V_PREFETCH_TO_READ(tree.turns + start[1]);
}

W2V_INLINE void add_mean(w2v_tiler *tiler, w2v_tile *tile) {
    if (add_means(tiler, tile, 1).row[0] == 0) tile->row_count = 0;
}

/* 1 for each. */
W2V_INLINE w2v_cells first_rows(int count) {
    w2v_cells cells;
    W2V_EACH_ROW(r) cells.row[r] = (float)(r < count);
    return cells;
}

/* For the two softmaxes, whose columns depend on the centre. */
static void add_softmax(const w2v_model *model, uint32_t centre, w2v_tile *tile) {
    const w2v_cells predicts = first_rows(tile->row_count);
    w2v_columns outputs = tile->outputs;
    if (model->loss == W2V_SOFTMAX) {
        for (uint32_t word = 0; word < model->size; word++)
            add_column(&outputs, word, scaled(predicts, word == centre));
    } else {
        const w2v_target *turn = model->tree.turns + model->tree.starts[centre];
        for (const w2v_target *end = model->tree.turns + model->tree.starts[centre + 1]; turn < end;
             turn++)
            add_column(&outputs, w2v_target_row(*turn), scaled(predicts, w2v_target_label(*turn)));
    }
    tile->outputs.count = outputs.count;
    tile->heaviest = 1;
    tile->predictions = (float)tile->row_count;
}

static void lay_out_window(w2v_tiler *tiler, w2v_tile *tile) {
    const w2v_model *model = tiler->model;
    const uint32_t centre = tiler->plan->words[tiler->plan->windows[tiler->window].centre];
    if (model->loss == W2V_HIERARCHICAL) fetch_paths(tiler);
    (model->cbow ? add_mean : add_context_words)(tiler, tile);
    add_softmax(model, centre, tile);
}

/* Begin passages while there is a row for them, up to one whose tag has a row already. Returns
 * whether any is open. */
static bool open_passages(w2v_tiler *tiler) {
    const w2v_plan *plan = tiler->plan;
    const int most = tiler->model->loss == W2V_NEGATIVE ? W2V_ROWS : 1;
    while (tiler->open_count < most && tiler->passage < plan->passage_count) {
        for (int r = 0; r < tiler->open_count; r++)
            if (tiler->open[r].tag == plan->passages[tiler->passage].tag) return true;
        tiler->open[tiler->open_count++] = plan->passages[tiler->passage++];
    }
    return tiler->open_count > 0;
}

static void lay_out_passages(w2v_tiler *tiler, w2v_tile *tile) {
    const w2v_plan *plan = tiler->plan;
    const int count = tile->row_count = tiler->open_count;
    w2v_columns outputs = tile->outputs;
    w2v_cells pairs = {{0}};
    tiler->open_count = 0;
    for (int r = 0; r < count; r++) {
        w2v_passage passage = tiler->open[r];
        const uint32_t taken = w2v_least(passage.end - passage.first, tiler->stride);
        const uint32_t *words = plan->words + plan->windows[passage.first].centre;
        for (uint32_t k = 0; k < taken; k++) add_column(&outputs, words[k], w2v_identity[r]);
        tile->inputs.rows[r] = passage.tag;
        pairs.row[r] = (float)taken;
        if ((passage.first += taken) < passage.end) tiler->open[tiler->open_count++] = passage;
    }
    tile->tags = tile->inputs.count = (size_t)count;
    if (tiler->model->loss != W2V_NEGATIVE) {
        add_softmax(tiler->model, outputs.rows[0], tile);
        return;
    }
    tile->outputs.count = outputs.count;
    /* A document's vector has few steps in which to average noise out, so the rows share their
     * negatives, but each meets as many as it would have drawn. */
    const float longest = greatest(pairs);
    add_negatives(tiler, tile, pairs, (uint32_t)longest * tiler->model->negatives, 1 / longest);
}

W2V_INLINE void begin_tile(w2v_tile *tile, const w2v_window *window, uint64_t number) {
    tile->step = window->step;
    tile->random = w2v_random_at(window->random, 1 + number);
    tile->tags = tile->inputs.count = tile->outputs.count = 0;
}

bool w2v_next_tile(w2v_tiler *tiler, w2v_tile *tile) {
    const w2v_model *model = tiler->model;
    if (!model->cbow && open_passages(tiler)) {
        begin_tile(tile, &tiler->plan->windows[tiler->open[0].first], tiler->passage);
        lay_out_passages(tiler, tile);
        pad(&tile->outputs);
        return true;
    }
    while (tiler->window < tiler->end) {
        begin_tile(tile, &tiler->plan->windows[tiler->window], tiler->done);
        if (model->loss != W2V_NEGATIVE)
            lay_out_window(tiler, tile);
        else if (model->cbow)
            lay_out_means(tiler, tile);
        else
            lay_out_words(tiler, tile);
        pad(&tile->outputs);
        if (tile->predictions > 0) return true;
    }
    return false;
}
