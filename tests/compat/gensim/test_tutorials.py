"""The calls that gensim's tutorials make for Word2Vec, FastText and the word mover's distance."""

import io
import os
import tempfile

import pytest

from w2v.compat.gensim import FastText, LineSentence, Word2Vec, downloader, utils
from w2v.compat.gensim.parsing.preprocessing import STOPWORDS
from w2v.compat.gensim.test.utils import LeeCorpus, datapath

pytestmark = pytest.mark.filterwarnings("ignore:.*invalid escape sequence")  # in POT's source

NEWS = [word for word in ("the", "police", "left", "this", "city") if word not in STOPWORDS]


@pytest.fixture(scope="module")
def lee():
    return Word2Vec(LeeCorpus(), vector_size=16, compute_loss=True, workers=1)


def check_queries(table):
    assert table.doesnt_match(NEWS) in NEWS
    assert len(table.most_similar(NEWS, topn=5)) == 5
    assert table.wmdistance(NEWS, NEWS) < table.wmdistance(NEWS, ["cricket", "match"])
    assert table.evaluate_word_analogies(datapath("questions-words.txt"))[1][-1]["incorrect"]
    assert table.evaluate_word_pairs(datapath("wordsim353.tsv"))[2] < 100


@pytest.mark.needs("gensim")
def test_a_model_is_saved_and_goes_on_with_words_that_are_too_rare_to_count(lee):
    assert lee.get_latest_training_loss() > 0
    with tempfile.NamedTemporaryFile() as file:
        lee.save(file.name)
        model = Word2Vec.load(file.name)
    model.build_vocab(more := [["Unheard", "of"]], update=True)
    assert model.train(more, total_examples=model.corpus_count, epochs=model.epochs)[1] == 10


@pytest.mark.needs("gensim")
def test_downloads_are_queried_and_trained_on(lee, monkeypatch):
    monkeypatch.setattr(downloader, "BASE_DIR", ".")
    for name in (google := "word2vec-google-news-300"), "text8":
        os.mkdir(name)
    lee.wv.save_word2vec_format(f"{google}/{google}.gz", binary=True)
    utils.save_as_line_sentence(LeeCorpus(), "text8/text8.gz")
    check_queries(downloader.load(google))
    with utils.open(downloader.load("text8").fn) as file:
        start = LineSentence(io.StringIO(file.read(9999)))
    assert "the" in Word2Vec(start, sg=1, hs=1).wv


@pytest.mark.needs("gensim")
def test_fasttext_knows_an_unseen_word():
    model, path = FastText(vector_size=16, bucket=5000, workers=1), datapath("lee_background.cor")
    model.build_vocab(corpus_file=path)
    model.train(corpus_file=path, epochs=1, total_words=model.corpus_total_words)
    assert "nights" not in model.wv.key_to_index
    assert model.wv.similarity("night", "nights") > 0.5
    check_queries(model.wv)
