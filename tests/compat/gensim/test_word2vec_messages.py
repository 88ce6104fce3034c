"""What the models refuse, warn of and log."""

import logging
from pathlib import Path

import gensim.models as theirs
import pytest

import w2v.compat.gensim as ours
from tests.compat.alike import outcome
from tests.compat.gensim.rig import SMALL, TOPICS, again, keep_sevens
from tests.corpora import TEXT
from w2v.compat.gensim import Word2Vec


@pytest.mark.parametrize(
    "statement",
    [
        "Word2Vec([])",
        "Word2Vec(5)",
        "Word2Vec(text, min_count=10**6)",
        "Word2Vec(text, corpus_file='text')",
        "Word2Vec(corpus_file='absent')",
        "Word2Vec(text, hs=0, negative=0)",
        "Word2Vec(text, size=10)",
        "Word2Vec().build_vocab()",
        "Word2Vec().build_vocab(text, update=True)",
        "Word2Vec().train(text, total_examples=1, epochs=1)",
        "Word2Vec().load('text')",
        "Word2Vec.load('absent')",
        "Word2Vec(word2vec.LineSentence('latin'))",
        "word2vec.PathLineSentences('absent')",
        "FastText(word_ngrams=2)",
        "FastText(text, max_n=0, epochs=1).wv['unheard']",
        "model.train(text, epochs=1)",
        "model.train(text, total_examples=1)",
        "model.train(text, total_examples=1, epochs=0)",
        "model.train(corpus_file='text', total_examples=1, epochs=1)",
        "model.score(text)",
        "Word2Vec(text, hs=1, negative=0, epochs=1).predict_output_word(['cat'])",
    ],
)
def test_errors_have_gensims_types(statement):
    Path("text").write_text(TEXT)
    Path("latin").write_bytes(b"caf\xe9\n")
    mine, expected = (
        outcome(eval, statement, vars(m) | {"text": TOPICS, "model": m.Word2Vec(TOPICS[:20])})
        for m in (ours.models, theirs)
    )
    assert issubclass(expected, Exception)
    assert mine is expected


@pytest.mark.parametrize(
    ("error", "message", "options"),
    [
        (ValueError, "`workers`", {"workers": -1}),
        (ValueError, "`alpha`", {"alpha": float("nan")}),
        (ValueError, "`window`", {"window": 2.5}),
        (ValueError, "`sg`", {"sg": 2}),
        (RuntimeError, "diverged.*`alpha=50`", {"alpha": 50}),
        (RuntimeError, "diverged", {"alpha": 1e6, "hs": 1}),
        (TypeError, "LineSentence", {"sentences": "corpus.txt"}),
        (TypeError, "item 1", {"sentences": [["red", "fox"], "red hen"]}),
        (TypeError, "sentence 1 holds the token None", {"sentences": [["red"], [None]]}),
        (TypeError, "instances of CallbackAny2Vec", {"callbacks": [ours.CallbackAny2Vec]}),
    ],
)
def test_what_gensim_gets_silently_wrong_is_refused(error, message, options):
    with pytest.raises(error, match=message):
        Word2Vec(**{"sentences": TOPICS} | SMALL | options)


def test_no_argument_is_ignored_in_silence():
    model = Word2Vec(TOPICS, hs=1, **SMALL)
    for name, call in {
        "hashfxn": lambda: Word2Vec(hashfxn=len),
        "trim_rule": lambda: Word2Vec(trim_rule=keep_sevens),
        "callbacks": lambda: Word2Vec(callbacks=[ours.CallbackAny2Vec()]),
        "queue_factor": lambda: again(model, queue_factor=9),
        "chunksize": lambda: model.score(TOPICS, chunksize=9),
        "sep_limit": lambda: model.save("model", sep_limit=0),
    }.items():
        with pytest.warns(UserWarning, match=f"`{name}` has no effect"):
            call()
    for error, call in (
        (ValueError, lambda: again(model, word_count=5)),
        (TypeError, lambda: again(model, epoch=5)),
        (TypeError, lambda: model.build_vocab(TOPICS, updat=True)),
        (ValueError, lambda: ours.KeyedVectors(2, mapfile_path="file")),
        (ValueError, lambda: Word2Vec.load("model", mmap="r+")),
    ):
        assert outcome(call) is error


@pytest.mark.parametrize(
    ("call", "notice"),
    [
        (lambda m: m.build_vocab(["human", "machine"]), "not lists of tokens"),
        (lambda m: again(m), "rate goes back up"),
        (lambda m: again(m, start_alpha=1e-6), "below `min_alpha`"),
        (lambda m: again(m, total_examples=7), "600 sentences, not 7"),
        (lambda m: again(m, [["unheard"]]), "no word of the corpus"),
        (lambda m: again(m, [["cat"], ["dog"]]), "no sentence has two words"),
        (lambda m: Word2Vec(TOPICS, hs=1, epochs=1), "both losses"),
        (lambda m: Word2Vec(max_vocab_size=3).build_vocab(TOPICS), "of 16 words"),
    ],
)
def test_doubtful_runs_are_logged(call, notice, caplog):
    model = Word2Vec(TOPICS, **SMALL)
    assert not caplog.text
    call(model)
    assert notice in caplog.text


def test_progress_is_logged_when_asked_for(caplog):
    caplog.set_level(logging.INFO)
    model = Word2Vec(**SMALL)
    model.build_vocab(TOPICS, progress_per=100)
    again(model, report_delay=0)
    for line in "read 600 sentences", "epoch 2: 100% done", "epoch 2: 6000 words trained":
        assert line in caplog.text
