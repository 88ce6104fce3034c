import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import orthogonal_procrustes

from tests.analysis.spaces import lumpy, turned, units
from w2v import Vectors
from w2v.analysis import Alignment, align, drift, evaluate_translation
from w2v.analysis.procrustes import best_matches

SOURCE = lumpy(400, 16)
TARGET = turned(SOURCE, "to_", noise=0.15)
PAIRS = list(zip(SOURCE, TARGET, strict=True))


def centred(vectors):
    return vectors.matrix - vectors.matrix.mean(axis=0, dtype=np.float64)


def plain_csls(x, y):
    cosines = units(x) @ units(y).T
    of_x, of_y = (np.sort(each)[:, -10:].mean(axis=1) for each in (cosines, cosines.T))
    return 2 * cosines - of_x[:, None] - of_y


def precision(alignment, pairs=PAIRS[200:]):
    return evaluate_translation(alignment, pairs).precision


@given(st.integers(2, 20), st.integers(30, 200), st.integers(0, 99))
def test_procrustes_agrees_with_scipy(dimension, size, seed):
    target = turned(source := lumpy(200, dimension, seed), noise=0.5, seed=seed)
    x, y = centred(source), centred(target)
    rotation, _ = orthogonal_procrustes(units(x[:size]), units(y[:size]))
    alignment = align(source, target, [(key, key) for key in source.keys[:size]], reweight=False)
    assert_allclose(alignment.source.matrix, x @ rotation, atol=1e-3)
    assert_allclose(alignment.target.matrix, y, atol=1e-5)


def test_reweighting_is_exact_for_a_rotation():
    alignment = align(SOURCE, turned(SOURCE, "to_"), PAIRS[:16])
    assert_allclose(alignment.source.matrix, alignment.target.matrix, atol=1e-3)


def test_reweighting_shrinks_the_directions_that_disagree():
    scrambled = SOURCE.matrix.copy()
    scrambled[:, :5] = np.random.default_rng(0).permutation(scrambled[:, :5])
    target = turned(Vectors(SOURCE.keys, scrambled), "to_")
    plain, reweighted = (align(SOURCE, target, PAIRS[:200], reweight=r) for r in (False, True))
    assert precision(plain) < 0.5
    assert precision(reweighted) > 0.8


def test_csls_is_its_formula():
    alignment = align(SOURCE, turned(SOURCE, "to_", noise=1), PAIRS[:200])
    x, y = alignment.source.matrix, alignment.target.matrix
    expected = plain_csls(x, y)
    assert best_matches(units(x), units(y)).tolist() == expected.argmax(axis=1).tolist()
    for row in range(0, 400, 20):
        keys, scores = zip(*alignment.translate(f"w{row}", 3), strict=True)
        assert keys == tuple(f"to_w{n}" for n in np.argsort(-expected[row])[:3])
        assert_allclose(scores, np.sort(expected[row])[:-4:-1], atol=1e-5)
        [(_, cosine)] = alignment.translate(f"w{row}", method="cosine")
        assert cosine == pytest.approx((units(y) @ units(x[row])).max(), abs=1e-5)


def test_a_dictionary_may_be_a_file_a_mapping_or_pairs_in_any_case(tmp_path):
    (path := tmp_path / "d.txt").write_text("".join(f"{a.upper()} {b}\n" for a, b in PAIRS[:99]))
    listed = {a: [b, "unknown"] for a, b in PAIRS[:99]}
    for pairs in (
        path,
        str(path),
        dict(PAIRS[:99]),
        listed,
        iter(PAIRS[:99] * 2),
        np.array(PAIRS[:99]),
    ):
        alignment = align(SOURCE, TARGET, pairs)
        assert (alignment.method, alignment.pairs_used) == ("dictionary", 99)
        assert alignment.translate("w300")[0][0] == "to_w300"


def test_identical_spellings_serve_with_no_dictionary():
    target = turned(SOURCE, noise=0.15)
    for shared, method in (200, "spellings"), (20, "self-learning"):
        mixed = Vectors([*target.keys[:shared], *TARGET.keys[shared:]], target.matrix)
        alignment = align(SOURCE, mixed)
        assert alignment.method == method
        assert precision(alignment) > 0.95


def test_a_few_spellings_are_the_last_resort():
    other = Vectors([*SOURCE.keys[:20], *TARGET.keys[20:]], lumpy(400, 16, seed=5).matrix)
    assert align(SOURCE, other).method == "spellings"


@pytest.mark.parametrize("call", [align, drift])
def test_keys_that_mean_different_things_are_refused(call):
    shuffled = Vectors(SOURCE.keys, np.random.default_rng(0).permutation(SOURCE.matrix))
    with pytest.raises(ValueError, match="no map fits these 400 pairs of keys better than chance"):
        call(SOURCE, shuffled)


