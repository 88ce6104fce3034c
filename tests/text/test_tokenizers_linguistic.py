import pickle
import sys

import pytest

import w2v
from tests.corpora import decode
from w2v.analysis import SentenceEncoder
from w2v.baselines import count_vectors, document_term_matrix
from w2v.text import tokenizers


def tokens(lines, tokenizer):
    return decode(w2v.Corpus(lines, tokenizer=tokenizer, min_count=1))


def test_stems():
    assert tokens(["Running ponies, in 1999!"], "stem") == [["run", "poni", "in", "1999"]]
    assert tokens(["L'homme continuait"], "stem:french") == [["l", "homm", "continu"]]
    assert tokens(["cat's"], "stem:porter") == [["cat", "s"]]  # which it would strip to nothing


def test_lemmas_and_tags(tagger):
    lines = ["The mice were running.", "...", "They watch  my watch."]
    lemmas = [["the", "mouse", "be", "run"], ["they", "watch", "my", "watch"]]
    assert tokens(lines, "lemma") == tokens(lines, "lemma:en_core_web_sm") == lemmas
    assert tokens(lines, "pos")[1] == ["they/PRON", "watch/VERB", "my/PRON", "watch/NOUN"]
    assert tokens(["We’re $ 5 = it’s not"], "lemma") == [["we", "be", "5", "it", "be", "not"]]


def test_a_line_longer_than_spacy_takes_stays_whole(tagger, monkeypatch):
    monkeypatch.setattr(tokenizers._tagger("en_core_web_sm"), "max_length", 3000)
    long, short = tokens(["cats chase " * 500 + "x" * 3100, "dogs"], "pos")
    assert [token.split("/")[0] for token in long] == ["cats", "chase"] * 500 + ["x" * 200] * 15 + [
        "x" * 100
    ]
    assert short == ["dogs/NOUN"]


def test_batches_keep_each_document_in_its_row(tagger):
    documents = ["two mice\n\none mouse", " ", "", ["mouse"], "geese"] * 60
    table = document_term_matrix(documents, tokenizer="lemma", max_vocabulary=1)
    assert table.words == ("mouse",)
    assert table.matrix.toarray()[:, 0].tolist() == [2, 0, 0, 1, 0] * 60


@pytest.mark.filterwarnings("ignore:training barely moved")
def test_models_and_baselines_keep_the_tokenizer(tmp_path):
    lines = ["cats chased dogs", "ponies running"] * 20
    w2v.CBOW(lines, tokenizer="stem").train().save(tmp_path / "model")
    counted = pickle.loads(pickle.dumps(count_vectors(lines, tokenizer="stem")))
    for vectors in w2v.Vectors.load(tmp_path / "model"), counted:
        assert vectors.tokenize("A pony runs") == ["a", "poni", "run"]
        assert SentenceEncoder(vectors).similarity("Chasing cats", "cat chases") == pytest.approx(1)


@pytest.mark.parametrize(
    ("tokenizer", "message"),
    [
        pytest.param(
            "stem:klingon",
            "no stemmer for 'klingon'; it has .*english",
            marks=pytest.mark.needs("Stemmer"),
        ),
        ("lemma:fr_core_news_xl", "run: python -m spacy download fr_core_news_xl"),
        ("pos:xx_absent", "not installed"),
        ("lemma:french", "such as fr_core_news_sm, not french"),
        ("pos:../model", "`tokenizer` must be one of"),
        ("stems", "`tokenizer` must be one of"),
    ],
)
def test_an_unknown_language(tokenizer, message):
    with pytest.raises((ValueError, ModuleNotFoundError), match=message):
        tokens(["a b"], tokenizer)


def test_a_package_that_is_no_model_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "xx_plain.py").write_text("raise SystemExit")
    (tmp_path / "xx_plain-1.dist-info").mkdir()
    (tmp_path / "xx_plain-1.dist-info/METADATA").write_text("Name: xx_plain\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModuleNotFoundError, match="model xx_plain is not installed"):
        tokens(["a b"], "lemma:xx_plain")


@pytest.mark.parametrize(
    ("tokenizer", "module", "package"),
    [("stem:german", "Stemmer", "PyStemmer"), ("lemma:de_core_news_sm", "spacy", "spacy")],
)
def test_a_missing_library_is_named_with_its_command(monkeypatch, tokenizer, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModuleNotFoundError, match=f'need {package},.*pip install.* "{package}>='):
        tokens(["a b"], tokenizer)
