"""With no `column`: what is a table, which column is its text, and what stays prose."""

import json
import lzma
import zipfile

import pandas as pd
import polars as pl
import pytest

import w2v
from tests.text.tabular import as_csv, as_json_lines, read, write
from w2v.baselines import document_term_matrix
from w2v.text.detection import open_file
from w2v.text.files import TextFile
from w2v.text.settings import ReadingSettings

SENTENCES = [f"the film was {word} and far too long for me" for word in ("good", "bad", "odd") * 9]
CHINESE = ["我们今天去北京参观博物馆", "他们昨天在上海看了一场电影"] * 9


def numbered(separator, texts=SENTENCES):
    return "".join(f"{n}{separator}{text}\n" for n, text in enumerate(texts, 10))


TABLES = {
    "headings in German": ("a", "Nr;Bewertung\n" + numbered(";"), "Bewertung"),
    "under a title": (
        "a.csv",
        "Kritiken, Mai;\n;\nStand: heute;\nNr;Kritik\n" + numbered(";"),
        "Kritik",
    ),
    "titles, saved as text": (
        "a.txt",
        "Kritiken\t\nVon Anna\t\nStand: heute\t\nNr\tKritik\n" + numbered("\t"),
        "Kritik",
    ),
    "a known heading beside numbers": (
        "a",
        as_csv([("Text", 1, 2), *((s, n, 2) for n, s in enumerate(SENTENCES))]),
        "Text",
    ),
    "years as headings": (
        "a",
        as_csv([("Texte", 2023, 2024), *((s, n, 2) for n, s in enumerate(SENTENCES))]),
        "Texte",
    ),
    "one column": ("a.csv", as_csv(zip(["Kommentar", *SENTENCES])), "Kommentar"),
    "one question": (
        "a.csv",
        as_csv(zip(["What did you think of our film?", *SENTENCES])),
        "What did you think of our film?",
    ),
    "two questions": (
        "a.csv",
        as_csv([("Will you come again?", "Why, or why not?"), *(("no", s) for s in SENTENCES)]),
        "Why, or why not?",
    ),
    "no numbers": ("a", as_csv([("Kritik", "Urteil"), *((s, "gut") for s in SENTENCES)]), "Kritik"),
    "typed with spaces": ("a.txt", "id, text\n" + numbered(", "), "text"),
    "a survey": (
        "a.csv",
        "Zeit,What did you like most about it?\n" + numbered(","),
        "What did you like most about it?",
    ),
    "a heading with figures": (
        "a",
        'Wie war es?,"Note, 1-5"\n' + as_csv((s, 3) for s in SENTENCES),
        "Wie war es?",
    ),
    "a first figure missing": ("a", as_csv(zip(SENTENCES, ["NA", *range(26)], strict=True)), "0"),
    "a first figure that is none": (
        "a",
        as_csv([("Nr", "Kritik"), *zip(["offen", *range(26)], SENTENCES, strict=True)]),
        "Kritik",
    ),
    "a known word as a cell": (
        "a.csv",
        as_csv(
            [
                ("word", "gloss"),
                *zip(
                    ["abstract", *(f"w{c}" for c in "abcdefghijklmnopqrstuvwxyz")],
                    SENTENCES,
                    strict=True,
                ),
            ]
        ),
        "gloss",
    ),
    "pandas' numbers": ("a", pd.Series(SENTENCES).to_csv(), "0"),
    "no header": ("a.txt", numbered("\t"), "1"),
    "no header, and labels": ("a", "".join(f"comment\t{s}\n" for s in SENTENCES), "1"),
    "no header, all quoted": ("a", "".join(f'"{s}","x"\n' for s in SENTENCES), "0"),
    "a short title": ("a", as_json_lines({"title": ["a b"] * 27, "body": SENTENCES}), "body"),
    "and vectors": ("a", as_json_lines({"v": [[0.5] * 99] * 27, "s": SENTENCES}), "s"),
}


