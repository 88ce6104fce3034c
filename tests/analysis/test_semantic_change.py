"""`changes` finds what was planted, and nothing in what only looks like a change."""

import math

import numpy as np
import pandas as pd
import pytest

from tests.analysis.spaces import HOSTILE
from tests.corpora import decode, on_a_ring
from w2v.analysis import changes, plot_changes
from w2v.analysis.permutation import significance
from w2v.analysis.plots import rendered

QUICK = {"embedding_dimension": 24, "epochs": 5, "threads": 1, "false_discovery_rate": 0.01}
EARLY, LATE = on_a_ring(1000, seed=1), on_a_ring(1000, seed=2)


def swapped(text, *words):
    swaps = dict(zip(words, reversed(words), strict=True))
    return [[swaps.get(word, word) for word in line] for line in text]


def between(early, late, **settings):
    return changes({"early": early, "late": late}, **QUICK | settings)


def is_near(word, place):
    return abs(int(word[1:]) - place) < 12


@pytest.fixture(scope="module")
def found():
    return between(EARLY, swapped(LATE, "w20", "w80"))


def test_swapped_words_are_found_and_not_those_around_them(found):
    assert set(found.keys) == {each.key for each in found} == {"w20", "w80"}
    assert ("w20" in found, found[0] in found, "w21" in found, "?" in found) == (
        True,
        True,
        False,
        False,
    )
    assert repr(found).startswith("<ChangedWords: 2 of 120 words changed over 2 periods")
    assert (found.of("w21").changed, found.of("w20").changed) == (False, True)


def test_a_change_shows_its_counts_neighbours_and_examples(found):
    change = found.of("w20")
    counts = (
        sum(line.count(word) for line in text) for word, text in (("w20", EARLY), ("w80", LATE))
    )
    assert list(change.counts.values()) == list(counts)
    assert change.between == (("early",), ("late",))
    assert change.distance > change.by_chance["late"] > change.noise > 0
    for period, place in ("early", 20), ("late", 80):
        assert all(is_near(word, place) for word in change.neighbours[period][:5])
        assert len(change.examples[period]) == 3
        for words in map(str.split, change.examples[period]):
            assert "w20" in words
            assert all(is_near(word, place) for word in words if word != "w20")


def test_the_same_seed_gives_the_same_result_on_any_threads(found):
    assert between(EARLY, swapped(LATE, "w20", "w80"), threads=2)[:] == found[:]


def thinned(text, words, random):
    return [[word for word in line if word not in words or random.random() < 0.15] for line in text]


def in_a_style(text, random):
    """With words of its own in every line, which also make lines by themselves."""
    style = [f"thee{n}" for n in range(30)]
    mixed = [random.permutation([*line, *random.choice(style, 3)]).tolist() for line in text]
    return mixed + random.choice(style, (300, 10)).tolist()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text, _: text,
        lambda text, _: text[:250],
        lambda text, random: thinned(text, {"w5", "w50", "w90"}, random),
        lambda text, _: [*text, ["w20", "w80", "w81"] * 300],
        in_a_style,
    ],
    ids=["nothing", "less text", "rarer", "one document", "a style"],
)
def test_what_is_no_change_of_use_is_not_reported(spoil):
    formula = [["yours", "truly"]] * 100  # whose contexts never vary
    late = spoil(LATE, np.random.default_rng(0))
    assert between(formula + EARLY, formula + late).keys == ()


def test_a_word_has_not_changed_because_one_beside_it_has():
    early, late = (
        [line if n % 25 else [*line[:2], word, "x"] for n, line in enumerate(text)]
        for text, word in ((EARLY, "w30"), (LATE, "w90"))
    )
    assert "x" not in between(early, late)


