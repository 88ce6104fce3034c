"""Files of sentence pairs, and dictionaries."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v.formats.benchmarks import kind_of_benchmark, read_dictionary, read_sentence_pairs

PAIRS = [
    ('"Go," he said; and went.', "#1 is a hit", 4.5),
    ("It is 5, or so", 'She said "no"', 0.25),
    ("One more of them", "And the last one", 3.0),
]
WORDS = [("cat", "chat"), ("cat", "chatte"), ("#tag", "2"), ("summer", "été")]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs") / "file"

    def save(text):
        path.write_bytes(text.encode())
        return path

    return save


def table(rows, separator=",", **style):
    csv.writer(text := io.StringIO(), delimiter=separator, **style).writerows(rows)
    return text.getvalue()


def between_tabs(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        between_tabs(PAIRS),
        between_tabs((score, a, b) for a, b, score in PAIRS),
        between_tabs(
            ("news", "f", "2012", "007", s, a, b, *["source"] * n)
            for n, (a, b, s) in enumerate(PAIRS)
        ),
        "\ufeffMy pairs\r\n\r\n# a comment, with; marks\r\n" + table(PAIRS) + ",,\r\n",
        table(PAIRS, "\t"),
        table([("score", "text2", "text1"), *(pair[::-1] for pair in PAIRS)]),
        table(PAIRS, quoting=csv.QUOTE_ALL),
        table([(a, b, str(score).replace(".", ",")) for a, b, score in PAIRS], ";"),
        table([("", "Sentence1", "Sentence2", "Score"), *((n, *p) for n, p in enumerate(PAIRS))]),
        table((n, *pair) for n, pair in enumerate(PAIRS)),
        between_tabs(
            [
                ("pair_ID", "sentence_A", "sentence_B", "relatedness_score", "label"),
                *((7, *pair, 1) for pair in PAIRS),
            ]
        ),
    ],
)
def test_sentence_pairs_as_people_save_them(text, saved):
    assert read_sentence_pairs(saved(text)) == PAIRS
    assert kind_of_benchmark(saved(text)) == "sentences"


SENTENCE = st.text("ab ,;\"'#é\n", min_size=1, max_size=12).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(SENTENCE, SENTENCE, st.integers(0, 20).map(lambda n: n / 4)), min_size=1),
    st.sampled_from("\t;,"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(saved, pairs, separator):
    assert read_sentence_pairs(saved(table(pairs, separator))) == pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            between_tabs([*PAIRS, ("a", "b", "high")]),
            "line 4: expected sentences in columns 1 and 2",
        ),
        (table(PAIRS) + "a, stray comma,b,3\n", "line 4"),
        (between_tabs((n, "a b", "c d") for n in range(30)), "column 1 only numbers the rows"),
        (table([("s1", "s2", "score"), ("a", "b", ""), *PAIRS]), "line 2"),
        (between_tabs(("a b", "c d", n) for n in range(30)), "column 3 only numbers the rows"),
        (between_tabs((s, a, b, 70 + s) for a, b, s in PAIRS), "the first is not row numbers"),
        ("just some prose\n", "has no line of two sentences and a score"),
        ("", "has no line"),
    ],
)
def test_a_bad_line_of_sentences_is_named(text, message, saved):
    with pytest.raises(ValueError, match=message):
        read_sentence_pairs(saved(text))


@pytest.mark.parametrize("pairs", [[('"open', "b", 1), ("c", 'close"', 2)], [('"a', 'b"', 1)]])
def test_stray_quotes_join_neither_rows_nor_sentences(pairs, saved):
    assert read_sentence_pairs(saved(between_tabs(pairs))) == pairs


def test_an_unknown_header_or_a_spoilt_first_row_gets_a_warning(saved):
    with pytest.warns(UserWarning, match="line 1: .* is taken for a heading"):
        assert read_sentence_pairs(saved(between_tabs([("a", "b", "n/a"), *PAIRS]))) == PAIRS


@pytest.mark.parametrize("text", ["cat\tdog\t3\n", "whole milk,cream cheese,2\n", "a b c d\n", ""])
def test_other_benchmarks_are_not_taken_for_sentences(text, saved):
    assert kind_of_benchmark(saved(text)) != "sentences"


def test_a_header_tells_short_sentences_from_words(saved):
    assert kind_of_benchmark(saved("sentence1,sentence2,score\ngo away,leave,4\n")) == "sentences"


def test_the_sts_benchmark_is_read_whole(real_data):
    parts = [read_sentence_pairs(real_data / f"sts/sts-{n}.csv") for n in ("train", "dev", "test")]
    assert list(map(len, parts)) == [5749, 1500, 1379]
    lines = (real_data / "sts/sts-test.csv").read_text().rstrip("\n").split("\n")
    rows = [line.split("\t") for line in lines]
    assert parts[2] == [(row[5].strip(), row[6].strip(), float(row[4])) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{a} {b}\n" for a, b in WORDS),
        "# English to French\n\n" + between_tabs(WORDS),
        "\ufeff" + table([("Source", "Target"), *WORDS], ";") + ";\r\n",
        "".join(f"{a}, {b}\r\n" for a, b in WORDS),
        *("source, target\n" + between_tabs(WORDS).replace("\t", gap) for gap in (", ", ",", " ")),
        table([("target", "note", "source"), *((b, "", a) for a, b in WORDS)]),
        table((n, *pair) for n, pair in enumerate(WORDS)),
        table([("", "src", "tgt"), *((n, *pair) for n, pair in enumerate(WORDS))]),
    ],
)
def test_dictionaries_as_people_save_them(text, saved):
    assert read_dictionary(saved(text)) == WORDS


@pytest.mark.parametrize("gap", ["\t", ", ", "; "])
def test_a_title_of_two_words_does_not_choose_the_separator(gap, saved):
    with pytest.warns(UserWarning, match="line 1.*taken for a title"):
        assert read_dictionary(saved("My list\n" + between_tabs(WORDS).replace("\t", gap))) == WORDS


def test_a_title_above_a_dictionary_gets_a_warning(saved):
    with pytest.warns(UserWarning, match="line 1.*taken for a title"):
        assert read_dictionary(saved("My list\nice cream\tglace\na\tb\nc\td")) == [
            ("ice cream", "glace"), ("a", "b"), ("c", "d"),
        ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat chat\ndog chien\nice cream glace\n", "line 3: expected a word and its partner"),
        ("cat chat 0.9\n" * 50, "does not start with lines of two words"),
        ("", "does not start"),
    ],
)
def test_a_bad_line_of_a_dictionary_is_named(text, message, saved):
    with pytest.raises(ValueError, match=message):
        read_dictionary(saved(text))


def test_muse_is_read_whole(real_data):
    assert len(read_dictionary(real_data / "bilingual/en-fr.0-5000.txt")) == 10_872
