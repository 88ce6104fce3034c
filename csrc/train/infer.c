#include "train/infer.h"

#include <string.h>

#include "train/arena.h"
#include "train/fused/loop.h"

enum { CHUNK = 2048 }; /* words; enough to repay the planning */

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

/* Room for copies of a short document, each of which is one epoch, and has the tag 0. */
typedef struct {
    uint32_t ids[CHUNK], tags[CHUNK];
    int64_t offsets[CHUNK + 1], tag_starts[CHUNK + 1];
} copies;

static w2v_corpus repeated(w2v_corpus corpus, size_t sentence, int64_t times, copies *room) {
    const uint32_t *ids = corpus.ids + corpus.offsets[sentence];
    const int64_t length = corpus.offsets[sentence + 1] - corpus.offsets[sentence];
    for (int64_t copy = 0; copy < times; copy++) {
        if (times > 1) memcpy(room->ids + copy * length, ids, (size_t)length * sizeof *ids);
        room->offsets[copy + 1] = (copy + 1) * length;
        room->tag_starts[copy + 1] = copy + 1;
    }
    corpus.ids = times > 1 ? room->ids : ids;
    corpus.offsets = room->offsets, corpus.sentences = (size_t)times;
    corpus.tags = (w2v_tags){room->tag_starts, room->tags};
    return corpus;
}

static bool train_chunk(const w2v_inference *inference, const w2v_corpus *corpus,
                        const w2v_chunk *chunk, char *row) {
    w2v_plan plan;
    w2v_totals totals;
    bool success = w2v_plan_chunk(corpus, chunk, &plan);
    for (size_t m = 0; success && m < inference->count; m++) {
        w2v_model model = inference->models[m];
        model.documents =
            (w2v_documents){.rows = row, .skips_words = !model.cbow, .are_inferred = true};
        success = w2v_train_fused(&model, &plan, inference->kernel, &totals);
    }
    w2v_free_plan(&plan);
    return success;
}

static bool infer_one(const w2v_inference *inference, const w2v_corpus *corpus, size_t sentence,
                      copies *room, char *row) {
    const int64_t length = corpus->offsets[sentence + 1] - corpus->offsets[sentence];
    if (length == 0) return true;
    const int64_t epochs = inference->epochs[sentence];
    const int64_t times = length < CHUNK ? smaller(CHUNK / length, epochs) : 1;
    const int64_t period = times * length, total = epochs * length;
    const w2v_corpus text = repeated(*corpus, sentence, times, room);
    w2v_chunk chunk = {.first_step = inference->first_steps[sentence]};
    chunk.step_fall = chunk.first_step * (1 - inference->last_step) / (double)total;
    for (int64_t done = 0; done < total; done += chunk.end - chunk.begin) {
        chunk.begin = done % period;
        chunk.end = smaller(chunk.begin + smaller(CHUNK, total - done), period);
        chunk.seed = w2v_random_at(inference->seed, (uint64_t)(done / period));
        chunk.words_before = done;
        if (!train_chunk(inference, &text, &chunk, row)) return false;
    }
    return true;
}

bool w2v_infer(const w2v_inference *inference, const w2v_corpus *corpus, char *rows) {
    const size_t stride = inference->models->layout.stride;
    w2v_arena arena = {0};
    copies *room = w2v_take(&arena, 1, sizeof *room);
    bool success = room;
    for (size_t s = 0; success && s < corpus->sentences; s++)
        success = infer_one(inference, corpus, s, room, rows + s * stride);
    return w2v_release(&arena) && success;
}
