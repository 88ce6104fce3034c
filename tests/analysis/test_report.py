"""The page, in a real browser."""

import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.analysis.spaces import HOSTILE, lumpy
from tests.corpora import on_a_ring
from w2v import Ensemble, Vectors
from w2v.analysis import evaluate_similarity, write_report

VECTORS = lumpy(120)
# Notes where each label is drawn, until the canvas is next cleared.
SPY = """
const pen = CanvasRenderingContext2D.prototype, { fillText, clearRect } = pen;
pen.clearRect = function (...all) { window.drawn = {}; clearRect.apply(this, all); };
pen.fillText = function (text, x, y) { drawn[text] = [x, y]; fillText.call(this, text, x, y); };
"""


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, tmp_path):
    """Fails on any error, dialog, or request for another file."""
    page, events = browser.new_page(), []
    for event in "console", "pageerror", "dialog", "request":
        page.on(event, lambda happening: events.append(getattr(happening, "url", happening)))
    page.add_init_script(SPY)
    path = tmp_path / "report.html"

    def report(model, *scores, **settings):
        write_report(model, path, *scores, **settings)
        page.goto(path.as_uri())
        expect(page.locator("canvas")).to_have_attribute("width", str(size(page)[0]))
        return page

    yield report
    page.close()
    assert events == [path.as_uri()]


def size(page):
    return page.locator("canvas").evaluate("c => [c.clientWidth, c.clientHeight]")


def drawn(page):
    return {text: np.array(place) for text, place in page.evaluate("window.drawn").items()}


def listed(page):
    return page.locator("#results button").evaluate_all("b => b.map(e => e.firstChild.data)")


def test_searching_centres_a_key_and_lists_its_neighbours(opened):
    page = opened(VECTORS, words=100)
    page.fill("#search", "W7")
    assert listed(page) == ["w7", *(f"w{n}" for n in range(70, 80))]
    page.press("#search", "Enter")
    assert listed(page) == [key for key, _ in VECTORS.most_similar("w7")]
    assert drawn(page)["w7"] == pytest.approx(np.array(size(page)) / 2, abs=10)
    assert f"seen {VECTORS.counts[7]:,} times" in page.inner_text("#status")
    page.fill("#search", "w110")
    assert "No key on the map" in page.inner_text("#status")


def test_the_map_can_be_dragged_zoomed_and_clicked(opened):
    page = opened(VECTORS, words=60)
    frame, start = page.locator("canvas").bounding_box(), drawn(page)["w0"]
    corner = np.array([frame["x"], frame["y"]])
    page.mouse.move(*corner + 100)
    page.mouse.down()
    page.mouse.move(*corner + np.array([120, 110]))
    page.mouse.up()
    assert drawn(page)["w0"] == pytest.approx(start + np.array([20, 10]))
    page.click("#all")
    page.click("#out")
    middle = size(page)[1] / 2
    assert drawn(page)["w0"][1] - middle == pytest.approx((start[1] - middle) / 1.6)

    page.mouse.move(*corner + (place := drawn(page)["w0"]) + np.array([3, 0]))
    before = page.evaluate("JSON.stringify(drawn)")
    page.mouse.wheel(0, -900)
    page.wait_for_function("before => JSON.stringify(drawn) != before", arg=before)
    assert "w0" in drawn(page)  # the wheel zooms about the pointer
    assert len(drawn(page)) < 40
    assert drawn(page)["w0"][1] == pytest.approx(place[1], abs=8)
    page.mouse.click(*corner + drawn(page)["w0"] + np.array([3, 0]))
    assert listed(page) == [key for key, _ in VECTORS.most_similar("w0")]


def test_a_model_shows_its_settings_loss_and_scores(opened, model, tmp_path):
    (path := tmp_path / "pairs.txt").write_text("cat dog 9\ncat red 1\nred blue 8\nx y 2\n")
    score = evaluate_similarity(model.vectors, path)
    page = opened(model, {"<b>pets": score})
    cells = page.locator("#scores td").all_inner_texts()
    assert [*cells[:3], cells[4]] == ["<b>pets", "Spearman", f"{score.spearman:.3f}", "3 of 4"]
    assert "embedding_dimension\n12" in page.inner_text("#settings")
    assert page.locator("#loss img").evaluate("image => image.naturalWidth") > 100


def test_keys_and_the_title_stay_text(opened):
    page = opened(Vectors(HOSTILE, lumpy(len(HOSTILE)).matrix), title=HOSTILE[0] + "$data")
    assert page.title() == page.inner_text("h1") == HOSTILE[0] + "$data"
    page.fill("#search", "$x$")
    page.press("#search", "Enter")
    assert {*listed(page), "$x$"} == {*HOSTILE[:-1], r"bell\x07\udc80"}
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_one_key_is_enough(opened):
    assert list(drawn(opened(Vectors([7], [[1.0]])))) == ["7"]


def test_the_legend_names_typical_keys_in_each_colour(opened):
    page = opened(VECTORS)
    data = json.loads(page.inner_text("#data"))
    items = page.locator("#legend li").evaluate_all(
        "all => all.map(e => [e.getAttribute('style'), e.innerText])"
    )
    assert len(items) == 10
    for style, keys in items:
        for key in keys.split(", "):
            assert style == f"color: {data['colours'][data['classes'][data['keys'].index(key)]]}"


def test_an_ensemble_shows_stability_and_neighbours_their_counts(opened):
    runs = Ensemble(on_a_ring(600), runs=2, embedding_dimension=12, threads=1).train()
    page = opened(runs)
    page.fill("#search", "w7")
    page.press("#search", "Enter")
    assert f"stability {runs.stability('w7'):.0%}" in page.inner_text("#status")
    counts = [f"{near.count}\N{MULTIPLICATION SIGN}" for near in runs.most_similar("w7")]
    assert page.locator("#results small").all_inner_texts() == counts
    mean = runs.stability(runs.idx2word).mean()
    assert page.locator("#stability td").all_inner_texts()[1:] == ["120", f"{mean:.0%}"]
    assert "runs\n2" in page.inner_text("#settings")
