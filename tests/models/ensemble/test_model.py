"""Training an ensemble, stopping it, and storing it."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import w2v
from tests.corpora import on_a_ring, separates_topics, two_topics
from w2v import Ensemble, Vectors
from w2v.formats import native

TEXT = on_a_ring(600)
QUICK = {"embedding_dimension": 12, "epochs": 5, "threads": 1}
STORED = Path(__file__).parents[2] / "data" / "version-6-ensemble.w2v"


def stop(*_):
    return False


@pytest.fixture(scope="module")
def three():
    return Ensemble(TEXT, runs=3, **QUICK).train()


def test_the_vectors_are_the_mean_of_runs_that_differ_and_are_aligned(three):
    first, second, third = runs = [run.matrix for run in three.runs]
    assert type(three.vectors) is Vectors
    assert_allclose(three.vectors.matrix, np.mean(runs, axis=0), atol=1e-6)
    for other in second, third:
        assert 0.01 < np.linalg.norm(first - other) / np.linalg.norm(first) < 0.5
    assert len(three.history) == 15
    assert three.vectors.keys == three.idx2word == w2v.SkipGram(TEXT).idx2word


@pytest.mark.parametrize("settings", [{"model": "cbow"}, {"resample": True}, {"subwords": (2, 3)}])
def test_each_kind_learns(settings):
    assert separates_topics(Ensemble(two_topics(), runs=2, **QUICK, **settings).train().vectors)


def test_the_seed_decides_the_result(three):
    again, other = (Ensemble(TEXT, runs=3, seed=seed, **QUICK).train() for seed in (0, 1))
    assert_array_equal(again.vectors.matrix, three.vectors.matrix)
    assert not any(np.allclose(a.matrix, b.matrix) for a in other.runs for b in three.runs)


@pytest.mark.parametrize("resample", [False, True])
def test_n_grams_are_turned_with_their_runs(resample):
    text = [[f"{word}ish" for word in line] for line in two_topics()]
    text += [["catish", f"rare{letter}"] * 5 for letter in "abcdef"]
    ensemble = Ensemble(text, runs=3, subwords=(3, 4), resample=resample, **QUICK).train()
    vectors = ensemble.vectors
    assert (
        vectors.similarity("greeni", "redish") > 0.8 > 0.5 > vectors.similarity("greeni", "dogish")
    )
    with pytest.raises(KeyError):
        ensemble.similarity("greeni", "redish")


@pytest.mark.parametrize("reopen", [w2v.load, Ensemble.load])
def test_one_file_holds_it_all(three, tmp_path, reopen):
    three.save(path := tmp_path / "runs.w2v")
    loaded = reopen(path)
    assert (loaded.settings, loaded.history) == (three.settings, three.history)
    assert loaded.most_similar("w5") == three.most_similar("w5")
    assert_array_equal(Vectors.load(path, limit=2).matrix, three.vectors.matrix[:2])
    assert pickle.loads(pickle.dumps(loaded)).similarity("w1", "w2") == three.similarity("w1", "w2")
    with pytest.raises(ValueError, match=r"holds an ensemble; open it with w2v\.load"):
        w2v.SkipGram.load(path)
    with pytest.raises(RuntimeError, match="nothing left to train"):
        loaded.train()


def test_a_stored_ensemble_opens():
    ensemble = w2v.load(STORED)
    assert (len(ensemble.runs), ensemble.settings.resample) == (3, True)
    assert separates_topics(ensemble.vectors)
    assert ensemble.similarity("cat", "dog").low > ensemble.similarity("cat", "red").high


def test_a_stored_checkpoint_goes_on():
    ensemble = w2v.load(STORED.with_stem("version-6-unfinished-ensemble"))
    assert len(ensemble.runs) == 1
    assert separates_topics(ensemble.train(threads=1).vectors)
    assert len(ensemble.runs) == 3


def test_nothing_is_given_or_saved_before_a_run_has_ended(tmp_path):
    ensemble = Ensemble(TEXT, **QUICK)
    for use in lambda: ensemble.vectors, lambda: ensemble.save(tmp_path / "runs"):
        with pytest.raises(RuntimeError, match=r"call train\(\) first"):
            use()
    ensemble.train(callback=lambda _, run: run < 2).save(tmp_path / "runs")
    assert repr(ensemble) == "<Ensemble: 120 words, 12 dimensions, 2 of 5 runs>"
    assert "2 of 2" in w2v.load(tmp_path / "runs")._repr_html_()
    Ensemble(TEXT, resample=True, **QUICK).train(callback=stop).save(tmp_path / "runs")
    assert len(w2v.load(tmp_path / "runs").runs) == 1


@pytest.mark.parametrize("resample", [False, True])
def test_phrases_and_the_tokenizer_stay_with_it(tmp_path, resample):
    text = [f"{' '.join(line[:5])} New York {' '.join(line[5:])}" for line in TEXT]
    phrases = w2v.Phrases(text, tokenizer="unicode", scoring="npmi", threshold=0.9)
    ensemble = Ensemble(
        text, runs=2, phrases=phrases, tokenizer="unicode", resample=resample, **QUICK
    )
    ensemble.train(checkpoint=tmp_path / "run", callback=stop)
    resumed = w2v.load(tmp_path / "run").train()
    assert resumed.stability("New York") == resumed.stability("new_york")


@pytest.mark.parametrize("settings", [{}, {"resample": True, "subwords": (2, 3)}])
@pytest.mark.parametrize("way", ["again", "load", "pickle", "text"])
def test_a_stopped_ensemble_ends_as_an_unstopped_one(tmp_path, way, settings):
    def made():
        return Ensemble(TEXT, runs=3, **QUICK, **settings)

    stopped = made().train(checkpoint=(path := tmp_path / "run"), callback=stop)
    with pytest.raises(ValueError, match="an ensemble that is not trained yet"):
        Vectors.load(path)
    ways = {
        "again": lambda: stopped,
        "load": lambda: w2v.load(path),
        "pickle": lambda: pickle.loads(pickle.dumps(w2v.load(path))),
        "text": made,
    }
    runs = []
    ways[way]().train(checkpoint=path, callback=lambda _, run: runs.append(run))
    assert runs == [2, 3]
    words = ["w1", "w2", *["w1234"] * bool(settings)]
    assert_array_equal(Vectors.load(path)[words], made().train().vectors[words])
    assert list(tmp_path.iterdir()) == [path]


def test_the_members_of_a_run_are_kept_through_an_interrupt(tmp_path, monkeypatch):
    def made():
        return Ensemble.best(TEXT, embedding_dimension=8, threads=1)

    train, calls = w2v.SkipGram.train, []

    def interrupted(model):
        calls.append(model)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return train(model)

    whole = made().train()
    monkeypatch.setattr("w2v.models.model.Model.train", interrupted)
    with pytest.raises(KeyboardInterrupt):
        made().train(checkpoint=tmp_path / "run")
    assert_array_equal(w2v.load(tmp_path / "run").train().vectors.matrix, whole.vectors.matrix)
    assert len(calls) == 5


def test_another_jobs_checkpoint_is_refused_and_left(tmp_path, three):
    Ensemble(TEXT, runs=3, **QUICK).train(checkpoint=(path := tmp_path / "run"), callback=stop)
    w2v.SkipGram(TEXT, **QUICK).train(checkpoint=tmp_path / "single", callback=stop)
    three.save(tmp_path / "saved")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for model, checkpoint, message in [
        (Ensemble(TEXT, runs=4, **QUICK), path, "has `runs=3`, not `runs=4`"),
        (Ensemble(TEXT[1:], runs=3, **QUICK), path, "the corpus has changed"),
        (Ensemble(TEXT, **QUICK), tmp_path / "single", "is of a single model"),
        (Ensemble(TEXT, **QUICK), tmp_path / "saved", "is not a checkpoint"),
        (w2v.SkipGram(TEXT, **QUICK), path, "holds an ensemble"),
    ]:
        with pytest.raises((ValueError, FileExistsError), match=message):
            model.train(checkpoint=checkpoint)
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


def test_a_checkpoint_that_cannot_be_saved_does_not_stop_the_work(tmp_path):
    (folder := tmp_path / "folder").mkdir()

    def lose_it(_, run):
        if run == 1:
            folder.rename(tmp_path / "elsewhere")

    with pytest.warns(UserWarning, match="Training goes on"):
        ensemble = Ensemble(TEXT, runs=2, **QUICK).train(
            checkpoint=folder / "run", callback=lose_it
        )
    assert len(ensemble.runs) == 2


@pytest.mark.parametrize("spoil", [lambda runs: runs[:2], lambda runs: runs * np.nan])
def test_a_damaged_file_is_refused(three, tmp_path, spoil):
    three.save(path := tmp_path / "runs")
    keys, arrays, metadata = native.load(path, "ensemble")
    native.write(path, native.Contents(keys, arrays | {"runs": spoil(arrays["runs"])}, metadata))
    with pytest.raises(ValueError, match=r"damaged.*its runs"):
        w2v.load(path)


def test_one_bar_covers_all_runs_and_a_warning_comes_once(capsys):
    text = TEXT + [[f"lone{n % 9}"] for n in range(50)]
    with pytest.warns(UserWarning, match="never share a line") as warnings:
        Ensemble(text, runs=3, **QUICK).train(progress=True)
    assert len(warnings) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert all(part in line for part in ("Model 3/3", "100%", "words/s"))


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (Ensemble, {"runs": 0}, "`runs` must be"),
        (Ensemble, {"run": 3}, "did you mean `runs`"),
        (Ensemble, {"model": "best"}, "one of 'skip-gram', 'cbow'"),
        (Ensemble, {"per_file": True}, "is for `resample`"),
        (Ensemble.best, {"resample": True}, "needs several `runs`"),
        (Ensemble.best, {"epochs": 3}, "chooses `epochs` itself"),
    ],
)
def test_a_wrong_setting_is_refused_before_reading(make, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make("absent.txt", **settings)


def test_runs_that_would_not_fit_are_refused_before_training(memory_of):
    memory_of(400_000_000)
    Ensemble(TEXT, runs=5, embedding_dimension=1000)
    with pytest.raises(MemoryError, match="lower `runs`"):
        Ensemble(TEXT, runs=1000, embedding_dimension=1000)
