"""What an `update` keeps, and what it carries over."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import many_topics, topic_accuracy
from tests.training.rig import stop_after_one
from w2v.models.model import state_of
from w2v.text import vocabulary

QUICK = {"embedding_dimension": 16, "threads": 1}
BASE = [["a", "b"]] * 50


def named(ids):
    return [[f"w{id}" for id in sentence] for sentence in ids.tolist()]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(w2v.SkipGram, {}), (w2v.CBOW, {}), (w2v.SkipGram, {"subwords": (3, 4)})],
)
def test_a_little_text_teaches_new_words_and_undoes_nothing(kind, settings):
    model = kind(named(many_topics(500, 10_000)), epochs=5, **QUICK, **settings).train()
    before = model.vectors
    noise = named(np.random.default_rng(0).integers(500, size=(100, 10)))
    news = [["new", *sentence] for sentence in named(many_topics(500, 30, seed=1) // 10 * 10 + 7)]
    after = model.update(noise + news, epochs=30).train().vectors

    old = after.subset(before.keys)
    assert topic_accuracy(old, first=500) > 0.99
    assert np.mean([old.similarity(key, before[key]) for key in old]) > 0.98
    assert {key[-1] for key, _ in after.most_similar("new")} == {"7"}


def test_a_words_step_follows_the_new_texts_share_of_its_count():
    model = w2v.SkipGram([*BASE, *[["lone"]] * 9, *[["x", "y"]] * 9], **QUICK)
    with pytest.warns(UserWarning, match="learn nothing"):
        model.train()
    for text in [["a", "c"]] * 10, [["a", "lone"]] * 40:  # the first is still to be trained
        model.update(text)
    rates = dict(zip(model.idx2word, state_of(model).run.rates, strict=True))
    assert rates == {"a": 0.5, "b": 0, "x": 0, "y": 0, "c": 1, "lone": 1}


@pytest.mark.parametrize(("given", "threshold"), [("auto", 0.01), (1e-3, 1e-3), (None, None)])
def test_subsampling_that_was_chosen_follows_the_vocabulary(given, threshold):
    model = w2v.SkipGram(BASE, subsampling=given, min_count=1, **QUICK)
    assert model.update([list(map(str, range(198)))]).settings.subsampling == threshold


def test_an_update_cannot_be_saved_until_it_is_trained(tmp_path):
    model = w2v.SkipGram(BASE, **QUICK).train().update([["a", "c"]] * 9)
    with pytest.raises(RuntimeError, match=r"call train\(\) first"):
        model.save(tmp_path / "model")
    assert "c" in model.train().vectors


def test_an_update_resumes_to_the_same_bits(tmp_path):
    def updated():
        return w2v.SkipGram(BASE, **QUICK).train().update([["a", "c", "b"]] * 20)

    updated().train(checkpoint=tmp_path / "run", callback=stop_after_one)
    np.testing.assert_array_equal(w2v.load(tmp_path / "run").train().w0, updated().train().w0)


@pytest.mark.parametrize("as_corpus", [False, True])
def test_a_word_enters_once_its_total_reaches_min_count(as_corpus, tmp_path):
    w2v.Corpus([*BASE, ["a", "secret"]], min_count=10).save(path := tmp_path / "file")
    model, counts = w2v.SkipGram(path, **QUICK).train(), []
    for _ in range(5):
        text = [["a", "secret", "b"]] * 4
        model.save(path)
        assert (b"secret" in path.read_bytes()) == ("secret" in model.idx2word)
        model = w2v.load(path).update(w2v.Corpus(text, min_count=1) if as_corpus else text).train()
        counts.append(model.word2count.get("secret"))
    assert counts == [None, None, 13, 17, 21]


@given(st.lists(st.lists(st.integers(0, 9), max_size=12), max_size=5), st.integers(1, 6))
def test_updates_count_as_one_text_would(texts, min_count):
    model = w2v.SkipGram([[-1, -2]] * 6, min_count=min_count, **QUICK)
    for text in texts:
        model.update([[-1, *text]])
    counts = Counter([-1, -2] * 6 + [id for text in texts for id in (-1, *text)])
    assert model.word2count == {id: count for id, count in counts.items() if count >= min_count}


def test_past_the_bound_the_oldest_counts_are_forgotten(monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_RARE_WORDS", 2)
    model = w2v.SkipGram([*BASE, ["x", "y", "y", "z", "z", "z"]], **QUICK)
    model.update([["a", "x", "x", "x", "x"]]).update([["a", *"xyyyzz"]])
    assert model.word2count.keys() == {"a", "b", "x", "z"}
    assert len(state_of(model).vocabulary.rare.counts) <= 2


def test_a_word_is_blended_once_it_has_been_trained():
    model = w2v.SkipGram([*BASE, *[["lone"]] * 9, *[["held"]] * 9], **QUICK)
    with pytest.warns(UserWarning, match="learn nothing"):
        model.train()
    model.update([["a", "held", "first"]] * 9, freeze=True).train()
    model.update([["a", "lone", "second"]] * 9).train()
    is_raw = (model.vectors.matrix == model.w0).all(axis=1)
    assert np.extract(is_raw, model.idx2word).tolist() == ["held"]


def test_a_new_tree_starts_at_zero():
    model = w2v.SkipGram(BASE, loss="hierarchical", **QUICK).train()
    assert model.w1.any()
    assert not model.update(BASE).w1.any()


def test_subsampling_goes_by_a_words_share_of_all_the_text():
    model = w2v.SkipGram([["a", "b"]] * 5000, subsampling=0.1, epochs=1, **QUICK).train()
    assert model.update([["c", "d"]] * 50).train().history[-1].words_trained == 100
