"""Benchmark files as people really have them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v.formats.benchmarks import kind_of_benchmark, read_analogies, read_word_pairs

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
    assert read_word_pairs(path) == PAIRS
    assert kind_of_benchmark(path) == "words"


def test_decimal_commas_quotes_and_empty_cells(write):
    assert read_word_pairs(write('cat;dog;9,5;\n;;;\n"cat";"car";2;\ndog;sun;,25;\n')) == PAIRS


def test_named_columns_may_stand_among_others(write):
    rows = "".join(f"{n},{a},{b},{score},fine\n" for n, (a, b, score) in enumerate(PAIRS))
    assert read_word_pairs(write(",word1,word2,rating,remark\n" + rows)) == PAIRS


@pytest.mark.parametrize("header", ["Word 1,Word 2,Human (mean),1,2", "a,b,mean,1,2"])
def test_a_header_may_number_its_raters(write, header):
    path = write(header + "\n" + "".join(f"{a},{b},{score},7,8\n" for a, b, score in PAIRS))
    assert read_word_pairs(path) == read_word_pairs(path, score_column=3) == PAIRS


@pytest.mark.parametrize("header", ["", ",a,b,score\n", "ID,ENG 1,ENG 2,score\n"])
def test_row_numbers_are_not_taken_for_words(write, header):
    rows = "".join(f"{n},{a},{b},{score}\n" for n, (a, b, score) in enumerate(PAIRS))
    assert read_word_pairs(write(header + rows)) == PAIRS


def test_pairs_as_r_writes_them(write):
    rows = "".join(f'"{n}" "{a}" "{b}" {score}\n' for n, (a, b, score) in enumerate(PAIRS, 1))
    assert read_word_pairs(write('"word1" "word2" "score"\n' + rows)) == PAIRS


def test_a_column_of_labels_is_not_taken_for_words(write):
    with pytest.raises(ValueError, match=r"column 3 looks more like.*word1 and word2"):
        read_word_pairs(write("".join(f"t\t{a}\t{b}\t{score}\n" for a, b, score in PAIRS)))
    assert (
        read_word_pairs(write("".join(f"{a}\t{b}\tN\t{score}\n" for a, b, score in PAIRS))) == PAIRS
    )


def test_a_headed_score_may_come_before_the_words(write):
    rows = "".join(f"{score};{a};{b}\n" for a, b, score in PAIRS)
    assert read_word_pairs(write("Score;Word 1;Word 2\n" + rows)) == PAIRS
    assert read_word_pairs(write("x;Word 1;Word 2\n" + rows), score_column=1) == PAIRS
    with pytest.raises(ValueError, match="head its column score"):
        read_word_pairs(write("id;Word 1;Word 2\n" + rows))
    with pytest.raises(ValueError, match="head them word1, word2 and score"):
        read_word_pairs(write(rows))
    with pytest.raises(ValueError, match="column 2 holds words"):
        read_word_pairs(write("1 2 3\n"), score_column=2)


def test_a_column_of_remarks_does_not_make_analogies(write):
    assert kind_of_benchmark(write("word1,word2,score,remark\ncat,dog,9,fine\n")) == "words"


def test_a_number_among_the_words_does_not_make_pairs(write):
    assert kind_of_benchmark(write("1 one two second\n")) == "analogies"


def test_keys_that_are_spelled_like_headings(write):
    assert read_word_pairs(write("w1 w2 3\n")) == [("w1", "w2", 3)]


@pytest.mark.parametrize("score", ["", "n/a", "NaN", "#DIV/0!"])
def test_a_spoilt_first_row_does_not_pass_for_a_heading_in_silence(write, score):
    with pytest.warns(UserWarning, match="line 1: .*taken for a heading"):
        assert read_word_pairs(write(f"sun\tmoon\t{score}\n{PAIRS_TEXT}")) == PAIRS
    with pytest.raises(ValueError, match="line 2"):
        read_word_pairs(write(f"word1\tword2\tscore\nsun\tmoon\t{score}\n{PAIRS_TEXT}"))


def test_several_numeric_columns_need_a_heading_or_a_choice(write):
    rows = "".join(f"{a}\t{b}\t7\t{score}\n" for a, b, score in PAIRS)
    with pytest.raises(ValueError, match="columns 3, 4 all hold numbers"):
        read_word_pairs(write(rows))
    assert read_word_pairs(write(rows), score_column=4) == PAIRS
    with pytest.raises(ValueError, match=r"line 1: expected 4 fields.* score in column 5"):
        read_word_pairs(write(rows), score_column=5)
    assert read_word_pairs(write("a\tb\trank\tScore\n" + rows)) == PAIRS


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
    assert kind_of_benchmark(write(text)) == "analogies"


def test_questions_above_the_first_section_are_not_lost_in_silence(write):
    assert len(read_analogies(write("a b c d\ne f g h\n" + QUESTIONS_TEXT))["all"]) == 2
    with pytest.warns(UserWarning, match="line 1: .*taken for a heading"):
        assert read_analogies(write("Some questions of mine\n" + QUESTIONS_TEXT)) == QUESTIONS


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_word_pairs, PAIRS_TEXT + "cat\tsun\n", "line 4"),
        (read_word_pairs, PAIRS_TEXT + "cat\tsun\tnan\n", "line 4"),
        (read_word_pairs, PAIRS_TEXT + f"cat\tsun\t{'9' * 400}\n", "line 4"),
        (read_word_pairs, QUESTIONS_TEXT, "no line of two words and then a score"),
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
        assert len(read_word_pairs(real_data / "similarity" / name)) == size
    assert sum(map(len, read_analogies(real_data / "analogy" / "msr.txt").values())) == 8000
