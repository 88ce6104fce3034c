"""What each worker makes of a run."""

import numpy as np
import pytest

import w2v
from tests.corpora import TEXT
from tests.training.cluster.rig import PoolInProcess, on_cluster
from w2v.models.model import state_of
from w2v.training.epochs import EpochLoop

pytestmark = pytest.mark.usefixtures("without_ray")


@pytest.fixture
def twice(tmp_path):
    """Two workers get the same text."""
    for name in "ab":
        (tmp_path / name).write_text(TEXT)
    return tmp_path


def test_each_draws_its_own_numbers(twice, monkeypatch):
    changes = []

    def watch(pool, number, method, arguments):
        if method == "merge" and not changes:
            changes.extend(outputs.values.copy() for _, outputs in arguments[2:])

    monkeypatch.setattr(PoolInProcess, "before_call", watch)
    model = on_cluster(twice, 2, epochs=1)
    assert len(set(state_of(model).run.corpus.shards)) == 1
    model.train()
    assert not np.array_equal(*changes)


def test_each_epoch_of_a_models_history_draws_its_own_numbers(twice, monkeypatch):
    seen, run = [], EpochLoop.run

    def watched(loop, epoch, number, *rest, **keywords):
        seen.append((epoch, number))
        run(loop, epoch, number, *rest, **keywords)

    monkeypatch.setattr(EpochLoop, "run", watched)
    model = on_cluster(twice, 1, epochs=2).train()
    model.update(twice, cluster=w2v.RayCluster("local", 1), epochs=1).train()
    assert seen == [(0, 0), (1, 1), (0, 2)]


def test_an_ngram_is_merged_as_a_row_with_the_updates_of_its_words(twice):
    model = on_cluster(twice, 2, subwords=(2, 3))
    state, worker = state_of(model), model._pool._workers[0]
    worker.prepare(1, state, 1)
    merger = worker._mergers[0]
    own, of_ngrams = np.split(merger._updates[merger._level_of_row], [model.vocab_size])
    rows = state.ngrams.spell(["bat"]).rows
    assert of_ngrams[rows].max() == pytest.approx(own[model.word2idx["bat"]])


def test_copies_that_do_not_fit_in_memory_are_refused(twice, memory_of):
    model = on_cluster(twice, 2)
    state, worker = state_of(model), model._pool._workers[1]
    memory_of(2 * state.weights.nbytes)
    with pytest.raises(MemoryError, match=r"worker 1 needs .* lower `embedding_dimension`"):
        worker.prepare(1, state, 1)
