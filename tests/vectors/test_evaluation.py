"""Scores against gensim's, and benchmark files as people really have them."""

import math

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from w2v import Vectors
from w2v.analysis import evaluate_analogies, evaluate_similarity
from w2v.formats.benchmarks import holds_analogies, read_analogies, read_pairs

PAIRS = [("cat", "dog", 9.5), ("cat", "car", 2.0), ("dog", "sun", 0.25)]
PAIRS_TEXT = "cat\tdog\t9.5\ncat\tcar\t2\ndog\tsun\t0.25\n"
QUESTIONS = {"family": [("man", "king", "woman", "queen")], "plural": [("a", "as", "b", "bs")]}
QUESTIONS_TEXT = ": family\nman king woman queen\n: plural\na as b bs\n"


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "benchmark").write_bytes(text.encode())
        return tmp_path / "benchmark"

    return write


def with_gensims(keys, matrix):
    theirs = KeyedVectors(matrix.shape[1])
    theirs.add_vectors(keys, matrix)
    return Vectors(keys, matrix), theirs


def test_similarity_agrees_with_gensim():
    path = datapath("wordsim353.tsv")
    keys = sorted({word for pair in read_pairs(path) for word in pair[:2]})[20:]
    ours, theirs = with_gensims(keys, np.random.default_rng(0).normal(size=(len(keys), 9)))
    _, spearman, unknown_percent = theirs.evaluate_word_pairs(path)
    score = evaluate_similarity(ours, path)
    assert score.spearman == pytest.approx(spearman.statistic, abs=1e-4)
    assert (score.covered, score.total) == (round(3.53 * (100 - unknown_percent)), 353)


def test_analogies_agree_with_gensim():
    path = datapath("questions-words.txt")
    random = np.random.default_rng(0)
    made = {}  # the two words of a pair differ by their section's offset, and by noise
    for questions in read_analogies(path).values():
        offset = random.normal(size=12)
        for a, b, _, _ in questions:
            made.setdefault(a, random.normal(size=12))
            made.setdefault(b, made[a] + offset + 0.4 * random.normal(size=12))
    keys = random.permutation(list(made)).tolist()
    ours, theirs = with_gensims(keys, np.array([made[key] for key in keys]))

    accuracy, sections = theirs.evaluate_word_analogies(path, restrict_vocab=600)
    score = evaluate_analogies(ours, path, restrict=600)
    assert 0.2 < score.accuracy == pytest.approx(accuracy)
    assert score.total == 19_544
    assert {name: (s.correct, s.covered) for name, s in score.sections.items()} == {
        s["section"]: (len(s["correct"]), len(s["correct"]) + len(s["incorrect"]))
        for s in sections[:-1]
    }


def test_no_coverage_gives_nan_and_not_a_score(write):
    vectors = Vectors("xy", np.eye(2))
    pairs = evaluate_similarity(vectors, write(PAIRS_TEXT))
    answers = evaluate_analogies(vectors, write(QUESTIONS_TEXT))
    assert math.isnan(pairs.spearman)
    assert math.isnan(answers.accuracy)
    assert (pairs.covered, pairs.total, answers.covered, answers.total) == (0, 3, 0, 2)


@given(
    separator=st.sampled_from(["\t", " ", "  ", ",", ", ", ";"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    mark=st.sampled_from(["", "\N{BYTE ORDER MARK}"]),
    above=st.sampled_from(
        [
            "",
            "# A comment\n",
            "Pairs\n",
            "My benchmark\n\nWord 1\tWord 2\tHuman (mean)\n",
            "a\tb\tScore\n",
        ]
    ),
)
def test_pairs_as_people_save_them(tmp_path_factory, separator, line_end, mark, above):
    text = mark + (above + PAIRS_TEXT).replace("\t", separator).replace("\n", line_end)
    (path := tmp_path_factory.getbasetemp() / "pairs").write_bytes(text.encode())
    assert read_pairs(path) == PAIRS
    assert not holds_analogies(path)


def test_decimal_commas_quotes_and_empty_cells(write):
    assert read_pairs(write('cat;dog;9,5;\n;;;\n"cat";"car";2;\ndog;sun;,25;\n')) == PAIRS


def test_named_columns_may_stand_among_others(write):
    rows = "".join(f"{n},{a},{b},{score},fine\n" for n, (a, b, score) in enumerate(PAIRS))
    assert read_pairs(write(",word1,word2,rating,remark\n" + rows)) == PAIRS


def test_a_column_of_remarks_does_not_make_analogies(write):
    assert not holds_analogies(write("word1,word2,score,remark\ncat,dog,9,fine\n"))


def test_keys_that_are_spelled_like_headings(write):
    assert read_pairs(write("w1 w2 3\n")) == [("w1", "w2", 3)]


@pytest.mark.parametrize("score", ["", "n/a", "NaN", "#DIV/0!"])
def test_a_spoilt_first_row_does_not_pass_for_a_heading_in_silence(write, score):
    with pytest.warns(UserWarning, match="line 1: .*taken for a heading"):
        assert read_pairs(write(f"sun\tmoon\t{score}\n{PAIRS_TEXT}")) == PAIRS
    with pytest.raises(ValueError, match="line 2"):
        read_pairs(write(f"word1\tword2\tscore\nsun\tmoon\t{score}\n{PAIRS_TEXT}"))


def test_several_numeric_columns_need_a_heading_or_a_choice(write):
    rows = "".join(f"{a}\t{b}\t7\t{score}\n" for a, b, score in PAIRS)
    with pytest.raises(ValueError, match="columns 3, 4 all hold numbers"):
        read_pairs(write(rows))
    assert read_pairs(write(rows), score_column=4) == PAIRS
    assert read_pairs(write("a\tb\trank\tScore\n" + rows)) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        QUESTIONS_TEXT,
        "\N{BYTE ORDER MARK}" + QUESTIONS_TEXT.replace("\n", "\r\n\r\n"),
        "My questions\n" + QUESTIONS_TEXT,
        ": family,,,\nman,king,woman,queen\n: plural,,,\na,as,b,bs\n",
    ],
)
def test_analogies_as_people_save_them(write, text):
    assert read_analogies(write(text)) == QUESTIONS
    assert holds_analogies(write(text))


def test_questions_above_the_first_section_are_not_lost_in_silence(write):
    assert len(read_analogies(write("a b c d\ne f g h\n" + QUESTIONS_TEXT))["all"]) == 2
    with pytest.warns(UserWarning, match="line 1: .*taken for a heading"):
        assert read_analogies(write("Some questions of mine\n" + QUESTIONS_TEXT)) == QUESTIONS


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_pairs, PAIRS_TEXT + "cat\tsun\n", "line 4"),
        (read_pairs, PAIRS_TEXT + "cat\tsun\tnan\n", "line 4"),
        (read_pairs, QUESTIONS_TEXT, "no line of two words and then a score"),
        (read_analogies, QUESTIONS_TEXT + "a b c\n", "line 5"),
        (read_analogies, "", "no line of four words"),
    ],
)
def test_a_bad_line_is_never_skipped(write, reader, text, message):
    with pytest.raises(ValueError, match=message):
        reader(write(text))


def test_real_benchmarks_are_read_whole(real_data):
    sizes = {"wordsim353-original.csv": 353, "men.txt": 3000, "simlex999-original.tsv": 999}
    for name, size in sizes.items():
        assert len(read_pairs(real_data / "similarity" / name)) == size
    assert sum(map(len, read_analogies(real_data / "analogy" / "msr.txt").values())) == 8000
