"""The epoch loop: what is trained, in which order and at which rate, and what is reported."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.core.rig import make_windows
from tests.corpora import (
    two_topics,
)
from tests.training.rig import make_job
from w2v.models.model import state_of
from w2v.training.epochs import EpochLoop, Totals, shuffled_chunks
from w2v.training.parallel.hogwild import Hogwild
from w2v.training.weights import fill_at_random

PLAIN = {"subsampling": None, "min_count": 1, "embedding_dimension": 10}


@pytest.mark.filterwarnings("ignore:training barely moved")
def test_a_sorted_corpus_is_visited_in_a_new_shuffled_order_each_epoch(
    windows_trained, monkeypatch
):
    monkeypatch.setattr("w2v.training.epochs._SHORTEST_STRETCH", 128)
    w2v.SkipGram(np.arange(10_000).reshape(-1, 10), **PLAIN, epochs=2, threads=1).train()
    first, second = np.split(np.array([centre for centre, *_ in windows_trained]), 2)
    assert not np.array_equal(first, second)
    for order in first, second:
        assert abs(np.corrcoef(order, np.arange(10_000))[0, 1]) < 0.4


@given(st.integers(1, 30_000), st.integers(1, 9000), st.data())
def test_the_order_of_an_epoch_depends_on_neither_the_length_nor_a_pause(words, length, data):
    def positions(length, done):
        visited = []
        for chunk in shuffled_chunks(words, length, 7, done, words):
            assert (chunk.words_before, 0 < chunk.length <= length) == (done + len(visited), True)
            visited += range(chunk.begin, chunk.end)
        return visited

    whole, done = positions(words, 0), data.draw(st.integers(0, words))
    assert sorted(whole) == list(range(words))
    assert positions(max(length, words // 500), done) == whole[done:]


def test_the_end_of_a_long_sentence_is_trained():
    model = w2v.SkipGram(["a b " * 5000 + "x y " * 50], **PLAIN, epochs=1)
    start = model.w0.copy()
    assert model.train().history[0].words_trained == 10_100
    assert (model.w0 != start).all()


def test_a_generator_is_trained_in_every_epoch():
    model = w2v.CBOW(map(str.split, ["a b c"] * 50), **PLAIN, epochs=3).train()
    assert [epoch.words_trained for epoch in model.history] == [150] * 3


def test_the_step_falls_linearly_and_each_epoch_draws_anew(windows_trained):
    w2v.SkipGram(two_topics(50), **PLAIN, epochs=4, stepsize=0.04, threads=1).train()
    _, _, steps, states = zip(*windows_trained, strict=True)
    np.testing.assert_allclose(steps, np.linspace(0.04, 0, 2000, endpoint=False), atol=5e-6)
    assert len(set(states)) == 2000


def test_a_huge_summed_loss_keeps_growing():
    added = []
    for before in 0, 2**40:
        model = w2v.SkipGram(two_topics(20), **PLAIN, epochs=2, threads=1)
        state_of(model).run.totals = totals = Totals(loss=before, predictions=before)
        model.train()
        added.append(totals.loss - before)
    assert added[1] == pytest.approx(added[0], abs=0.01)


def test_an_epoch_with_no_window_has_no_loss(tmp_path):
    with pytest.warns(UserWarning, match="mostly random"):
        model = w2v.SkipGram(["a b"] * 5, subsampling=1e-9, epochs=1).train()
    model.save(tmp_path / "model")
    assert np.isnan([model.history[0].loss, w2v.load(tmp_path / "model").history[0].loss]).all()


def test_the_progress_bar_is_drawn_only_on_request_or_on_a_terminal(capsys):
    w2v.SkipGram(two_topics(), **PLAIN, epochs=3).train()
    assert capsys.readouterr() == ("", "")
    w2v.SkipGram(two_topics(), **PLAIN, epochs=3).train(progress=True)
    out, err = capsys.readouterr()
    assert out == ""
    assert all(part in err for part in ("Epoch 3/3", "100%", "words/s", "loss", "left"))


class Walks:
    """A source that holds no text: a chunk is a walk around a ring of 20 nodes."""

    def __init__(self):
        self.asked = []

    def __len__(self):
        return 5000

    def plan(self, begin, end, **schedule):
        self.asked.append((schedule["words_before"], begin, end))
        moves = np.random.default_rng([schedule["seed"], begin]).choice([-1, 1], end - begin)
        return make_windows([moves.cumsum() % 20], 20, reach=2).plan(0, end - begin, **schedule)


@pytest.fixture
def walking():
    """A loop over `Walks`, with its source and its input weights."""
    job, walks = make_job([250] * 20, epochs=2, threads=1, stepsize=0.05), Walks()
    fill_at_random(inputs := job.inputs[:, :20], 0)
    with EpochLoop(job, walks, Hogwild(job, job.trainers())) as loop:
        yield loop, walks, inputs


def test_a_source_may_make_its_chunks_when_asked(walking):
    loop, walks, inputs = walking
    assert not walks.asked
    reports, epochs = [], [Totals(), Totals()]
    for epoch, totals in enumerate(epochs):
        loop.run(epoch, epoch, totals, lambda *figures: reports.append(figures))
        assert reports[-1] == (epoch, 5000, totals.mean_loss)
        assert totals.words_trained == 5000
    assert epochs[1].mean_loss < epochs[0].mean_loss

    before, begins, ends = np.transpose(walks.asked)
    assert (before == np.cumsum(ends - begins) - (ends - begins)).all()
    assert (np.bincount(np.concatenate(list(map(np.arange, begins, ends)))) == [2] * 5000).all()
    nearest, _ = w2v.Vectors(range(20), inputs).neighbours(range(20), top=1)
    assert set((nearest[:, 0] - range(20)) % 20) <= {1, 2, 18, 19}


def test_an_epoch_may_be_trained_in_several_calls(walking):
    loop, walks, _ = walking
    loop.run(0, 0, totals := Totals(), until=3000)
    assert totals.words_read == sum(end - begin for _, begin, end in walks.asked) == 3000
    loop.run(0, 0, totals)
    assert sorted(n for _, *chunk in walks.asked for n in range(*chunk)) == list(range(5000))


def test_no_chunk_follows_a_loss_that_is_not_finite(walking):
    loop, walks, inputs = walking
    inputs[:] = np.nan
    loop.run(0, 0, totals := Totals())
    assert (math.isnan(totals.loss), len(walks.asked)) == (True, 1)


def test_an_update_on_the_same_text_draws_anew(windows_trained):
    w2v.SkipGram(two_topics(50), **PLAIN, epochs=2).train().update(two_topics(50)).train()
    assert len({state for *_, state in windows_trained}) == 2000


def test_the_file_of_the_corpus_is_checked_before_each_chunk(walking, monkeypatch):
    loop, walks, _ = walking

    def check_file(_):
        if walks.asked:
            raise OSError("it has changed")

    monkeypatch.setattr("w2v.text.corpus.EncodedCorpus.check_file", check_file)
    with pytest.raises(OSError, match="has changed"):
        loop.run(0, 0, Totals())
    assert len(walks.asked) == 1
