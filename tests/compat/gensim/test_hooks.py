"""Overrides of gensim's private steps of training are called as gensim calls them."""

import inspect
import pickle
import threading
from collections import defaultdict

import gensim.models as theirs
import numpy as np
import pytest

import w2v.compat.gensim as ours
from tests.compat.gensim.rig import SMALL, TOPICS, again
from tests.corpora import separates_topics
from w2v.compat.gensim import _batches
from w2v.compat.gensim.models.word2vec import train_batch_cbow, train_batch_sg

HOOKS = [
    "_check_corpus_sanity",
    "_check_training_sanity",
    "_clear_post_train",
    "_do_train_job",
    "_get_next_alpha",
    "_get_thread_working_mem",
    "_log_epoch_end",
    "_log_progress",
    "_log_train_end",
    "_raw_word_count",
    "_train_epoch",
]
KINDS = [
    (ours.Word2Vec, {"sg": 1}),
    (ours.Word2Vec, {"hs": 1, "negative": 0}),
    (ours.FastText, {"bucket": 300}),
]


def spying(kind, *names):
    """A subclass, and the calls of its hooks: each one's arguments by name, and its result."""
    calls = defaultdict(list)

    def spy(name):
        def hook(self, *arguments, **keywords):
            method = getattr(kind, name)
            given = inspect.signature(method).bind(self, *arguments, **keywords).arguments
            result = method(self, *arguments, **keywords)
            calls[name].append({**given, "self": None, "result": result})
            return result

        return hook

    return type("Spy", (kind,), {name: spy(name) for name in names}), calls


def around_jobs(before=id, after=id, kind=ours.Word2Vec, **options):
    """A model with a vocabulary, which is given to these functions at each job."""

    class Mine(kind):
        def _do_train_job(self, sentences, alpha, inits):
            before(self)
            counts = super()._do_train_job(sentences, alpha, inits)
            after(self)
            return counts

    model = Mine(**SMALL | {"batch_words": 1000} | options)
    model.build_vocab(TOPICS)
    return model


def topics_are_apart(model):
    return separates_topics(model.wv.to_native())


@pytest.mark.parametrize("name", HOOKS)
def test_a_hook_has_gensims_signature_and_is_called_if_it_is_the_only_one(name):
    mine, gensims = (inspect.signature(getattr(each.Word2Vec, name)) for each in (ours, theirs))
    assert [(p.name, p.default) for p in mine.parameters.values()] == [
        (p.name, p.default) for p in gensims.parameters.values()
    ]
    kind, calls = spying(ours.FastText, name)
    model = kind(bucket=50, **SMALL)
    model.build_vocab(TOPICS)
    assert again(model, report_delay=0) == (12000, 12000)
    assert calls[name]


@pytest.mark.parametrize("total", [{"total_examples": len(TOPICS)}, {"total_words": 6000}])
def test_hooks_get_and_give_what_they_do_in_gensim(total):
    def calls_of(base):
        kind, calls = spying(base, *set(HOOKS) - {"_log_progress", "_raw_word_count"})
        model = kind(batch_words=777, **SMALL)
        model.build_vocab(TOPICS)
        model.train(TOPICS, epochs=2, start_alpha=0.04, **total)
        calls["memory"] = [np.shape(c["result"]) for c in calls.pop("_get_thread_working_mem")]
        calls["rates"] = [model.min_alpha_yet_reached]
        for call in (call for name in HOOKS for call in calls[name]):
            for varying in "inits", "elapsed", "total_elapsed", "callbacks":
                call.pop(varying, None)
            calls["rates"] += [call.pop("alpha")] if "alpha" in call else []
        calls["rates"] += [call.pop("result") for call in calls["_get_next_alpha"]]
        return calls

    mine, gensims = calls_of(ours.Word2Vec), calls_of(theirs.Word2Vec)
    assert mine.pop("rates") == pytest.approx(gensims.pop("rates"))
    assert mine == gensims


@pytest.mark.parametrize(("kind", "options"), KINDS)
@pytest.mark.parametrize("workers", [1, 2])
def test_a_job_may_swap_its_items_for_sentences(kind, options, workers):
    class Numbered(kind):
        def _raw_word_count(self, job):
            return 10 * len(job)

        def _do_train_job(self, numbers, alpha, inits):
            return super()._do_train_job([TOPICS[n] for n in numbers], alpha, inits)

    model = Numbered(batch_words=500, **options | SMALL | {"workers": workers})
    model.build_vocab(TOPICS)
    assert not topics_are_apart(model)
    again(model, range(len(TOPICS)), epochs=5, compute_loss=True)
    assert topics_are_apart(model)
    assert model.history[-1].loss < model.history[0].loss < model.get_latest_training_loss()


def test_a_rate_of_zero_from_a_hook_trains_nothing():
    model = ours.Word2Vec(TOPICS, **SMALL)
    before, model._get_next_alpha = model.wv.vectors.copy(), lambda *_: 0
    again(model)
    assert (model.wv.vectors == before).all()