def test_a_zero_vector_stays_one():
    padded = Vectors(["<pad>", *SOURCE], np.vstack([np.zeros(16), SOURCE.matrix]))
    assert not align(padded, TARGET, PAIRS).source["<pad>"].any()


def test_self_learning_needs_neither_names_nor_order():
    order = np.random.default_rng(0).permutation(400)
    misleading = Vectors(SOURCE.keys, TARGET.matrix[order])
    alignment = align(SOURCE, misleading, spellings=False)
    assert alignment.method == "self-learning"
    assert precision(alignment, [(f"w{a}", f"w{b}") for b, a in enumerate(order)]) > 0.95
    assert precision(align(SOURCE, TARGET)) > 0.95


@pytest.mark.parametrize(("size", "dimension"), [(500, 4), (300, 10), (169, 32)])
def test_self_learning_says_when_it_has_failed(size, dimension):
    first, second = np.random.default_rng(0).normal(size=(2, size, dimension))
    with pytest.raises(ValueError, match="self-learning has failed"):
        align(Vectors(range(size), first), Vectors(range(size), second), spellings=False)


def test_precision_counts_source_words_and_accepts_any_translation():
    source = Vectors(["a", "b", "c"], [[1, 0], [0, 1], [-1, 0]])
    target = Vectors(["x", "y", "z"], [[1, 0.1], [0.2, 1], [-1, 0]])
    pairs = [("a", "z"), ("a", "x"), ("b", "x"), ("c", "?"), ("?", "x")]
    scores = [
        evaluate_translation(Alignment(source, target), pairs, top, method="cosine")
        for top in (1, 2)
    ]
    assert [(s.precision, s.covered, s.total) for s in scores] == [(0.5, 2, 4), (1, 2, 4)]
    assert np.isnan(evaluate_translation(Alignment(source, target), [("?", "?")]).precision)


def test_unaligned_spaces_are_told_from_aligned_ones():
    alignment = align(SOURCE, TARGET, PAIRS)
    assert alignment.looks_aligned()
    assert Alignment(alignment.source, TARGET).looks_aligned()
    assert not Alignment(SOURCE, TARGET).looks_aligned()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: align(SOURCE, lumpy(50, 8)), "have 16 dimensions and the second 8.*`pca`"),
        (lambda: drift(lumpy(50, 8), SOURCE), "have 8 dimensions and the second 16"),
        (
            lambda: align(SOURCE, TARGET, [*PAIRS[:5], ("w7", "?")]),
            "5 of .* 6 pairs .* at least 16",
        ),
        (lambda: align(SOURCE, TARGET, [("w0", key) for key in TARGET]), "with 1 different words"),
        (lambda: align(SOURCE, TARGET, []), "0 of the dictionary's 0 pairs"),
        (lambda: align(TARGET, SOURCE, PAIRS), "400 would be with its columns swapped"),
        (lambda: align(SOURCE, TARGET.subset(TARGET.keys[:9])), "over 16 words a side.* 400 and 9"),
        (lambda: drift(SOURCE, TARGET), "share 0 of their 400 and 400 keys"),
    ],
)
def test_what_cannot_be_aligned_is_refused_with_the_numbers(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_dictionary_that_fits_better_backwards_is_refused():
    with pytest.raises(ValueError, match="wrong way round"):
        align(SOURCE, TARGET, PAIRS[:20] + [pair[::-1] for pair in PAIRS])


def test_drift_finds_swapped_words_among_rare_ones_that_move_by_chance():
    before, random = lumpy(4000, 24), np.random.default_rng(0)
    matrix = before.matrix + np.linspace(0.2, 3, 4000)[:, None] * random.normal(size=(4000, 24))
    swapped = [300, 500, 700, 900]
    matrix[swapped] = matrix[swapped] * -0.2 + matrix[[3000, 3001, 3002, 3003]] * 0.3
    after = turned(Vectors(before.keys, matrix, before.counts))
    after = after.subset(random.permutation(after.keys))  # counts say what is common, not rows
    found = drift(before, after, top=4)
    assert {each.key for each in found} == {f"w{row}" for row in swapped}

    raw = drift(before, after, top=None, control=False)
    assert len(raw) == 4000
    assert [each.score for each in raw] == sorted((each.distance for each in raw), reverse=True)
    assert np.median([int(each.key[1:]) for each in raw[:40]]) > 2000
    assert len(drift(before, after, top=None, restrict=50)) == 50


def test_nothing_drifts_between_a_space_and_itself():
    assert max(each.score for each in drift(SOURCE, turned(SOURCE))) < 0.01


def test_chosen_words_keep_the_scores_that_they_have_among_all():
    after = turned(SOURCE, noise=0.3)
    expected = [each for each in drift(SOURCE, after, top=None) if each.key in ("w3", "w399")]
    assert drift(SOURCE, after, words=["w399", "w3", "w3"], top=1) == expected
    with pytest.raises(ValueError, match="'w399' has no vector in the second"):
        drift(SOURCE, after.subset(after.keys[:-1]), words="w399")
