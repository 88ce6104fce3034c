"""`Word2Vec` and `FastText`: gensim's vocabulary and tables, and what training does."""

import logging
import pickle
from functools import partial
from pathlib import Path

import gensim.models as theirs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_expit

import w2v.compat.gensim as ours
from tests.compat.alike import assert_alike, zipf_sentences
from tests.compat.gensim.rig import SMALL, TOPICS, again, keep_sevens
from tests.corpora import separates_topics, two_topics
from w2v.compat.gensim import FastText, Word2Vec


@settings(max_examples=60)
@given(
    min_count=st.integers(0, 6),
    max_vocab_size=st.none() | st.integers(150, 320),
    max_final_vocab=st.none() | st.integers(5, 320),
    sample=st.sampled_from([0, 1e-3, 0.02, 3]),
    ns_exponent=st.sampled_from([0.75, 0, -1]),
    sorted_vocab=st.booleans(),
    trim_rule=st.sampled_from([None, keep_sevens]),
)
def test_the_vocabulary_and_first_weights_are_gensims(trim_rule, **options):
    def built(module):
        model, sentences = module.Word2Vec(vector_size=4, **options), zipf_sentences()
        totals = model.scan_vocab(sentences, trim_rule=trim_rule)
        report = model.prepare_vocab(trim_rule=trim_rule)
        model.prepare_weights()
        table = model.wv
        tables = table.expandos, table.vectors, model.cum_table, model.syn1neg
        return totals, report, table.index_to_key, tables, model.estimate_memory(), str(model)

    mine, expected = built(ours), built(theirs)
    assert abs(mine[1].pop("downsample_total") - expected[1].pop("downsample_total")) <= 1
    assert_alike(mine, expected)


def test_an_update_appends_words_and_keeps_the_weights():
    models = [module.Word2Vec(zipf_sentences(), **SMALL) for module in (ours, theirs)]
    before = models[0].wv.vectors.copy(), models[0].syn1neg.copy()
    for model in models:
        model.build_vocab(zipf_sentences(seed=1, words=400), update=True)
    assert_alike(*((m.wv.index_to_key, m.wv.expandos, m.cum_table, m.corpus_count) for m in models))
    for now, old in zip((models[0].wv.vectors, models[0].syn1neg), before, strict=True):
        assert len(now) > len(old)
        np.testing.assert_array_equal(now[: len(old)], old)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
@pytest.mark.parametrize("model", [{"sg": 1}, {}, {"cbow_mean": 0, "alpha": 0.01}], ids=str)
@pytest.mark.parametrize("loss", [{}, {"hs": 1}, {"hs": 1, "negative": 0}], ids=str)
def test_every_model_learns(kind, model, loss):
    extra = {"bucket": 500} if kind is FastText else {}
    trained = kind(TOPICS, **SMALL, **model, **loss, **extra)
    assert separates_topics(trained.wv.to_native())
    for name, used in ("syn1", trained.hs), ("syn1neg", trained.negative):
        assert getattr(trained, name).any() if used else not hasattr(trained, name)


@pytest.mark.parametrize("options", [{"sg": 1}, {"cbow_mean": 0}, {"min_alpha": 0.02}], ids=str)
def test_the_weights_grow_as_in_gensim(options):
    """With one tree, whole windows and no sampling, only the order of the steps differs."""
    options = {"hs": 1, "negative": 0, "shrink_windows": False, "alpha": 0.02} | SMALL | options
    mine, expected = (
        np.linalg.norm(module.Word2Vec(zipf_sentences(2000), batch_words=10, **options).wv.vectors)
        for module in (ours, theirs)
    )
    assert mine == pytest.approx(expected, rel=0.1)


class Recorder(ours.CallbackAny2Vec):
    def __init__(self):
        self.seen = []

    def on_train_begin(self, model):
        self.seen.append("begin")

    def on_epoch_begin(self, model):
        self.seen.append(model.wv.vectors.sum())

    def on_epoch_end(self, model):
        self.seen.append(model.get_latest_training_loss())

    def on_train_end(self, model):
        self.seen.append("end")


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_callbacks_see_each_epoch_and_change_nothing(kind):
    options, recorder = SMALL | ({"bucket": 99} if kind is FastText else {}), Recorder()
    watched, plain = kind(TOPICS, callbacks=[recorder], **options), kind(TOPICS, **options)
    begin, *middle, end = recorder.seen
    assert (begin, len(set(middle[::2])), end) == ("begin", 5, "end")
    np.testing.assert_array_equal(watched.wv.vectors, plain.wv.vectors)


