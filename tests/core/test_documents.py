"""PV-DBOW, PV-DM and inference in C, against plain NumPy."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core import reference
from tests.core.rig import in_fixed_point, make_trainer, make_windows, plan
from w2v._core.train import ONE, infer, kernels
from w2v.training.weights import Weights, aligned_zeros

SIZE, TAGS = 12, 4
COUNTS = np.arange(SIZE, 0, -1) ** 2
DOCUMENTS = [[0, 5, 1, 0, 7, 2, 9, 3, 11, 4, 0, 8, 6, 1], [10], [2, 2, 5], [3, 10], [4], [7, 1]]
TAGS_OF = [[0], [1], [2, 0], [3], [3], []]
METHODS = "dbow", "dbow and words", "dm"


def tagged_windows(documents=DOCUMENTS, tags=TAGS_OF, reach=2, **shape):
    windows = make_windows(documents, SIZE, reach=reach, **shape)
    rows = np.array([tag for each in tags for tag in each], np.uint32)
    windows.set_tags(np.cumsum([0, *map(len, tags)]), rows)
    return windows


def random_weights(dimension=6):
    values = np.random.default_rng(0).normal(size=(2 * SIZE + TAGS, dimension)) / dimension**0.25
    return Weights.copy_of(values[:SIZE], values[SIZE:-TAGS], None, values[-TAGS:])


def trainer_for(weights, method, kernel=None, rates=None, **kind):
    kernel = kernel or kernels()[0]
    cbow = {"dm": True, "dm summed": "summed"}.get(method, False)
    trainer = make_trainer(weights, kernel, cbow=cbow, counts=COUNTS, **kind)
    trainer.set_documents(method == "dbow", rates)
    return trainer


def predictions(method, documents=DOCUMENTS, tags_of=TAGS_OF, reach=2):
    """The input rows whose mean predicts a word, and that word."""
    for words, tags in zip(documents, tags_of, strict=True):
        rows = [SIZE + tag for tag in tags]
        for at, centre in enumerate(words):
            context = words[max(0, at - reach) : at] + words[at + 1 : at + 1 + reach]
            if method == "dm":
                yield rows + context, centre
            else:
                yield from (([row], centre) for row in rows + context * (method != "dbow"))


def expected_gradients(inputs, outputs, pairs, summed=False):
    gradients = np.zeros_like(inputs), np.zeros_like(outputs)
    for rows, centre in pairs:
        weights = -5 * COUNTS / COUNTS.sum()
        weights[centre] = 1
        scale = len(rows) if summed else 1  # the rows of a sum share its gradient
        mean = scale * inputs[rows].mean(axis=0, keepdims=True)
        _, for_mean, for_outputs = reference.logistic(mean, outputs, weights)
        np.add.at(gradients[0], rows, for_mean / scale)
        gradients[1][:] += for_outputs
    return gradients


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kernel", [kernels()[0], "blas"])
@pytest.mark.statistical
def test_the_expected_gradient_is_the_word_by_word_one(kernel, method):
    start, weights, step, runs = random_weights(), random_weights(), 1e-4, 1500
    trainer, windows = trainer_for(weights, method, kernel), tagged_windows()
    totals = [np.zeros(each.shape) for each in start.padded]
    for seed in range(runs):
        trainer.train(plan(windows, 0, len(windows), step=step, seed=seed))
        for total, before, after in zip(totals, start.padded, weights.padded, strict=True):
            total += before - after
            after[:] = before
    expected = expected_gradients(*(m.astype(float) for m in start.padded), predictions(method))
    parts = (totals[0][SIZE:], expected[0][SIZE:]), *zip(totals, expected, strict=True)
    for got, wanted in parts:
        assert np.linalg.norm(got / (runs * step) - wanted) < 0.03 * np.linalg.norm(wanted)


def replay(trainer, inputs, outputs, chunk, **kind):
    """The tags' rows follow the words'."""
    tiles = [
        tile._replace(inputs=[row + SIZE * (n < tile.tags) for n, row in enumerate(tile.inputs)])
        for tile in trainer.tiles(chunk)
    ]
    return reference.train_tiles(inputs, outputs, tiles, **kind)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax", "fixed point"])
@pytest.mark.parametrize("kernel", kernels())
def test_each_kernel_trains_the_tiles_as_the_reference_does(kernel, loss, method):
    is_fixed, loss = loss == "fixed point", loss.replace("fixed point", "negative")
    trainer = trainer_for(random_weights(37), method, kernel, loss=loss)
    trainer, one = (in_fixed_point(trainer, 37), ONE) if is_fixed else (trainer, 1)
    chunk = plan(windows := tagged_windows(dynamic=True), 0, len(windows), step=0.02)
    before = [matrix / one for matrix in trainer.matrices]
    expected = [matrix.astype(float) for matrix in before]
    expected_loss = replay(trainer, *expected, chunk, cbow=method == "dm", loss=loss)

    assert trainer.train(chunk)[0] == pytest.approx(expected_loss, rel=2e-3)
    for got, wanted, old in zip(trainer.matrices, expected, before, strict=True):
        assert (
            np.abs(got / one - wanted).max()
            < (0.06 if is_fixed else 0.002) * np.abs(wanted - old).max()
        )
    assert (expected[0][:SIZE] == before[0][:SIZE]).all() == (method == "dbow")


@given(
    tagged=st.lists(
        st.tuples(
            st.lists(st.integers(0, SIZE - 1), min_size=1, max_size=30),
            st.lists(st.integers(0, TAGS - 1), max_size=6),
        ),
        min_size=1,
        max_size=7,
    ),
    method=st.sampled_from(["dbow", "dm"]),
    step=st.sampled_from([0.001, 0.1, 0.9]),
    cut=st.floats(0, 1),
)
def test_each_tag_meets_each_of_its_words_once(tagged, method, step, cut):
    """However the corpus is cut, in a document of one word too."""
    windows = tagged_windows(*zip(*tagged, strict=True))
    trainer, found = trainer_for(Weights(SIZE, 1, documents=TAGS), method), Counter()
    middle = int(cut * len(windows))
    for begin, end in (0, middle), (middle, len(windows)):
        for tile in trainer.tiles(plan(windows, begin, end, step=step)) if begin < end else ():
            has = tile.input_weights if method == "dm" else np.eye(tile.tags)
            assert method == "dm" or len(set(tile.inputs)) == tile.tags
            times = has[: tile.tags] @ (tile.output_weights > 0).T  # (tags, columns)
            found.update((tile.inputs[t], tile.outputs[c]) for t, c in np.argwhere(times))
    assert found == Counter((tag, word) for words, tags in tagged for tag in tags for word in words)


@pytest.mark.parametrize("method", METHODS)
def test_a_row_takes_its_rate_of_each_change(method):
    rates = np.resize(np.float32([0, 1, 0.5]), SIZE + TAGS)
    start, whole, slowed = (random_weights() for _ in range(3))
    chunk = plan(windows := tagged_windows(), 0, len(windows), step=1e-3)
    trainer_for(whole, method).train(chunk)
    trainer_for(slowed, method, rates=rates).train(chunk)
    wanted = rates[:, None] * (whole.padded_inputs - start.padded_inputs)
    change = slowed.padded_inputs - start.padded_inputs
    assert not change[rates == 0].any()
    assert np.abs(change - wanted).max() < 0.03 * np.abs(wanted).max()


@pytest.mark.parametrize("method", [*METHODS, "dm summed"])
@pytest.mark.parametrize("copies", [1, 200], ids=["short", "longer than a chunk"])
def test_inference_is_gradient_descent_on_the_document_s_row_alone(method, copies):
    weights, words, epochs, summed = random_weights(), DOCUMENTS[0] * copies, 2001 // copies, 0.3
    rows, step = aligned_zeros(2, 6), summed / epochs / copies
    windows = make_windows([[], words], SIZE, reach=2)
    schedule = np.array([1, epochs]), np.array([1, 2 * step]), 0, 0
    infer([trainer_for(weights, method)], windows, rows, *schedule)

    inputs, outputs = (matrix.astype(float) for matrix in random_weights().padded)
    inputs[SIZE] = 0
    pairs = list(predictions(method.split()[0], [DOCUMENTS[0] * 3], [[0]]))
    pairs = pairs[14:28] if copies > 1 else list(predictions(method.split()[0], [words], [[0]]))
    for _ in range(100):
        inputs[SIZE] -= (
            summed / 100 * expected_gradients(inputs, outputs, pairs, "summed" in method)[0][SIZE]
        )
    assert np.linalg.norm(rows[1] - inputs[SIZE]) < 0.04 * np.linalg.norm(inputs[SIZE])
    assert not rows[0].any()
    assert all(map(np.array_equal, weights.padded, random_weights().padded))


def test_c_is_never_given_a_tag_with_no_row():
    chunk = plan(tagged_windows(), 0, 5)
    with pytest.raises(ValueError, match="a row for each tag"):
        trainer_for(Weights(SIZE, 1, documents=TAGS - 1), "dbow").train(chunk)