@pytest.fixture
def books(tmp_path):
    """Two folders of 12, in each of which some words have a sense of that book's own."""
    random = np.random.default_rng(0)
    for number in range(24):
        text = on_a_ring(200, seed=number)
        text = swapped(
            text, *(f"w{n}" for n in random.choice(range(0, 120, 10), 12, replace=False))
        )
        own = [f"name{number}x{n % 30}" for n in range(len(text))]
        (folder := tmp_path / str(number // 12)).mkdir(exist_ok=True)
        lines = (" ".join([*line, name]) for line, name in zip(text, own, strict=True))
        (folder / f"{number}.txt").write_text("\n".join(lines))
    return tmp_path / "0", tmp_path / "1"


@pytest.mark.parametrize(("count", "per_file"), [(12, False), (12, True), (6, True)])
def test_books_are_shuffled_whole(books, count, per_file):
    found = between(*(sorted(each.iterdir())[:count] for each in books), per_file=per_file)
    assert (found.passages, found.keys) == (2 * count, ())


def test_too_few_whole_files_are_refused_but_one_long_line_is_cut_up(books):
    with pytest.raises(ValueError, match="whole files are shuffled, and 2 are too few"):
        between(*([next(each.iterdir())] for each in books), per_file=True)
    early, late = ([word for line in text for word in line] for text in (EARLY, LATE))
    assert set(between([early], swapped([late], "w20", "w80")).keys) == {"w20", "w80"}


def test_lines_of_one_article_are_not_taken_for_independent_evidence():
    def articles(seed):  # each has its own sense of one word, in all of its lines
        random, lines = np.random.default_rng(seed), []
        for start in random.integers(120, size=60).tolist():
            places = (start + random.integers(12, size=(20, 10))) % 120
            lines += [[f"any{start % 3}", *(f"w{n}" for n in row)] for row in places.tolist()]
        return lines

    assert between(articles(1), articles(2)).keys == ()


def test_chosen_words_are_the_only_ones_tested():
    late = [*swapped(LATE, "w20", "w80"), *[["new", "w1"]] * 30]
    found = between(EARLY, late, words=["w20", "w50", "new"])
    assert (found.tested, found.keys) == (("w20", "w50"), ("w20",))
    with pytest.raises(ValueError, match=r"'new' was not tested.*\{'early': 0, 'late': 30\}"):
        found.of("new")
    with pytest.raises(KeyError, match="absent"):
        between(EARLY, late, words="absent")


def test_a_table_shows_when_a_word_changed_and_one_that_changed_for_a_while():
    rows = []
    for year in range(2000, 2005):
        text = on_a_ring(500, seed=year)
        text = swapped(text, "w20", "w80") if year >= 2003 else text
        text = swapped(text, "w40", "w100") if year == 2001 else text
        rows += [(year, " ".join(w for w in line if (w, year) != ("w20", 2000))) for line in text]
    table = pd.DataFrame(rows, columns=["year", "text"]).sample(frac=1, random_state=0)
    found = changes(table, column="text", time="year", periods="year", **QUICK)
    assert set(found.keys) == {"w20", "w80", "w40", "w100"}
    assert found.of("w80").between == (("2000", "2001", "2002"), ("2003", "2004"))
    assert found.of("w40").between[0] == ("2001",)
    change = found.of("w20")
    assert (change.neighbours["2000"], change.examples["2000"]) == ([], [])
    assert math.isnan(change.distances["2000"])
    assert change.distances["2002"] < 0.2 < 0.5 < change.distances["2003"]

    [axes] = plot_changes([change]).axes
    assert (
        axes.lines[0].get_xydata().tolist()
        == list(map(list, enumerate(change.distances.values())))[1:]
    )
    assert [label.get_text() for label in axes.get_xticklabels()] == list(found.periods)


def test_users_text_stays_text():
    renamed = {"w20": "$x$<b>"}
    early, late = (
        [[renamed.get(w, w) for w in line] for line in t]
        for t in (EARLY, swapped(LATE, "w20", "w80"))
    )
    found = changes({HOSTILE[0]: early, r"$\nonsense$": late}, **QUICK)
    assert "<b>$" not in found._repr_html_().replace("&lt;b&gt;", "")
    assert "$x$&lt;b&gt;" in found._repr_html_()
    assert b">$x$&lt;b&gt;<" in rendered(plot_changes(found), "svg")


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ({1: EARLY}, {}, "from 2 to 100 periods, not 1"),
        ([EARLY, LATE], {}, "give a text for each period"),
        ({1: EARLY, 2: LATE}, {"time": "date"}, "is for one table"),
        (EARLY, {"time": "date"}, "the texts are in no table"),
        ({1: EARLY, 2: LATE}, {"false_discovery_rate": 5}, "from 0.001 to 0.5"),
        ({1: EARLY, 2: LATE}, {"subwords": (3, 6)}, "does not apply"),
        ({1: EARLY, 2: LATE[:1]}, {}, "no word is common enough"),
    ],
)
def test_what_cannot_be_tested_is_refused(texts, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        changes(texts, **QUICK | settings)


def test_p_values_are_uniform_by_chance_and_finer_than_one_words_shuffles():
    random = np.random.default_rng(0)
    ratios = random.chisquare(random.integers(5, 50, (3000, 1)), (3000, 101))
    ratios[random.random(ratios.shape) < 0.05 * (np.arange(101) > 0)] = np.nan
    ratios[0, 0] = 1000
    planted, *others = significance(ratios)
    assert planted < 1e-5
    for level in 0.01, 0.1, 0.5:
        assert 0.5 * level < np.mean(np.array(others) <= level) < 1.2 * level


@pytest.mark.statistical
def test_real_halves_differ_only_in_what_is_planted(million_words):
    lines, random = decode(million_words), np.random.default_rng(1)
    is_late = random.random(len(lines)) < 0.5
    early, late = ([lines[n] for n in np.flatnonzero(side)] for side in (~is_late, is_late))
    words = "river", "church", "army", "music", "island", "energy", "film", "court"
    assert set(changes({1: early, 2: swapped(late, *words)}).keys) == set(words)
