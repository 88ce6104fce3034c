"""A word that is no key goes through the model's own tokenizer."""

import numpy as np
import pytest

import w2v
from tests.corpora import two_topics
from w2v import analysis
from w2v.baselines import cooccurrence
from w2v.cli import main
from w2v.vectors.vectors import table_of

NAMES = {"cat": "Paris", "dog": "Việt", "hen": "New York", "fox": "running", "red": "kings"}
LINES = [" ".join(NAMES.get(word, word) for word in line) for line in two_topics(200)]
QUICK = {"embedding_dimension": 12, "epochs": 3, "threads": 1}


@pytest.fixture(scope="module", params=[None, (3, 5)], ids=["words", "subwords"])
def vectors(request):
    phrases = w2v.Phrases(LINES, threshold=10)
    return w2v.SkipGram(LINES, phrases=phrases, subwords=request.param, **QUICK).train().vectors


@pytest.mark.parametrize(
    ("word", "key"),
    [
        ("Paris", "paris"),
        (" PARIS?", "paris"),
        ("Vie\u0323\u0302t", "việt"),
        ("New York", "new_york"),
    ],
)
def test_every_query_gives_the_keys_answer(vectors, word, key):
    queries = [
        lambda w: vectors[w].tolist(),
        lambda w: vectors.most_similar(w),
        lambda w: vectors.most_similar({w: 2, "blue": -1}, method="mul"),
        lambda w: vectors.most_similar("cow", among=[w, "pig"]),
        lambda w: vectors.analogy("cow", w, "blue"),
        lambda w: vectors.neighbours([w])[0].tolist(),
        lambda w: vectors.similarity(w, "cow"),
        lambda w: vectors.odd_one_out([w, "pink", "blue", "teal"]) == w,
        lambda w: analysis.project(vectors, ["cow", "blue"], "pink", w),
        lambda w: analysis.Relation(vectors, [(w, "cow")]).apply(w),
        lambda w: analysis.Alignment(vectors, vectors).translate(w),
    ]
    assert word not in vectors
    assert [query(word) for query in queries] == [query(key) for query in queries]


def test_a_subset_takes_only_keys(vectors):
    with pytest.raises(KeyError, match="did you mean 'paris'"):
        vectors.subset(["Paris"])


def test_a_key_stands_for_itself():
    vectors = w2v.SkipGram(LINES, **QUICK).train().update([["Paris", "blue"]] * 50).train().vectors
    assert vectors.similarity("Paris", "paris") < 0.9
    np.testing.assert_array_equal(vectors["PARIS"], vectors["paris"])


def test_an_unknown_word_is_spelt_in_the_models_case_or_refused(vectors):
    if table_of(vectors).ngrams:
        np.testing.assert_array_equal(vectors["KING"], vectors["king"])
        np.testing.assert_array_equal(vectors["Blue-Green"], vectors["blue-green"])
        return
    with pytest.raises(KeyError, match=r"'KING' is not in the vocabulary; did you mean 'kings'"):
        vectors.most_similar("KING")
    with pytest.raises(KeyError, match=r"splits it into \['blue', 'green'\]"):
        vectors.most_similar("Blue-Green")


def test_a_stemmed_model_answers_for_the_stem_in_queries_and_benchmarks(tmp_path):
    vectors = w2v.SkipGram(LINES, tokenizer="stem", **QUICK).train().vectors
    assert vectors.most_similar("running") == vectors.most_similar("run")

    def scores(run, king):
        (pairs := tmp_path / "pairs").write_text(f"{run} cow 9\n{king} cow 1\n{king} blue 8\n")
        (questions := tmp_path / "questions").write_text(
            f": a\n{run} cow {king} blue\ncow cows run {run}\n"
        )
        similarity = analysis.evaluate_similarity(vectors, pairs)
        analogies = analysis.evaluate_analogies(vectors, questions)
        return similarity.covered, analogies.covered, similarity.spearman, analogies.correct

    assert scores("Running", "kings") == scores("run", "king")
    assert scores("Running", "kings")[:2] == (3, 1)


def test_a_tokenizer_that_was_not_saved_leaves_an_ordinary_error(tmp_path):
    model = w2v.SkipGram(LINES, tokenizer=lambda line: line.upper().split(), **QUICK).train()
    assert model.similarity("cow", "COW") == pytest.approx(1)
    model.save(tmp_path / "m.w2v")
    with pytest.raises(KeyError, match="did you mean 'COW'"):
        w2v.Vectors.load(tmp_path / "m.w2v")["cow"]


@pytest.mark.parametrize(
    "settings", [{"delimiter": " "}, {"tokenizer": lambda s: [s.split()[1], "x"]}]
)
def test_a_word_that_the_tokenizer_fails_on_is_simply_unknown(settings):
    vectors = w2v.SkipGram(LINES, **settings, **QUICK).train().vectors
    with pytest.raises(KeyError, match="not in the vocabulary"):
        vectors['"milk']


def test_counts_are_asked_for_alike():
    counts = cooccurrence(LINES)
    assert counts["Paris", "COW"] == counts["paris", "cow"] > 0


@pytest.mark.parametrize(
    "command",
    [
        "similar {m} {w}",
        "similar {m} cow + {w} - blue",
        "similar {m} cow --among {file}",
        "analogy {m} cow {w} blue",
        "axis {m} cow --from blue --to {w}",
        "translate {m} {m} {w}",
    ],
)
def test_commands(vectors, command, tmp_path, capsys):
    vectors.save(model := tmp_path / "m.w2v")

    def output(word):
        (file := tmp_path / "among").write_text(f"{word}\npig\n")
        with pytest.raises(SystemExit, match="0"):
            main(command.format(m=model, w=word, file=file).split())
        return capsys.readouterr()

    assert output("Paris") == output("paris")
    assert output("«Paris»").out == output("paris").out != ""