@pytest.mark.parametrize("sg", [0, 1])
def test_a_job_may_call_the_batch_functions_itself(sg):
    class Direct(ours.Word2Vec):
        def _do_train_job(self, sentences, alpha, inits):
            train, memory = (train_batch_sg, inits[:1]) if sg else (train_batch_cbow, inits)
            return train(self, sentences, alpha, *memory, False), self._raw_word_count(sentences)

    plain = spying(ours.Word2Vec, "_do_train_job")[0](TOPICS, sg=sg, **SMALL)
    assert (Direct(TOPICS, sg=1 - sg, **SMALL).wv.vectors == plain.wv.vectors).all()


@pytest.mark.parametrize(("kind", "options"), KINDS)
def test_each_job_sees_the_weights_that_the_last_one_left(kind, options):
    seen = []
    model = around_jobs(after=lambda m: seen.append(m.wv.own_rows.copy()), kind=kind, **options)
    own = model.wv.own_rows
    again(model)
    assert len({each.tobytes() for each in seen}) == len(seen) == 12
    assert model.wv.own_rows is own
    assert (own == seen[-1]).all()
    assert own.flags.writeable


@pytest.mark.parametrize("rebinds", [False, True])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_job_trains_the_weights_that_a_hook_has_set(rebinds, workers):
    def clear(model):  # from all zeros, there is no gradient
        turn.acquire()
        if rebinds:
            model.wv.vectors, model.syn1neg = np.zeros((2, *model.syn1neg.shape), np.float32)
        model.wv.vectors[:] = model.syn1neg[:] = 0

    def disturb(model):
        moved.append(model.wv.vectors.any() or model.syn1neg.any())
        model.wv.vectors[:] = model.syn1neg[:] = 0.1
        turn.release()

    moved, turn = [], threading.Lock()
    again(around_jobs(clear, disturb, workers=workers, sg=1))
    assert moved == [False] * 12


def test_a_hook_may_change_locks_and_subsampling():
    def change(model):
        seen.append(model.wv.vectors[:2].copy())
        if len(seen) == 3:
            model.wv.vectors_lockf[0] = model.wv.expandos["sample_int"][1] = 0

    seen, model = [], around_jobs(change)
    model.wv.vectors_lockf = np.ones(len(model.wv), np.float32)
    again(model)
    assert (seen[1] != seen[2]).all()
    assert (model.wv.vectors[:2] == seen[2]).all()


def test_jobs_are_set_up_again_only_after_a_change(monkeypatch):
    def widen(model):
        model.window += len(model.history) == 1 and model.window == 5

    jobs, job_of = [], _batches._job_of
    monkeypatch.setattr(_batches, "_job_of", lambda *a: jobs.append(job_of(*a)) or jobs[-1])
    again(around_jobs(widen), epochs=3)
    assert [job.reach for job in jobs] == [5, 6]


def test_a_change_through_an_older_reference_is_an_error_and_training_is_kept():
    model = around_jobs(after=lambda _: older.fill(0))
    older, first = model.wv.vectors, model.wv.vectors.copy()
    with pytest.raises(ValueError, match="read-only"):
        again(model)
    assert model.wv.vectors is older
    assert (older != first).all()


def test_a_job_works_outside_train_and_the_model_still_pickles():
    model = ours.Word2Vec(**SMALL)
    model.build_vocab(TOPICS)
    for _ in range(5):
        assert model._do_train_job(TOPICS, 0.025, None) == (6000, 6000)
    assert topics_are_apart(pickle.loads(pickle.dumps(model)))


def test_each_epoch_reads_the_corpus_on_the_callers_thread():
    class Corpus:
        def __iter__(self):
            for sentence in TOPICS:
                readers.append(threading.current_thread())
                yield " ".join(sentence)

    readers, model = [], around_jobs(workers=2)
    assert model.train(Corpus(), total_examples=len(TOPICS), epochs=3)[0] == 18000
    assert readers == [threading.current_thread()] * 3 * len(TOPICS)


@pytest.mark.parametrize(
    ("corpus", "options", "error", "message"),
    [
        ((s for s in TOPICS), {}, TypeError, "reads the corpus 2 times"),
        (iter(TOPICS), {}, ValueError, "may be used up"),
        ([["emu", "yak"]] * 3000, {}, ValueError, "no word of the corpus is in the vocabulary"),
        ([[w] for s in TOPICS for w in s], {}, ValueError, "no sentence has two words"),
        (TOPICS, {"start_alpha": 50}, RuntimeError, "training diverged"),
    ],
)
def test_jobs_that_cannot_learn_are_an_error(corpus, options, error, message):
    with pytest.raises(error, match=message):
        around_jobs().train(corpus, total_examples=len(TOPICS), epochs=2, **options)


def test_checks_alone_keep_the_fast_path():
    kind, _ = spying(ours.Word2Vec, "_check_corpus_sanity", "_check_training_sanity")
    plain = ours.Word2Vec(TOPICS, **SMALL)
    assert (kind((s for s in TOPICS), **SMALL).wv.vectors == plain.wv.vectors).all()
