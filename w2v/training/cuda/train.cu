/* Each block is a worker: it trains its own stretch of a batch, one window after another.
 *
 * Workers are far apart in the text. Side by side, they would all meet one article's words at once.
 */
constexpr int MOST_REPEATS = 2;

/* Up to GROUP words of a window's context. Lane i holds word i, and the step that its row takes. */
struct Group {
    int count;
    u32 word;
    float step;
};

INLINE u32 context_size(const Window &window) { return window.end - window.first - 1; }

INLINE Group take_group(const Model &model, const u32 *words, const Window &window, u32 done,
                        float step) {
    const int count = min((u32)GROUP, context_size(window) - done);
    const u32 at = window.first + done + min(lane(), count - 1);
    const u32 word = words[at + (at >= window.centre)];
    return {count, word, step_of(model.inputs, word, step)};
}

/* A step ends early if words repeat, modulo 64: it would move them too far. */
INLINE int count_until_repeats(const Group &group) {
    u32 repeats = votes_for(count_before_lane(__match_any_sync(ALL_LANES, group.word % 64)) > 0);
    UNROLL for (int n = 0; n < MOST_REPEATS; n++) repeats &= repeats - 1;
    return __ffs(repeats | 1u << group.count) - 1;
}

INLINE void load_group(const Model &model, const Group &group, Slice (&rows)[GROUP]) {
    UNROLL for (int i = 0; i < GROUP; i++) {
        const u32 word = of_lane(group.word, i);
        rows[i] = i < group.count ? load(model.inputs.rows, word) : Slice{};
    }
}

INLINE void add_to_member(const Model &model, const Group &group, int i, Slice correction) {
    add(model.inputs.rows, of_lane(group.word, i), of_lane(group.step, i) * correction);
}

#if CBOW
INLINE void train_window(const Model &model, const u32 *words, const Window &window, Goal goal,
                         float &loss) {
    Slice sum = {}, correction = {}, rows[GROUP];
    for (u32 done = 0; done < context_size(window); done += GROUP) {
        load_group(model, take_group(model, words, window, done, goal.step), rows);
        UNROLL for (int i = 0; i < GROUP; i++) sum = sum + rows[i];
    }
    const Slice mean[1] = {__fdividef(1, context_size(window)) * sum};
    logistic_step(model, mean, 1, goal, loss,
                  [&](int, Slice part) { correction = correction + part; });

    /* Each row of a mean gains the whole correction, not its share of it, as in word2vec.c. */
    for (u32 done = 0; done < context_size(window); done += GROUP) {
        const Group group = take_group(model, words, window, done, goal.step);
        for (int i = 0; i < group.count; i++) add_to_member(model, group, i, correction);
    }
}
#else
INLINE void train_window(const Model &model, const u32 *words, const Window &window, Goal goal,
                         float &loss) {
    for (u32 done = 0; done < context_size(window); goal.random += NEGATIVES * RANDOM_INCREMENT) {
        Group group = take_group(model, words, window, done, goal.step);
        done += group.count = count_until_repeats(group);
        Slice rows[GROUP];
        load_group(model, group, rows);
        logistic_step(model, rows, group.count, goal, loss,
                      [&](int i, Slice part) { add_to_member(model, group, i, part); });
    }
}
#endif

struct Totals {
    double words_trained, predictions, loss;
};

/* The step falls by `step_fall` for each word that any worker reads. `totals` has one for each. */
extern "C" __global__ void __launch_bounds__(THREADS)
    train(float *inputs, float *outputs, const Limit *input_limits, const Limit *output_limits,
         const Column *sampler, u32 size, const u32 *words, const Window *windows, u32 count,
         float first_step, float step_fall, Totals *totals) {
    const Model model = {{inputs, input_limits}, {outputs, output_limits}, sampler, size};
    const u32 begin = (u64)count * blockIdx.x / gridDim.x;
    const u32 end = (u64)count * (blockIdx.x + 1) / gridDim.x;
    u32 survivors = 0, predictions = 0;
    float loss[1] = {};
    for (u32 w = begin; w < end; w++) {
        const Window window = windows[w];
        survivors += window.end > window.first;
        if (window.end - window.first < 2) continue;
        const float step = first_step - step_fall * ((w - begin) * gridDim.x);
        train_window(model, words, window, {window.word, window.random, step}, loss[0]);
        predictions += CBOW ? 1 : context_size(window);
    }
    const float whole_loss = sums_over_warp(loss); /* every warp has the same */
    if (threadIdx.x == 0) totals[blockIdx.x] = {(double)survivors, (double)predictions, whole_loss};
}
