"""Rounds, losses and checkpoints, with the workers in this process."""

import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.corpora import decode, topic_accuracy
from tests.training.cluster.rig import SETTINGS, PoolInProcess, assert_same_run, on_cluster
from w2v.analysis import evaluate_similarity
from w2v.models.model import state_of

pytestmark = pytest.mark.usefixtures("without_ray")

LOCAL = w2v.RayCluster("local")


@pytest.fixture
def before_call(monkeypatch):
    return lambda watch: monkeypatch.setattr(PoolInProcess, "before_call", watch)


@pytest.mark.parametrize(
    ("workers", "settings"),
    [
        (4, {}),
        (3, {"kind": w2v.CBOW}),
        (3, {"loss": "hierarchical"}),
        (2, {"loss": "softmax"}),
        (3, {"subwords": (3, 4)}),
        (2, {"context": "sentence"}),
        (2, {"backend": "blas"}),
        (4, {"threads": 2, "negative_rate": 1}),
    ],
)
def test_it_learns_as_one_machine_does(text, workers, settings):
    model = on_cluster(text, workers, **settings).train()
    here = type(model)(text, **SETTINGS | {k: v for k, v in settings.items() if k != "kind"})
    here.train(batch_size=3000)  # the whole text, so that racing threads do not move the reference
    assert topic_accuracy(model.vectors) == topic_accuracy(here.vectors) == 1
    assert model.settings == here.settings
    for ours, theirs in zip(model.history, here.history, strict=True):
        assert ours.words_read == theirs.words_read == 30_000
        assert ours.words_trained == pytest.approx(theirs.words_trained, rel=0.02)
    assert model.history[-1].loss == pytest.approx(here.history[-1].loss, rel=0.03)


def test_eight_workers_on_real_text(real_data, million_words, tmp_path):
    (path := tmp_path / "text").write_text("\n".join(map(" ".join, decode(million_words))), "utf-8")
    model = w2v.SkipGram(path, cluster=w2v.RayCluster("local", 8)).train()
    assert evaluate_similarity(model.vectors, real_data / "similarity" / "men.txt").spearman > 0.57


def test_only_changed_rows_travel_and_each_is_merged_by_one_worker(text, before_call):
    merged_by, sent = {}, []

    def watch(pool, number, method, arguments):
        for inputs, _ in arguments[2:] if method == "merge" else ():
            sent.append(len(inputs.rows))
            assert {merged_by.setdefault(row, number) for row in inputs.rows.tolist()} <= {number}

    before_call(watch)
    model = on_cluster(text, 2, epochs=1).train()
    assert set(merged_by.values()) == {0, 1}
    assert len(merged_by) == model.vocab_size
    assert 0 < sum(sent[:2]) < model.vocab_size / 4


@pytest.mark.parametrize(("method", "call"), [("train", 1), ("merge", 20), ("train", 42)])
def test_a_lost_round_is_redone(text, before_call, method, call):
    calm, calls = on_cluster(text, 2).train(), []

    def restart(pool, number, called, arguments):
        calls.append(called)
        if called == method and calls.count(method) == call:
            pool.restart(number)

    before_call(restart)
    with pytest.warns(UserWarning, match="being redone"):
        assert_same_run(on_cluster(text, 2).train(), calm)


def test_losses_with_progress_between_them_do_not_end_the_run(text, before_call):
    rounds = set()

    def restart(pool, number, method, arguments):
        if method == "merge" and (start := arguments[1].starts[0]) not in rounds:
            rounds.add(start)
            if len(rounds) % 4 == 0:
                pool.restart(number)

    before_call(restart)
    with pytest.warns(UserWarning, match="being redone") as caught:
        on_cluster(text, 2, epochs=1).train()
    assert len(caught) > 4


def test_a_round_that_keeps_failing_ends_the_run_which_can_go_on(text, before_call):
    calm, model = on_cluster(text, 2).train(), on_cluster(text, 2)
    before_call(lambda pool, n, method, _: method == "merge" and model.history and pool.restart(n))
    with pytest.warns(UserWarning, match="redone"), pytest.raises(RuntimeError, match="4 times"):
        model.train()
    assert not model._pool._workers
    before_call(lambda *_: None)
    assert_same_run(model.train(), calm)


def test_reproducible_at_any_thread_count(text):
    assert_same_run(*(on_cluster(text, 2, reproducible=True, threads=n).train() for n in (1, 3)))


def test_codes_are_refused_as_on_one_machine(tmp_path):
    (path := tmp_path / "codes").write_text("".join(f"a-{n} b-{n}\n" for n in range(500)))
    with pytest.raises(ValueError, match="nearly all codes"):
        on_cluster(path, 3, tokenizer="unicode")


