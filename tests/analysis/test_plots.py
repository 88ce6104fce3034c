import itertools
import sys
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.analysis.spaces import HOSTILE, lumpy
from w2v import Vectors
from w2v.analysis import plot_analogies, plot_loss, plot_words
from w2v.analysis.plots import one_warning_for_fonts, rendered

VECTORS = lumpy(200)


def labels(figure):
    return [text for text in figure.axes[0].texts if text.get_text()]


@pytest.mark.parametrize(
    "draw",
    [
        lambda: plot_words(VECTORS, VECTORS.keys[:6]),
        lambda: plot_words(Vectors(VECTORS.keys[:20], np.ones((20, 3))), "w0", neighbours=99),
        lambda: plot_analogies(VECTORS, zip(VECTORS.keys[:15], VECTORS.keys[15:], strict=False)),
    ],
)
def test_labels_are_inside_the_picture_and_cover_neither_each_other_nor_points(draw):
    figure = draw()
    boxes = [label.get_window_extent() for label in labels(figure)]
    points = figure.axes[0].transData.transform(figure.axes[0].collections[0].get_offsets())
    assert len(boxes) == len(points) >= 20
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert not any(box.count_contains(points) for box in boxes)
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_words_are_bold_and_lend_their_colours_to_their_neighbours():
    words = ["w0", VECTORS.most_similar([], "w0", top=1)[0][0]]
    drawn = {label.get_text(): label for label in labels(plot_words(VECTORS, words, neighbours=3))}
    assert [key for key, label in drawn.items() if label.get_weight() == "bold"] == words
    for word in words:
        alike = {
            key for key, label in drawn.items() if label.get_color() == drawn[word].get_color()
        }
        assert alike == {word, *dict(VECTORS.most_similar(word, top=3))}


def test_parallel_offsets_are_parallel_arrows():
    vectors = Vectors("abcd", [[1, 0, -2], [1, 0, 2], [0, 1, -2], [0, 1, 2]])
    figure = plot_analogies(vectors, [("a", "b"), ("c", "d")])
    place = {label.get_text(): np.array(label.xy) for label in labels(figure)}
    arrows = [text for text in figure.axes[0].texts if text.arrow_patch]
    assert_allclose(
        [(a.xyann, a.xy) for a in arrows], [[place[k] for k in p] for p in ("ab", "cd")]
    )
    assert_allclose(place["b"] - place["a"], place["d"] - place["c"], atol=1e-6)


def test_the_loss_curve_is_the_history(model):
    [line] = plot_loss(model).axes[0].lines
    assert line.get_xydata().tolist() == [[n + 1, e.loss] for n, e in enumerate(model.history)]
    with pytest.raises(ValueError, match="no history of training"):
        plot_loss(model.vectors)


def test_keys_stay_text_and_the_same_plot_gives_the_same_bytes():
    vectors = Vectors(HOSTILE, lumpy(len(HOSTILE)).matrix)
    first, second = (rendered(plot_words(vectors, HOSTILE[0], neighbours=99), "svg") for _ in "12")
    assert first == second
    elements = list(ElementTree.fromstring(first).iter())
    assert not any(element.tag.endswith(("script", "img")) for element in elements)
    shown = {key if key.isprintable() else repr(key)[1:-1] for key in HOSTILE}
    assert shown < {element.text for element in elements if element.tag.endswith("text")}


@pytest.mark.parametrize("matrix", [[[1.0]], [[0, 0], [0, 0]], np.arange(30)[:, None]])
def test_spaces_with_no_plane_still_plot(matrix):
    vectors = Vectors(range(len(matrix)), matrix)
    assert len(labels(plot_words(vectors, vectors.keys, neighbours=0))) == len(matrix)


def test_too_many_labels_are_refused():
    with pytest.raises(ValueError, match="room for 400 labels, not 1,800"):
        plot_words(VECTORS, VECTORS.keys)


def test_a_missing_library_is_named_with_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ModuleNotFoundError, match=r'need matplotlib.*pip install "matplotlib'):
        plot_words(VECTORS, "w0")


@pytest.mark.parametrize(("format", "count"), [("png", 1), ("svg", 0)])
def test_missing_characters_make_one_warning_and_others_pass(format, count):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        with one_warning_for_fonts(format):
            warnings.warn("another", stacklevel=1)
            rendered(plot_words(Vectors(["北", "京"], np.eye(2)), "北"), format)
    other, *fonts = (str(each.message) for each in caught)
    assert other == "another"
    assert [message[:16] for message in fonts] == ["the font lacks 2"] * count
