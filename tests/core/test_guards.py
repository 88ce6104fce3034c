"""The wrappers refuse arrays that would make C read out of bounds."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.core.rig import in_fixed_point, make_trainer, make_windows, plan
from w2v._core import text
from w2v._core.merge import DUE, merge_rows
from w2v._core.train import PART, Trainer, Windows, to_fixed
from w2v.training.weights import Weights, aligned_zeros


@pytest.mark.parametrize(
    ("ids", "offsets"),
    [([0, 3], [0, 2]), ([0, 1], [0, 3]), ([0, 1], [1, 2]), ([0, 1], [0, 5, 2]), ([], [0, 0])],
)
def test_wrong_ids_or_offsets(ids, offsets):
    arrays = np.array(ids, np.uint32), np.array(offsets), np.zeros(3, np.uint32)
    with pytest.raises(ValueError, match="the C core needs"):
        Windows(*arrays, reach=1, dynamic=False)


@pytest.mark.parametrize(("begin", "end"), [(-1, 2), (0, 4), (2, 2)])
def test_a_chunk_outside_the_corpus(begin, end):
    with pytest.raises(ValueError, match="within the corpus"):
        plan(make_windows([[0, 1, 2]], 3, reach=1), begin, end)


def test_a_plan_over_another_vocabulary():
    chunk = plan(make_windows([[0, 8]], 9, reach=1), 0, 2)
    with pytest.raises(ValueError, match="its own vocabulary"):
        make_trainer(Weights(3, 4), "portable").train(chunk)


@pytest.mark.parametrize(
    ("starts", "turns"), [([0, 1], [0]), ([0, 1, 3], [0, 1]), ([0, 1, 2], [0, 4]), ([0, 2, 1], [0])]
)
def test_paths_that_leave_the_tree(starts, turns):
    rows, paths = Weights(2, 4).padded_inputs, (np.array(starts), np.array(turns, np.uint32))
    kind = {"cbow": False, "loss": "hierarchical", "negatives": 0, "kernel": "portable"}
    with pytest.raises(ValueError, match="a path through"):
        Trainer(rows, rows, dimension=4, paths=paths, **kind)


def test_rows_that_are_not_aligned():
    shifted = Weights(4, 16).padded_inputs.reshape(-1)[1:49].reshape(3, 16)
    weights = SimpleNamespace(inputs=shifted, padded_inputs=shifted, padded_outputs=shifted)
    with pytest.raises(ValueError, match="aligned"):
        make_trainer(weights, "portable")


def test_phrases_in_a_stream_with_no_marks_at_its_end():
    stream, roles = text.Stream(np.zeros(9, np.uint32)), np.array([text.MEMBER], np.uint8)
    with pytest.raises(ValueError, match="marks at the stream's end"):
        stream.count_candidates(9, roles, text.Lexicon())


@pytest.mark.parametrize("lengths", [[1], [3], [5, -3]])
def test_tokens_that_are_not_all_of_their_bytes(lengths):
    with pytest.raises(ValueError, match="lengths that add up"):
        text.Tokens.of_bytes(b"ab", lengths)


@pytest.mark.parametrize(
    ("starts", "rows"),
    [([0, 1, 2], [0, 4]), ([0, 0, 2], [0, 1]), ([0, 1, 3], [0, 1]), ([0, 2], [0, 1])],
)
def test_parts_that_do_not_fit(starts, rows):
    trainer = make_trainer(Weights(2, 4, ngrams=2), "portable")
    with pytest.raises(ValueError, match="parts for each word"):
        trainer.set_parts(np.array(starts), np.array([(row, row, 1, 1) for row in rows], PART), 1)


@pytest.mark.parametrize(
    ("inputs", "outputs", "need"),
    [
        (aligned_zeros(2, 4), aligned_zeros(2, 4), "as many rows"),
        (aligned_zeros(3, 4), aligned_zeros(3, 4, np.int16), "rows of one kind"),
        (aligned_zeros(3, 4), aligned_zeros(3, 40), "rows of one kind"),
        (aligned_zeros(3, 4, np.int32), aligned_zeros(3, 4, np.int32), "floats or of fixed point"),
    ],
)
def test_other_matrices_that_do_not_fit(inputs, outputs, need):
    with pytest.raises(ValueError, match=need):
        make_trainer(Weights(3, 4), "portable").on(inputs, outputs)


@pytest.mark.parametrize(("kernel", "loss"), [("blas", "negative"), ("portable", "softmax")])
def test_fixed_point_where_there_are_only_floats(kernel, loss):
    with pytest.raises(ValueError, match="floats for BLAS"):
        in_fixed_point(make_trainer(Weights(3, 4), kernel, loss=loss), 4)


def test_fixed_point_rows_of_another_shape():
    with pytest.raises(ValueError, match="matrices of one shape"):
        to_fixed(aligned_zeros(3, 40), aligned_zeros(3, 4, np.int16), np.ones(3, np.float32))


def test_merging_a_row_outside_the_matrix():
    copies = np.zeros((2, 3, 16), np.float32)
    with pytest.raises(ValueError, match="within the matrix"):
        merge_rows(copies[0].copy(), copies, None, np.array([(3, 1, 1)], DUE), copies[0, 0])


@pytest.mark.parametrize(
    ("offsets", "counts", "stop"),
    [
        ([0, 4], [2, 1], 2),
        ([-1, 3], [2, 1], 2),
        ([0, 3, 0, 3], [2, 1], 2),
        ([0, 3], [3], 1),
        ([0, 3], [1, 2], 2),
        ([0, 3], [2, 2], 2),
        ([0, 3], [3, -1], 2),
        ([0, 3], [2, 1], 3),
    ],
)
def test_pairs_of_a_corpus_that_does_not_add_up(offsets, counts, stop):
    arrays = np.array([0, 1, 0], np.uint32), np.array(offsets), np.array(counts)
    with pytest.raises(ValueError, match="the C core needs"):
        text.PairCounter(*arrays, 1).rows(0, stop, 4)
