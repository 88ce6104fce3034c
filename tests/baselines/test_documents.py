import math
import runpy
import sys
from pathlib import Path

import hypothesis
import numpy as np
import pytest
from gensim.models import LogEntropyModel
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import w2v
from tests.corpora import TEXT, many_topics, two_topics
from w2v.baselines import document_term_matrix, lsa

TINY = ["A a, b.", "", "b c", "?"]
DOCUMENTS = st.lists(st.text("abcAB ,\n", max_size=20), max_size=10).map(lambda d: [*d, "a b"])
FEW = hypothesis.settings(max_examples=30)


def dense(sentences, **settings):
    return document_term_matrix(sentences, **{"min_count": 1} | settings).matrix.toarray()


def test_each_weighting_worked_by_hand():
    assert document_term_matrix(TINY, min_count=1).words == ("a", "b", "c")
    assert dense(TINY).tolist() == [[2, 1, 0], [0, 0, 0], [0, 1, 1], [0, 0, 0]]

    first = np.array([2 * (1 + math.log(5 / 2)), 1 + math.log(5 / 3), 0])
    assert dense(TINY, weighting="tfidf")[0] == pytest.approx(first / np.linalg.norm(first))
    spread = 1 - math.log(2) / math.log(3)
    expected = [math.log(3), math.log(2) * spread, 0]
    assert dense(TINY, weighting="log-entropy")[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("weighting", "kind"), [("counts", CountVectorizer), ("tfidf", TfidfVectorizer)]
)
@pytest.mark.filterwarnings("ignore:.* not among the table's words")
@FEW
@given(DOCUMENTS, DOCUMENTS)
def test_the_same_as_scikit_learn(weighting, kind, documents, others):
    ours, theirs = (
        document_term_matrix(documents, weighting=weighting, min_count=1),
        kind(token_pattern=r"\w+"),
    )
    expected = theirs.fit_transform(documents).toarray()
    assert set(ours.words) == set(theirs.vocabulary_)
    order = [theirs.vocabulary_[word] for word in ours.words]
    assert ours.matrix.toarray() == pytest.approx(expected[:, order], abs=1e-6)
    expected = theirs.transform(others).toarray()
    assert ours.transform(others).toarray() == pytest.approx(expected[:, order], abs=1e-6)


def test_log_entropy_is_gensims():
    counts = dense(two_topics(30))
    bags = [[(column, row[column]) for column in np.flatnonzero(row)] for row in counts]
    theirs = [weight for bag in LogEntropyModel(bags, normalize=False)[bags] for _, weight in bag]
    assert dense(two_topics(30), weighting="log-entropy")[counts > 0] == pytest.approx(theirs)


@pytest.mark.parametrize("settings", [{"min_count": 2}, {"min_count": 1, "max_vocabulary": 2}])
@FEW
@given(DOCUMENTS)
def test_the_words_are_those_of_a_corpus(settings, documents):
    documents = [text.replace("\n", " ") for text in [*documents, "a b"]]
    corpus = w2v.Corpus(documents, **settings)
    from_text, from_corpus = (
        document_term_matrix(each, **settings) for each in (documents, corpus)
    )
    assert from_text.words == from_corpus.words
    rows = from_text.matrix.toarray()
    assert np.array_equal(rows[rows.any(axis=1)], from_corpus.matrix.toarray())


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_row_for_every_line_of_every_file(tmp_path, start, end):
    (tmp_path / "1.txt").write_bytes(f"{start}a a b{end}{end}".encode())
    (tmp_path / "2.txt").write_bytes(f"{start}b c{end}?".encode())
    assert np.array_equal(dense(tmp_path), dense(TINY))
    table = document_term_matrix(TINY, min_count=1)
    assert table.transform(tmp_path / "2.txt").toarray().tolist() == [[0, 1, 1], [0, 0, 0]]


def test_items_phrases_and_a_saved_corpus(tmp_path):
    table = document_term_matrix(iter([[7, 7, 9], [], [9, 7]]), min_count=1)
    assert table.words == (7, 9)
    assert table.transform([[9, 5], [7, 7]]).toarray().tolist() == [[0, 1], [2, 0]]
    assert table.transform(["9 9"]).toarray().tolist() == [[0, 2]]
    assert dense(["tea,whole milk", "", "tea"], delimiter=",").tolist() == [[1, 1], [0, 0], [1, 0]]

    lines = ["new york is big", "so is new york"]
    phrases = w2v.Phrases(lines, threshold=0.1, min_count=2, scoring="npmi")
    w2v.Corpus(lines, phrases=phrases, min_count=2).save(tmp_path / "corpus")
    table = document_term_matrix(tmp_path / "corpus")
    assert table.words == ("is", "new_york")
    assert table.transform(["New York!"]).toarray().tolist() == [[0, 1]]


