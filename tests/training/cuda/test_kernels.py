"""One walker takes the BLAS loop's windows and negatives, and makes the NumPy reference's steps."""

import numpy as np
import pytest

import w2v
from tests.core import reference
from tests.core.rig import make_trainer
from w2v.training import backends
from w2v.training.chunks import Chunk, Planner
from w2v.training.cuda.card import Shape
from w2v.training.cuda.crew import Walkers
from w2v.training.epochs import Totals
from w2v.training.loads import usage_of

PLAIN = {"backend": "cuda", "min_count": 1, "subsampling": None, "embedding_dimension": 20}


def groups_on_the_card(context):
    """At most 16 words, of which at most 2 repeat another modulo 64."""
    groups = [[]]
    for word in context:
        longer = [*groups[-1], word]
        if len(longer) > 16 or len(longer) - len({each % 64 for each in longer}) > 2:
            groups.append([])
        groups[-1].append(word)
    return groups


def random_model(kind, lengths, size, **settings):
    random = np.random.default_rng(0)
    model = kind([random.integers(size, size=n) for n in lengths], **PLAIN | settings)
    weights = model._state.weights
    for matrix in weights.inputs, weights.outputs:
        matrix[:] = random.normal(size=matrix.shape) / matrix.shape[1] ** 0.25
    return model


def planner_of(model, step):
    state = model._state
    usage = usage_of(state, state.run.corpus)
    windows = backends.make_windows(state.run.corpus, state.settings, usage.drops, None)
    return Planner(windows, 2**63 + 5, 0, step, step / (2 * len(windows))), usage


def walk(model, planner, usage, chunks):
    totals, walkers = Totals(), Walkers(model._state, model._state.run, usage)
    with walkers.at_work(iter(chunks), planner, totals) as ended:
        ended.wait()
    return totals, walkers


def check_against_reference(model, bounds=None, step=0.05, tolerance=1e-4):
    state, (planner, usage) = model._state, planner_of(model, step)
    chunks, before = [], 0
    for begin, end in bounds or [(0, len(planner.windows))]:
        chunks.append(Chunk(begin, end, before))
        before += end - begin
    plans = [planner.plan(chunk) for chunk in chunks]
    negatives = state.settings.negative_rate
    actual = state.weights.inputs, state.weights.outputs
    starts, expected = ([matrix.astype(np.float64) for matrix in actual] for _ in range(2))
    on_cpu = make_trainer(state.weights, "portable", negatives=negatives, counts=usage.chances)
    loss, predictions = reference.train(
        *expected,
        [window for plan in plans for window in plan],
        on_cpu.targets,
        cbow=state.kind == "cbow",
        loss="negative",
        groups=groups_on_the_card,
    )

    totals, _ = walk(model, planner, usage, chunks)
    assert (totals.words_read, totals.predictions) == (before, predictions)
    assert totals.words_trained == sum(plan.survivors for plan in plans)
    assert totals.loss == pytest.approx(loss, rel=tolerance)
    for got, wanted, start in zip(actual, expected, starts, strict=True):
        assert np.linalg.norm(got - wanted) < tolerance * np.linalg.norm(wanted - start)
    assert not any(padded[:, actual[0].shape[1] :].any() for padded in state.weights.padded)


KINDS = pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
on_one_walker = pytest.mark.usefixtures("card_or_emulator", "one_walker")


@on_one_walker
@KINDS
@pytest.mark.parametrize("dimension", [1, 20, 129, 1024])
def test_any_dimension(kind, dimension):
    check_against_reference(random_model(kind, [7, 1, 4], 30, embedding_dimension=dimension))


@pytest.mark.usefixtures("card", "one_walker")
@KINDS
@pytest.mark.parametrize("dimension", [3, 100, 128, 300, 1000, 4096])
def test_a_longer_walk(kind, dimension):
    model = random_model(kind, [30] * 20, 200, embedding_dimension=dimension)
    check_against_reference(model, step=0.1 / dimension**0.5)


@KINDS
@pytest.mark.usefixtures("one_walker")
def test_the_rows_of_older_cards(kind, emulate):
    emulate(800)
    check_against_reference(random_model(kind, [12], 30, embedding_dimension=150))


@on_one_walker
@KINDS
@pytest.mark.parametrize("negatives", [1, 7, 8, 30])
def test_any_number_of_negatives(kind, negatives):
    """A row that is drawn in two tiles sees its first change, which tiny steps make negligible."""
    model = random_model(kind, [14], 40, negative_rate=negatives)
    check_against_reference(model, *([None, 1e-4, 3e-3] if negatives > 7 else []))


@on_one_walker
@KINDS
@pytest.mark.parametrize(
    "settings",
    [
        {"window_size": 1},
        {"window_size": 19, "dynamic_window": False},
        {"window_size": 1_000_000},
        {"context": "left"},
        {"context": "right", "dynamic_window": False},
        {"context": "sentence"},
    ],
    ids=str,
)
def test_any_window(kind, settings):
    check_against_reference(random_model(kind, [2, 22, 1, 3], 100, **settings))


@on_one_walker
@KINDS
def test_words_that_repeat(kind):
    check_against_reference(random_model(kind, [15], 3))


@on_one_walker
@pytest.mark.parametrize("most_words", [1, 1 << 22])
def test_subsampled_windows_reach_past_their_chunks(most_words, monkeypatch):
    monkeypatch.setattr("w2v.training.cuda.pacing._MOST_WORDS", most_words)
    model = random_model(w2v.SkipGram, [700, 1, 2, 40, 9, 300], 20, subsampling=1e-4)
    check_against_reference(model, [(690, 745), (3, 600), (752, 753), (0, 3), (1040, 1052)])


@pytest.mark.usefixtures("card_or_emulator")
def test_many_walkers_train_each_window_once(monkeypatch):
    """Steps are so small that their order does not matter."""
    monkeypatch.setattr("w2v.training.cuda.pacing._FEWEST_WINDOWS", 1)
    models = [random_model(w2v.CBOW, [9] * 11, 50, stepsize=1e-4) for _ in range(2)]
    start, (planner, usage) = models[0].w0.copy(), planner_of(models[0], 1e-4)
    planner, chunks = planner._replace(step_fall=0), [Chunk(50, 99, 0), Chunk(0, 50, 49)]
    together, walkers = walk(models[0], planner, usage, chunks)
    monkeypatch.setattr("w2v.training.cuda.pacing._FEWEST_WINDOWS", 1e30)
    alone, walker = walk(models[1], planner, usage, chunks)

    assert walkers.count > walker.count == 1
    assert vars(together) == pytest.approx(vars(alone), rel=1e-3)
    assert np.linalg.norm(models[0].w0 - models[1].w0) < 0.01 * np.linalg.norm(models[1].w0 - start)


@pytest.mark.parametrize("architecture", [75, 90, 120])
@pytest.mark.parametrize("shape", [Shape(False, 100, 5, 10), Shape(True, 1024, 20, 16)], ids=str)
def test_nvidias_compiler_accepts_the_kernels(shape, architecture):
    nvrtc = pytest.importorskip("cupy", reason="needs the `cuda` extra").cuda.nvrtc
    program = nvrtc.createProgram(shape.source(), "w2v.cu", [], [])
    try:
        nvrtc.compileProgram(program, ["--std=c++17", f"-arch=sm_{architecture}"])
    finally:
        assert nvrtc.getProgramLog(program) == ""
    assert b"walk" in nvrtc.getCUBIN(program)