def test_the_loss_adds_up_over_a_call_and_history_has_each_epochs():
    model = Word2Vec(TOPICS, compute_loss=True, callbacks=[recorder := Recorder()], **SMALL)
    per_epoch = [6000 * epoch.loss for epoch in model.history]
    np.testing.assert_allclose(recorder.seen[2:-1:2], np.cumsum(per_epoch))
    assert per_epoch[-1] < per_epoch[0]
    again(model)
    assert model.get_latest_training_loss() == 0


def test_the_loss_is_whole_on_two_threads_and_past_float32():
    class Offset(ours.CallbackAny2Vec):
        def on_train_begin(self, model):
            model.running_training_loss = 2.0**40

    text, options = two_topics(8000), {"compute_loss": True, "sample": 0, "epochs": 1}
    one = Word2Vec(text, workers=1, **options).get_latest_training_loss()
    two = Word2Vec(text, workers=2, callbacks=[Offset()], **options).get_latest_training_loss()
    assert two - 2**40 == pytest.approx(one, rel=0.05)


def test_what_was_trained_survives_an_interrupt(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = Word2Vec(**SMALL)
    model.build_vocab(TOPICS)
    before = model.wv.vectors.copy()
    monkeypatch.setattr("w2v.compat.gensim._hooks.divergence", interrupt)
    with pytest.raises(KeyboardInterrupt):
        again(model)
    assert (model.wv.vectors != before).all()


@pytest.mark.parametrize("sg", [0, 1])
def test_a_lock_factor_scales_a_words_change(sg):
    changes = []
    for factor in 0, 0.5, 1:
        model = Word2Vec(TOPICS, sg=sg, **SMALL)
        before = model.wv.vectors.copy()
        model.wv.vectors_lockf = np.array([factor, 0.8])
        again(model, TOPICS[:4], start_alpha=1e-3)
        changes.append(model.wv.vectors - before)
    assert not changes[0][::2].any()
    assert changes[0][1::2].any()
    np.testing.assert_allclose(
        changes[1][::2], changes[2][::2] / 2, atol=0.05 * abs(changes[2]).max()
    )


def test_ngrams_have_locks_too():
    model = FastText(TOPICS, bucket=500, **SMALL)
    own, ngrams = model.wv.vectors_vocab.copy(), model.wv.vectors_ngrams.copy()
    model.wv.vectors_ngrams_lockf[0] = 0
    again(model)
    assert (model.wv.vectors_ngrams == ngrams).all()
    assert (model.wv.vectors_vocab != own).any()
    model.wv.vectors_vocab_lockf[0], before = 0, model.wv.vectors.copy()
    again(model)
    assert (model.wv.vectors == before).all()


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_start_from_pretrained_vectors(kind, caplog):
    caplog.set_level(logging.INFO)
    Path("known.txt").write_text("3 2\nb 1 2\nc 3 4\nother 5 6\n")
    text, extra = [list("abc")] * 9, {"bucket": 10**5} if kind is FastText else {}
    model = kind(vector_size=2, sample=0, **extra)
    model.build_vocab(text)
    before = model.wv["a"].copy()
    model.wv.intersect_word2vec_format("known.txt")
    assert "2 of 3 keys" in caplog.text
    assert (model.wv["a"] == before).all()
    if kind is FastText:
        model.wv.vectors_ngrams_lockf[0] = 0
    again(model, text)
    assert (model.wv["a"] != before).all()
    np.testing.assert_allclose(model.wv[["b", "c"]], [[1, 2], [3, 4]], rtol=1e-6)


def test_training_follows_the_attributes_that_users_change():
    model = Word2Vec(TOPICS, **SMALL)
    model.wv.set_vecattr("cat", "sample_int", 0)
    model.cum_table = np.where(np.arange(16) >= model.wv.get_index("dog"), 9, 0)
    model.syn1neg = np.ones((16, 12))
    again(model, [["cat", "hen", "fox"]] * 5)
    moved = [model.wv.index_to_key[row] for row in np.flatnonzero((model.syn1neg != 1).any(axis=1))]
    assert set(moved) == {"hen", "fox", "dog"}
    model.syn1neg = model.syn1neg[:, :5]
    with pytest.raises(RuntimeError, match="does not fit 16 words of size 12"):
        again(model)


@pytest.mark.parametrize("kind", [Word2Vec, partial(FastText, bucket=10**5)])
def test_keys_that_are_added_by_hand_are_trained_only_if_they_occur(kind):
    model = kind(TOPICS, hs=1, **SMALL)
    model.wv[["<PAD>", "new"]] = np.zeros((2, 12))
    again(model, [*TOPICS, ["new", "cat"]])
    assert (model.wv["<PAD>"].any(), model.wv["new"].any()) == (False, True)


def test_a_callback_cannot_upset_the_schedule():
    class Stopper(ours.CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.epochs = 1

    stopped, plain = Word2Vec(TOPICS, callbacks=[Stopper()], **SMALL), Word2Vec(TOPICS, **SMALL)
    np.testing.assert_array_equal(stopped.wv.vectors, plain.wv.vectors)


def test_the_constructor_goes_through_a_subclass_and_reads_once():
    passes = []

    class Counted:
        def __iter__(self):
            passes.append(1)
            return iter(TOPICS)

    class Frozen(Word2Vec):
        def build_vocab(self, *arguments, **keywords):
            self.wv.vectors_lockf = np.zeros(1)
            super().build_vocab(*arguments, **keywords)
            self.first = self.wv.vectors.copy()

    model = Frozen(Counted(), **SMALL)
    assert (len(passes), model.syn1neg.any()) == (1, True)
    assert (model.wv.vectors == model.first).all()


def test_odd_but_harmless_arguments():
    model = Word2Vec([set(sentence) for sentence in TOPICS], window=9999999, **SMALL)
    model.build_vocab(TOPICS, update=True, progress_per=1e5)
    model.cum_table = None
    assert (again(model, [[]]), again(model)) == ((0, 0), (12000, 12000))
    with pytest.raises(ValueError, match="whole numbers"):
        Word2Vec(min_count=0).build_vocab_from_freq({"the": 0.5})


def test_counts_past_32_bits_and_a_tree_over_unsorted_words():
    model = Word2Vec(hs=1, sorted_vocab=0, null_word=1, **SMALL)
    model.build_vocab_from_freq({"rare": 9, "two": 2 * 10**9, "three": 3 * 10**9})
    assert [len(code) for code in model.wv.expandos["code"]] == [3, 2, 1, 3]
    assert model.cum_table[1] / model.cum_table[2] == pytest.approx(1 / (1 + 1.5**0.75), rel=1e-5)
    assert again(model, [["rare", "two", "three"]]) == (6, 6)


def test_a_vocabulary_of_one_word():
    model = Word2Vec([["a"] * 9], hs=1, **SMALL)
    assert (model.score([["a", "a"]]).tolist(), model.wv.most_similar("a")) == ([0], [])


@pytest.mark.parametrize("options", [{"sg": 1}, {}, {"cbow_mean": 0, "alpha": 0.01}], ids=str)
def test_score_is_the_log_probability_of_whole_windows(options):
    model = Word2Vec(TOPICS, hs=1, negative=0, window=2, **SMALL, **options)
    table = model.wv

    def log_probability(words):
        total = 0
        for n, word in enumerate(words):
            context = table[words[max(0, n - 2) : n] + words[n + 1 : n + 3]]
            if not model.sg:
                context = context.mean(axis=0) if model.cbow_mean else context.sum(axis=0)
            signs = 1 - 2.0 * table.get_vecattr(word, "code")
            total += log_expit(
                signs * (context @ model.syn1[table.get_vecattr(word, "point")].T)
            ).sum()
        return total

    sentences, before = [TOPICS[0], ["cat", "red", "dog"]], model.syn1.copy()
    scores = model.score([sentences[0], [], ["cat", "unheard", "red", "dog"], ["never"]], 3)
    np.testing.assert_allclose(scores, np.insert([*map(log_probability, sentences)], 1, 0), 1e-3)
    assert (model.syn1 == before).all()


def test_a_copy_trains_on_as_the_original_does():
    model = Word2Vec(TOPICS, hs=1, **SMALL)
    copy = pickle.loads(pickle.dumps(model))
    for each in model, copy:
        again(each)
    np.testing.assert_array_equal(copy.syn1neg, model.syn1neg)


@pytest.mark.parametrize(("scale", "precision"), [(1, "int16"), (1e-4, "float32"), (9, "float32")])
def test_only_random_vectors_are_trained_in_16_bits(scale, precision):
    model = Word2Vec(sg=1, **SMALL)
    model.build_vocab(TOPICS)
    model.wv.vectors *= scale
    again(model)
    assert model.history[-1].precision == precision
    assert model.wv.vectors.all(axis=1).any()


def test_prepare_vocab_takes_its_arguments_as_settings_unless_it_is_a_dry_run():
    model = Word2Vec(**SMALL)
    model.scan_vocab(TOPICS)
    for dry_run, expected in (True, (5, 0)), (False, (2, 0.01)):
        model.prepare_vocab(min_count=2, sample=0.01, dry_run=dry_run)
        assert (model.min_count, model.sample) == expected


@pytest.mark.parametrize(
    ("sg", "window", "precision"), [(0, 500, "float32"), (0, 5, "int16"), (1, 500, "int16")]
)
def test_only_cbow_on_wide_contexts_trains_in_floats(sg, window, precision):
    model = Word2Vec(two_topics(50, 40), sg=sg, window=window, epochs=1, **SMALL)
    assert model.history[0].precision == precision
