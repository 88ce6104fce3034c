/* Subsampling a batch and laying out its windows, draw for draw as csrc/train/windows.c does. */

constexpr u64 RANDOM_INCREMENT = 0x9E3779B97F4A7C15;
constexpr u32 SENTENCE_START = 1u << 31;

INLINE u64 random_at(u64 seed, u64 index) {
    u64 bits = seed + index * RANDOM_INCREMENT;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

INLINE u32 random_below(u64 bits, u32 limit) { return (bits >> 32) * limit >> 32; }

/* A chunk of the corpus, with the margins that its windows reach into. */
struct Excerpt {
    i64 low, begin, end, high; /* positions in the corpus; the chunk is from begin to end */
    i64 first_id;              /* where its ids start in the batch, and its survivors too */
    i64 first_window;
};

/* There is one for each position of a chunk: words[first .. end) are its centre and context.
 * That is none if its word was dropped, and just the centre if it has no neighbour. */
struct Window {
    u32 first, centre, end;
    u32 word;   /* at the centre */
    u64 random; /* the state that its negatives are drawn from */
};

/* `total` plus the votes of the block's threads before this one. `total` then takes in all. */
INLINE u32 count_before_thread(bool vote, u32 &total) {
    __shared__ u32 counts[PLANNERS / WARP];
    const u32 votes = votes_for(vote);
    __syncthreads();
    if (lane() == 0) counts[warp()] = __popc(votes);
    __syncthreads();
    u32 before = total + count_before_lane(votes);
    UNROLL for (int w = 0; w < PLANNERS / WARP; w++) {
        before += w < warp() ? counts[w] : 0;
        total += counts[w];
    }
    return before;
}

/* A block for each excerpt. `words` and `sentences` receive each survivor's numbers. */
extern "C" __global__ void __launch_bounds__(PLANNERS)
    plan(const Excerpt *excerpts, const u32 *ids, const u32 *drop_below, const u32 *word_of_id,
         u64 seed, u32 left_reach, u32 right_reach, u32 is_dynamic, u32 *words, u32 *sentences,
         Window *windows) {
    const Excerpt excerpt = excerpts[blockIdx.x];
    ids += excerpt.first_id, windows += excerpt.first_window;

    u32 kept = excerpt.first_id, started = 0;
    for (i64 from = excerpt.low; from < excerpt.high; from += PLANNERS) {
        const i64 position = from + threadIdx.x;
        const u32 marked = position < excerpt.high ? ids[position - excerpt.low] : 0;
        const u32 id = marked & ~SENTENCE_START;
        const u64 bits = random_at(seed, position);
        const bool starts = marked != id;
        const bool survives = position < excerpt.high && (u32)bits >= drop_below[id];
        const u32 sentence = count_before_thread(starts, started) + starts;
        const u32 place = count_before_thread(survives, kept), word = word_of_id[id];
        if (survives) words[place] = word, sentences[place] = sentence;
        if (position >= excerpt.begin && position < excerpt.end)
            windows[position - excerpt.begin] = {place, place, place + survives, word, bits};
    }
    __syncthreads();

    for (i64 w = threadIdx.x; w < excerpt.end - excerpt.begin; w += PLANNERS) {
        Window window = windows[w];
        if (window.first == window.end) continue;
        const u32 widest = max(left_reach, right_reach), sentence = sentences[window.centre];
        const u32 reach = is_dynamic ? 1 + random_below(window.random, widest) : widest;
        const u32 left = min(min(reach, left_reach), window.first - (u32)excerpt.first_id);
        const u32 right = min(min(reach, right_reach), kept - window.end);
        for (u32 n = 0; n < left && sentences[window.first - 1] == sentence; n++) window.first--;
        for (u32 n = 0; n < right && sentences[window.end] == sentence; n++) window.end++;
        windows[w] = window;
    }
}