@pytest.mark.parametrize("case", TABLES)
def test_the_text_is_found_and_named(tmp_path, case):
    name, content, column = TABLES[case]
    with pytest.warns(UserWarning, match="is a table"):
        corpus = w2v.Corpus(path := write(tmp_path / name, content), min_count=1)
    assert corpus.summary.columns == (column,)
    assert read(corpus, column=column) == read(path, column=column) == read(SENTENCES)


@pytest.mark.parametrize("titles", ["Kritiken\nVon Anna\nStand: heute\nNr\tKritik\n", "# a\n" * 9])
def test_a_long_table_is_found_below_typed_titles(tmp_path, titles):
    with pytest.warns(UserWarning, match="is a table"):
        found = read(write(tmp_path / "a.txt", titles + numbered("\t", SENTENCES * 4)))
    assert found == read(SENTENCES * 4)


@pytest.mark.parametrize("figures", [[5, 1, 2], [1999, 2004, 2011]])
def test_a_short_first_text_is_no_heading(tmp_path, figures):
    texts = ["Great", *SENTENCES[:2]]
    path = write(tmp_path / "a.csv", as_csv(zip(texts, figures, strict=True)))
    assert read(path, column=0) == read(texts)


@pytest.mark.parametrize(
    "story", ["once upon a time, " * 40_000, "once, upon a time\n</doc>\nthen"], ids=len
)
def test_a_cell_may_be_long_or_hold_tags(tmp_path, story):
    with pytest.warns(UserWarning, match="the column 'story'"):
        assert read(
            write(tmp_path / "a.csv", as_csv([("title", "story"), ("x", story), ("y", story)]))
        ) == read([story] * 2)


def test_a_column_with_no_header_has_a_number(tmp_path):
    assert read(write(tmp_path / "a", numbered("\t")), column=1) == read(SENTENCES)


def test_a_script_without_spaces_is_text(tmp_path):
    with pytest.warns(UserWarning, match="the column '评论'"):
        assert read(write(tmp_path / "a", "编号,评论\n" + numbered(",", CHINESE))) == read(CHINESE)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", as_csv([["Text"], ["well, yes"], [""], ['a "b"']])),
        ("a.csv", 'text\nwell, yes\n\na "b"\n'),
        ("a.csv", '"well, yes"\n"a ""b"""\n'),
        ("a.jsonl", '"well, yes"\n"a \\"b\\""\n'),
    ],
)
def test_the_only_column_needs_no_word(tmp_path, name, content):
    assert read(write(tmp_path / name, content), tokenizer="whitespace") == [
        ["well,", "yes"],
        ["a", '"b"'],
    ]


@pytest.mark.filterwarnings("ignore:.* is taken from the column 'Kommentar'")
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_one_column_keeps_its_rows(tmp_path, header, name, separator):
    texts = [f"{SENTENCES[0]}\nDanke", None, *SENTENCES * 9, "so; gut"]
    pl.DataFrame({"Kommentar": texts}).write_csv(
        tmp_path / name, separator=separator, include_header=header
    )
    for column in None, "kommentar" if header else 0:
        found = document_term_matrix(tmp_path / name, column=column, min_count=1).matrix
        assert (found != document_term_matrix(texts, min_count=1).matrix).nnz == 0