def test_other_documents_may_be_encoded_or_split_in_another_way(tmp_path):
    table = document_term_matrix([["the", "cat"], ["the"]], min_count=1)
    w2v.Corpus(["Cat, cat, the dog"], min_count=1).save(tmp_path / "corpus")
    assert table.transform(tmp_path / "corpus").toarray().tolist() == [[1, 2]]
    with pytest.warns(UserWarning, match="2 of 2 tokens are not among .* pass `tokenizer`"):
        table.transform(["The cat."])
    assert table.transform(["The cat."], tokenizer="clean").toarray().tolist() == [[1, 1]]


def test_text_is_not_lost_in_silence(memory_of):
    with pytest.warns(UserWarning, match="deleted 2 numbers"):
        dense(["a 101", "a 202"], tokenizer="clean")
    with pytest.raises(ValueError, match="no word reaches `min_count=5`"):
        document_term_matrix(TINY)
    with pytest.raises(ValueError, match="holds no words"):
        dense(["", "?"])
    with pytest.raises(FileNotFoundError, match="to give text, put it in a list"):
        document_term_matrix(TINY, min_count=1).transform("a b")
    with pytest.raises(ValueError, match="only one; put each on a line"):
        lsa([TEXT.replace("\n", " "), ""])
    memory_of(100_000)
    with pytest.raises(MemoryError, match=r"6,000 tokens needs 240.0 kB .* `max_vocabulary`"):
        document_term_matrix(two_topics())


def test_lsa_worked_by_hand():
    """[[2, 2, 0], [1, 1, 0], [0, 0, 2]] has the singular values √10 and 2."""
    model = lsa(["a a b b", "a b", "c c"], min_count=1, weighting="counts", embedding_dimension=3)
    root, half = math.sqrt(2), 10**0.25 / math.sqrt(2)
    documents = np.array([[2 * root, 0, 0], [root, 0, 0], [0, 2, 0]])
    assert model.documents.matrix == pytest.approx(documents, abs=1e-6)
    terms = np.array([[half, 0, 0], [half, 0, 0], [0, root, 0]])
    assert model.terms.matrix == pytest.approx(terms, abs=1e-6)
    assert model.documents.most_similar(0, top=1) == [(1, pytest.approx(1))]
    folded = np.array([[1 / root, 1, 0], [0, 0, 0]])
    assert model.transform(["a c", "unseen"]) == pytest.approx(folded, abs=1e-6)


@pytest.mark.parametrize("documents", [60, 600])
def test_lsa_is_scikit_learns(documents):
    lines = [" ".join(f"w{item}" for item in row) for row in many_topics(200, documents, length=30)]
    settings = {"tokenizer": "words", "min_count": 1, "weighting": "tfidf"}
    ours = lsa(lines, embedding_dimension=12, eigenvalue_weight=1, **settings)
    counter, theirs = (
        TfidfVectorizer(vocabulary=ours.terms.keys),
        TruncatedSVD(12, algorithm="arpack"),
    )
    expected = theirs.set_params(random_state=0).fit_transform(counter.fit_transform(lines))
    assert ours.documents.matrix == pytest.approx(expected, abs=1e-3)
    assert ours.terms.matrix == pytest.approx(
        theirs.components_.T * theirs.singular_values_, abs=1e-3
    )
    new = ["w1 w11 w21", "w5 unseen"]
    assert ours.transform(new) == pytest.approx(theirs.transform(counter.transform(new)), abs=1e-3)


def test_the_recipe_tells_genres_apart(tmp_path, monkeypatch, capsys):
    texts = [" ".join(sentence) for sentence in two_topics(400)]
    genres = [["main-news", "main-forum"], ["main-news", "main-forums"]]
    for part, name in enumerate(["train", "test"]):
        rows = (
            f"{genres[part][n % 2]}\tx\t2012\t{n}\t1.0\t{texts[n]}\t{texts[n + 2]}\n"
            for n in range(200 * part, 200 * part + 198)
        )
        (tmp_path / name).write_text("".join(rows))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["genre-recipe", "train", "test"])
    runpy.run_path(str(Path(__file__).parents[2] / "scripts/genre-recipe"), run_name="__main__")
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[4:]]
    assert [(name[:4], accuracy) for name, accuracy, _ in rows] == [
        ("None", "0.500"),
        ("TF-I", "1.000"),
        ("LSA", "1.000"),
        ("Mean", "1.000"),
    ]