def test_codes_are_refused_though_one_shard_starts_with_prose(tmp_path):
    prose, codes = "a few words of prose\n" * 10, "".join(f"a-{n} b-{n}\n" for n in range(9000))
    (path := tmp_path / "codes").write_text(prose + codes)
    with pytest.raises(ValueError, match="nearly all codes"):
        on_cluster(path, 16, tokenizer="unicode")


def test_divergence_is_reported(text):
    with pytest.raises(RuntimeError, match="diverged"):
        on_cluster(text, 3, stepsize=1e4).train()


def test_stopping_early_and_pickling(text):
    model = on_cluster(text, 2).train(callback=lambda model, epoch: False)
    assert len(model.history) == 1
    copy, whole = pickle.loads(pickle.dumps(model)), on_cluster(text, 2).train()
    assert_same_run(model.train(), whole)
    assert_same_run(copy.train(), whole)


@pytest.fixture
def checkpoint(text, tmp_path, before_call):
    """Of two workers, in the midst of the second epoch."""
    path, model = tmp_path / "run.w2v", on_cluster(text, 2)

    def interrupt(*_):
        if model.history and state_of(model).run.totals.words_read > 9000:
            raise KeyboardInterrupt

    before_call(interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.train(checkpoint=path, checkpoint_interval=1e-9)
    before_call(lambda *_: None)
    assert state_of(w2v.load(path)).run.totals.words_read > 9000
    return path


@pytest.mark.parametrize("with_text", [True, False])
def test_resuming(text, checkpoint, with_text):
    model = on_cluster(text, 2) if with_text else w2v.load(checkpoint)
    model.train(checkpoint=checkpoint, cluster=None if with_text else LOCAL)
    assert_same_run(model, on_cluster(text, 2).train())
    assert_same_run(model, w2v.load(checkpoint))
    assert sorted(path.name for path in text.parent.iterdir()) == ["items.txt", "run.w2v"]


def test_resuming_needs_the_same_shards(text, checkpoint):
    for resume in (
        lambda: w2v.load(checkpoint).train(),
        lambda: w2v.load(checkpoint).train(cluster=w2v.RayCluster("local", 3)),
        lambda: on_cluster(text, 3).train(checkpoint=checkpoint),
        lambda: w2v.SkipGram(text, **SETTINGS).train(checkpoint=checkpoint),
    ):
        with pytest.raises(ValueError, match="needs `cluster` with `workers=2`"):
            resume()
    with pytest.raises(ValueError, match="read on one machine"):
        w2v.SkipGram(text, **SETTINGS).train(cluster=LOCAL)

    first, second, *rest = text.read_text().splitlines(keepends=True)
    text.write_text("".join([second, first, *rest]))
    with pytest.raises(ValueError, match=r"items\.txt has changed since this run"):
        w2v.load(checkpoint).train(cluster=LOCAL)
    with pytest.raises(ValueError, match="the corpus has changed"):
        on_cluster(text, 2).train(checkpoint=checkpoint)


def test_a_frozen_update(text, tmp_path):
    old = on_cluster(text, 2)
    (more := tmp_path / "more").write_text(text.read_text().replace("sku13 ", "new13 ")[-180_000:])
    with pytest.raises(ValueError, match=r"call train\(\) first"):
        old.update(more)
    before = old.train().vectors
    here = pickle.loads(pickle.dumps(old)).update(more, freeze=True)
    model = old.update(more, freeze=True, cluster=w2v.RayCluster("local", 3)).train()
    assert list(model.word2count.items()) == list(here.word2count.items())
    np.testing.assert_array_equal([model.vectors[key] for key in before.keys], before.matrix)
    assert all(key.endswith("3") for key, _ in model.vectors.most_similar("new13", top=5))


def test_format_version_5_opens(tmp_path):
    """A checkpoint of two workers, after the first of two epochs over "items.txt"."""
    for path in (Path(__file__).parents[2] / "data").glob("version-5*"):
        shutil.copy(path, tmp_path)
    model = w2v.load(tmp_path / "version-5.w2v")
    corpus = (run := state_of(model).run).corpus
    assert (model.idx2word, [shard.words for shard in corpus.shards]) == (("a", "b", "c"), [33, 27])

    (text := tmp_path / "items.txt").write_text("a b c\n" * 20)
    run.text = replace(corpus, files=((str(text), *corpus.files[0][1:]),))
    assert [epoch.words_read for epoch in model.train(cluster=LOCAL).history] == [60, 60]