@pytest.mark.parametrize("texts", [['a 5" disk', '"Go," he said'], ['"never closed', "at all"]])
def test_bare_quotes_between_tabs_are_text(tmp_path, texts):
    path = write(tmp_path / "a", "id\ttext\n" + numbered("\t", texts))
    assert read(path, column="text", tokenizer="whitespace") == [text.split() for text in texts]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_json_lines({"q": SENTENCES, "a": SENTENCES}), "more than one column .* 'q', 'a'"),
        (
            as_csv([("text", "created"), *[("sehr gut", "Dec 1, 2010 8:26 AM")] * 3]),
            "more than one column .* 'text', 'created'",
        ),
        ("user,item,time\n1,20,300\n2,30,400\n", "no column is clearly .* 'user', 'item', 'time'"),
        ("item 3 a b,item 3 c d\n" * 9, r"0 \('item 3 a b'\), 1 .* `delimiter=','` to train on"),
        ("id,text\n1,well, yes\n2,no, no, no\n", "line 2: the row has 3 cells"),
        ("{'text': 'a b'}\n", "line 1: .* is not JSON"),
        ('text": "cut"}\n' + as_json_lines({"text": SENTENCES}), "line 1: .* is not JSON"),
    ],
)
def test_an_unclear_table_is_never_prose(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(path := write(tmp_path / "a", content))
    whole = read(path, column=False, tokenizer="whitespace")
    assert whole == [line.split() for line in content.splitlines()]


PROSE = {
    "one comma in each line": "Hello there, said the cat to the dog\n" * 30,
    "numbered": "".join(f"In 19{n}, the town had grown again; so it went\n" for n in range(10, 40)),
    "thousands": "the town had 12,000 people in that year\n" * 30,
    "dialogue": '"Hello," she said.\n"Well," he said, "hello."\n' * 15,
    "a heading's word": "Text, images, and sound\nAll of these, he said, are data, too\nYes\n",
    "a title": "Abstract\n" + "\n".join(SENTENCES),
    "indented": "".join(f"\t{sentence}\n" for sentence in SENTENCES),
    "lined up": "".join(f"name\t\t{sentence}\n" for sentence in SENTENCES),
    "a letter that quotes a table": "From: a\nTo: b\nSubject: c\nSee below.\n" + numbered("\t"),
    "a quotation in a letter": ">He wrote\n------------\nand I agree\n",
    "walks": "a1\tb2\tc3\nb2\tc3\ta1\n" * 15,
    "marked sentences": "<s> a b </s>\n<s> <unk> c </s>\n",
    "line breaks": "<br /><br />A fine film.<br /><i>Very</i> fine.\n",
    "a gene": "PAR1 is a receptor\n",
    "braces": '{laughs} well\n["so"] it goes\n',
}


@pytest.mark.parametrize("case", PROSE)
def test_prose_is_read_as_it_is(tmp_path, case):
    lines = [line.split() for line in PROSE[case].splitlines()]
    assert read(write(tmp_path / "a.txt", PROSE[case]), tokenizer="whitespace") == lines


def test_baskets_are_read_as_they_are(tmp_path):
    baskets = [["text", "id", "a b c d"], ["1", "2", "e f g h"]] * 9
    assert read(write(tmp_path / "a.csv", as_csv(baskets)), delimiter=",") == baskets


@pytest.mark.parametrize("delimiter", ["|", ";", " "])
def test_a_delimiter_that_is_not_the_separator_splits_a_column(tmp_path, delimiter):
    baskets = [["Action", "Drama", "War"], ["Drama", "Comedy", "Crime", "Noir"]] * 9
    rows = [(n, delimiter.join(basket)) for n, basket in enumerate(baskets)]
    path = write(tmp_path / "a.csv", as_csv([("movieId", "genres"), *rows]))
    with pytest.warns(UserWarning, match="the column 'genres'"):
        assert read(path, delimiter=delimiter) == baskets


def test_a_delimiter_does_not_make_baskets_of_a_table_of_prose(tmp_path):
    with pytest.raises(ValueError, match=r"holds prose, .* separator is found without it"):
        read(write(tmp_path / "a.csv", "id,text\n" + numbered(",")), delimiter=",")


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_a_small_first_basket_is_no_heading(tmp_path, delimiter):
    baskets = [["milk"], *[["whole milk", "rye bread", "sour cream"]] * 9]
    path = write(tmp_path / "a.csv", as_csv(baskets, delimiter=delimiter))
    assert read(path, delimiter=delimiter) == baskets


def test_a_lone_basket_is_no_header(tmp_path):
    path = write(tmp_path / "a.csv", "view,comment,share\n")
    assert read(path, delimiter=",") == [["view", "comment", "share"]]


def test_a_few_answers_may_be_questions_too(tmp_path):
    answers = [*SENTENCES, "why was it so long?"]
    with pytest.warns(UserWarning, match="the column 'How was it"):
        found = read(write(tmp_path / "a.csv", as_csv(zip(["How was it?", *answers]))))
    assert found == read(answers)


def test_a_long_text_that_ends_in_a_question_is_no_heading(tmp_path):
    texts = [" ".join(SENTENCES[:4]) + "?", *SENTENCES]
    assert read(write(tmp_path / "a.csv", as_csv(zip(texts)))) == read(texts)


def test_a_question_among_questions_is_no_heading(tmp_path):
    questions = [f"{sentence}?" for sentence in SENTENCES]
    assert read(write(tmp_path / "a.csv", as_csv(zip(questions)))) == read(questions)


def test_tables_with_no_header_may_differ_in_their_columns(tmp_path):
    labelled = as_csv((sentence, "good") for sentence in SENTENCES)
    paths = write(tmp_path / "a.csv", numbered(",")), write(tmp_path / "b.csv", labelled)
    with pytest.warns(UserWarning, match="is a table") as warnings:
        assert read(paths) == read(SENTENCES * 2)
    assert "b.csv is a table, and its text is taken from the column '0'" in str(warnings[1].message)


def test_no_real_post_passes_for_a_table(real_data, tmp_path):
    with lzma.open(real_data / "documents" / "20newsgroups.jsonl.xz", "rt") as file:
        posts = [post for line in file if (post := json.loads(line)["text"]).count("\t") > 20]
    assert len(posts) > 400
    for post in posts:
        assert isinstance(open_file(write(tmp_path / "a", post), ReadingSettings()), TextFile)


@pytest.mark.parametrize(("name", "column"), [("a.csv", None), ("a", "text")])
def test_a_header_that_is_too_long_to_see_is_refused(tmp_path, name, column):
    path = write(tmp_path / name, as_csv([["text", *range(100_000)], ["a b c", *range(100_000)]]))
    with pytest.raises(ValueError, match="first line may take up to 262,144 bytes"):
        read(path, column=column)


def test_both_forms_of_wikiextractor(tmp_path):
    articles = [f"Title {n}\n\n" + "\n".join(SENTENCES) for n in range(900)]
    tagged = "".join(f'<doc id="1" url="u" title="a > b">\n{text}\n</doc>\n' for text in articles)
    corpus = w2v.Corpus(path := write(tmp_path / "wiki_00", tagged.rstrip()), min_count=1)
    assert read(corpus) == read(articles)
    assert "Dropped  1,800 lines of <doc> tags" in str(corpus.summary)
    assert document_term_matrix(path).matrix.shape[0] == tagged.count("\n")

    records = as_json_lines({"id": ["1"] * 900, "title": ["a b c"] * 900, "text": articles})
    with pytest.warns(UserWarning, match="the column 'text'"):
        assert read(write(path, records)) == read(articles)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (">chr1 a gene\nACGTACGT\nacgt\n>chr2\nTTGA\n", "FASTA; .* k-mers"),
        (">sp|P1|A\r\nMKTAYIAKQRQISF", "FASTA"),
        ("@read1\nACGT\n+\nII#I\n", "FASTQ"),
        ('<mediawiki xmlns="x">\n  <page>\n', "a raw XML dump of a wiki; run WikiExtractor"),
        ('\ufeff<?xml version="1.0"?>\n<a>b</a>', "XML"),
        ("<posts>\n  <post>b</post>\n</posts>", "XML"),
        ("\n<!DOCTYPE html>\n<html>", "HTML"),
        (json.dumps([{"text": "a"}]), "JSON, but not JSON Lines"),
        (json.dumps({"text": "a"}, indent=2), "JSON, but not JSON Lines"),
        ("# text = Hi\n1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        ("{\\rtf1\\ansi a}", "RTF"),
        ("WARC/1.0\r\nWARC-Type: a\r\n", "a web archive"),
        (b"%PDF-1.4\n\xe2\xe3", "a PDF"),
        (b"ARROW1\0\0", "an Arrow file"),
        (b"SQLite format 3\0", "an SQLite database"),
    ],
)
def test_markup_is_refused_by_name(tmp_path, content, message):
    with pytest.raises(ValueError, match=f"data is {message}"):
        read(write(tmp_path / "data", content))


def test_a_workbook_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        for name in "[Content_Types].xml", "xl/workbook.xml":
            archive.writestr(name, "<a/>")
    with pytest.raises(ValueError, match="is an Office document; save it as CSV"):
        read(tmp_path / "a.xlsx")
