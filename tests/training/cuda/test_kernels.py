"""One worker makes the NumPy reference's steps, to within the rounding of their factors."""

import numpy as np
import pytest

import w2v
from tests.training.cuda import reference
from w2v._support.arrays import blocks
from w2v.models.model import state_of
from w2v.training.cuda.kernels import KernelShape
from w2v.training.cuda.workers import CudaWorkers
from w2v.training.epochs import Chunk, Schedule, Totals

PLAIN = {"backend": "cuda", "min_count": 1, "subsampling": None, "embedding_dimension": 20}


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
    return totals, workers.shape


def check_against_reference(model, bounds=None, step=0.05, tolerance=2e-3):
    state = state_of(model)
    schedule = schedule_of(job := state.job(), step)
    chunks, before = [], 0
    for begin, end in bounds or [(0, len(schedule.source))]:
        chunks.append(Chunk(begin, end, before))
        before += end - begin
    actual = state.weights.inputs, state.weights.outputs
    starts, expected = ([matrix.astype(np.float64) for matrix in actual] for _ in range(2))

    totals, shape = train(job, schedule, chunks)
    worker = reference.Worker(job, shape, *expected)
    for batch in blocks(len(chunks), shape.chunks_in_batch):
        worker.train(schedule, chunks[batch])
    assert totals.words_read == before
    survivors = sum(schedule.plan(chunk).survivors for chunk in chunks)  # on the CPU
    assert totals.words_trained == worker.words_trained == survivors
    assert totals.predictions == pytest.approx(worker.predictions, rel=tolerance)
    assert totals.loss == pytest.approx(worker.loss, rel=tolerance)
    for got, wanted, start in zip(actual, expected, starts, strict=True):
        assert np.linalg.norm(got - wanted) < tolerance * np.linalg.norm(wanted - start)
    assert not any(padded[:, actual[0].shape[1] :].any() for padded in state.weights.padded)


KINDS = pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
on_one_worker = pytest.mark.usefixtures("card_or_emulator", "one_worker")


@on_one_worker
@KINDS
@pytest.mark.parametrize("dimension", [1, 20, 129])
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
@pytest.mark.parametrize("negatives", [1, 8, 30])
def test_any_number_of_negatives(kind, negatives):
    check_against_reference(random_model(kind, [20], 40, negative_rate=negatives))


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
    check_against_reference(random_model(kind, [2, 40, 1, 3], 100, **settings))


@on_one_worker
@KINDS
def test_words_that_repeat(kind):
    check_against_reference(random_model(kind, [15], 3))


@on_one_worker
@pytest.mark.parametrize("most_words", [1, 1 << 22])
def test_subsampled_windows_reach_past_their_chunks(most_words, monkeypatch):
    monkeypatch.setattr("w2v.training.cuda.pacing._MOST_WORDS", most_words)
    model = random_model(w2v.SkipGram, [700, 1, 2, 40, 9, 300], 20, subsampling=1e-4)
    check_against_reference(model, [(690, 745), (3, 600), (752, 753), (0, 3), (1040, 1052)])


@KINDS
@pytest.mark.usefixtures("card_or_emulator")
def test_many_workers_train_each_window_once(kind, monkeypatch):
    monkeypatch.setattr("w2v.training.staleness._FEWEST_TILES", 1)
    model = random_model(kind, [9] * 11, 50, stepsize=1e-4, epochs=1)
    schedule = schedule_of(job := state_of(model).job(), 1e-4)
    totals, shape = train(job, schedule, [Chunk(50, 99, 0), Chunk(0, 50, 49)])
    windows = reference.windows_of(job, schedule.seed)[1]

    assert shape.workers > 1
    assert totals.words_trained == len(windows) == 99
    pairs = sum(1 if job.cbow else sum(window.pairs.values()) for window in windows)
    assert totals.predictions == pytest.approx(pairs, rel=1e-3)


@pytest.mark.parametrize("architecture", [75, 90, 120])
@pytest.mark.parametrize("shape", [KernelShape(False, 100), KernelShape(True, 300)], ids=str)
def test_nvidias_compiler_accepts_the_kernels(shape, architecture):
    nvrtc = pytest.importorskip("cupy", reason="needs the `cuda` extra").cuda.nvrtc
    program = nvrtc.createProgram(shape.source(), "w2v.cu", [], [])
    try:
        nvrtc.compileProgram(program, ["--std=c++17", f"-arch=sm_{architecture}"])
    finally:
        assert nvrtc.getProgramLog(program) == ""
    assert b"train" in nvrtc.getCUBIN(program)
