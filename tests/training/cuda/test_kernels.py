"""One worker takes the BLAS loop's windows and negatives, and makes the NumPy reference's steps."""

from dataclasses import replace

import numpy as np
import pytest

import w2v
from tests.core import reference
from w2v.models.word2vec import state_of
from w2v.training.cuda.kernels import KernelShape
from w2v.training.cuda.workers import CudaWorkers
from w2v.training.epochs import Chunk, Schedule, Totals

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
    weights = state_of(model).weights
    for matrix in weights.inputs, weights.outputs:
        matrix[:] = random.normal(size=matrix.shape) / matrix.shape[1] ** 0.25
    return model


def schedule_of(job, step):
    windows = job.windows()
    return Schedule(windows, 2**63 + 5, 0, step, step / (2 * len(windows)))


def train(job, schedule, chunks):
    totals, workers = Totals(), CudaWorkers(job)
    with workers.train(iter(chunks), schedule, totals) as ended:
        ended.wait()
    return totals, workers.shape.workers


def check_against_reference(model, bounds=None, step=0.05, tolerance=1e-4):
    state = state_of(model)
    schedule = schedule_of(job := state.job(), step)
    chunks, before = [], 0
    for begin, end in bounds or [(0, len(schedule.source))]:
        chunks.append(Chunk(begin, end, before))
        before += end - begin
    plans = [schedule.plan(chunk) for chunk in chunks]
    actual = state.weights.inputs, state.weights.outputs
    starts, expected = ([matrix.astype(np.float64) for matrix in actual] for _ in range(2))
    [on_cpu] = replace(job, settings=replace(job.settings, backend="blas")).trainers()
    loss, predictions = reference.train(
        *expected,
        [window for plan in plans for window in plan],
        on_cpu.targets,
        cbow=state.kind == "cbow",
        loss="negative",
        groups=groups_on_the_card,
    )

    totals, _ = train(job, schedule, chunks)
    assert (totals.words_read, totals.predictions) == (before, predictions)
    assert totals.words_trained == sum(plan.survivors for plan in plans)
    assert totals.loss == pytest.approx(loss, rel=tolerance)
    for got, wanted, start in zip(actual, expected, starts, strict=True):
        assert np.linalg.norm(got - wanted) < tolerance * np.linalg.norm(wanted - start)
    assert not any(padded[:, actual[0].shape[1] :].any() for padded in state.weights.padded)


KINDS = pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
on_one_worker = pytest.mark.usefixtures("card_or_emulator", "one_worker")


@on_one_worker
@KINDS
@pytest.mark.parametrize("dimension", [1, 20, 129, 1024])
def test_any_dimension(kind, dimension):
    check_against_reference(random_model(kind, [7, 1, 4], 30, embedding_dimension=dimension))


@pytest.mark.usefixtures("card", "one_worker")
@KINDS
@pytest.mark.parametrize("dimension", [3, 100, 128, 300, 1000, 4096])
def test_a_longer_text(kind, dimension):
    model = random_model(kind, [30] * 20, 200, embedding_dimension=dimension)
    check_against_reference(model, step=0.1 / dimension**0.5)


@KINDS
@pytest.mark.usefixtures("one_worker")
def test_the_rows_of_older_cards(kind, emulate):
    emulate(800)
    check_against_reference(random_model(kind, [12], 30, embedding_dimension=150))


@on_one_worker
@KINDS
@pytest.mark.parametrize("negatives", [1, 7, 8, 30])
def test_any_number_of_negatives(kind, negatives):
    """A row that is drawn in two tiles sees its first change, which tiny steps make negligible."""
    model = random_model(kind, [14], 40, negative_rate=negatives)
    check_against_reference(model, *([None, 1e-4, 3e-3] if negatives > 7 else []))


@on_one_worker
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


@on_one_worker
@KINDS
def test_words_that_repeat(kind):
    check_against_reference(random_model(kind, [15], 3))


@on_one_worker
@pytest.mark.parametrize("most_words", [1, 1 << 22])
def test_subsampled_windows_reach_past_their_chunks(most_words, monkeypatch):
    monkeypatch.setattr("w2v.training.cuda.workers._MOST_WORDS", most_words)
    model = random_model(w2v.SkipGram, [700, 1, 2, 40, 9, 300], 20, subsampling=1e-4)
    check_against_reference(model, [(690, 745), (3, 600), (752, 753), (0, 3), (1040, 1052)])


@pytest.mark.usefixtures("card_or_emulator")
def test_many_workers_train_each_window_once(monkeypatch):
    """Steps are so small that their order does not matter."""
    monkeypatch.setattr("w2v.training.cuda.workers._FEWEST_WINDOWS", 1)
    models = [random_model(w2v.CBOW, [9] * 11, 50, stepsize=1e-4) for _ in range(2)]
    start, jobs = models[0].w0.copy(), [state_of(model).job() for model in models]
    schedule = schedule_of(jobs[0], 1e-4)._replace(step_fall=0)
    chunks = [Chunk(50, 99, 0), Chunk(0, 50, 49)]
    together, many = train(jobs[0], schedule, chunks)
    monkeypatch.setattr("w2v.training.cuda.workers._FEWEST_WINDOWS", 1e30)
    alone, one = train(jobs[1], schedule, chunks)

    assert many > one == 1
    assert vars(together) == pytest.approx(vars(alone), rel=1e-3)
    assert np.linalg.norm(models[0].w0 - models[1].w0) < 0.01 * np.linalg.norm(models[1].w0 - start)


@pytest.mark.parametrize("architecture", [75, 90, 120])
@pytest.mark.parametrize(
    "shape", [KernelShape(False, 100, 5, 10), KernelShape(True, 1024, 20, 16)], ids=str
)
def test_nvidias_compiler_accepts_the_kernels(shape, architecture):
    nvrtc = pytest.importorskip("cupy", reason="needs the `cuda` extra").cuda.nvrtc
    program = nvrtc.createProgram(shape.source(), "w2v.cu", [], [])
    try:
        nvrtc.compileProgram(program, ["--std=c++17", f"-arch=sm_{architecture}"])
    finally:
        assert nvrtc.getProgramLog(program) == ""
    assert b"train" in nvrtc.getCUBIN(program)
