"""Scores against gensim's."""

import math
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import w2v
from tests.corpora import TEXT
from w2v import Vectors
from w2v.analysis import evaluate_analogies, evaluate_similarity
from w2v.formats.benchmarks import read_analogies, read_word_pairs


def with_gensims(keys, matrix):
    theirs = KeyedVectors(matrix.shape[1])
    theirs.add_vectors(keys, matrix)
    return Vectors(keys, matrix), theirs


def test_similarity_agrees_with_gensim():
    path = datapath("wordsim353.tsv")
    keys = sorted({word for pair in read_word_pairs(path) for word in pair[:2]})[20:]
    ours, theirs = with_gensims(keys, np.random.default_rng(0).normal(size=(len(keys), 9)))
    _, spearman, unknown_percent = theirs.evaluate_word_pairs(path)
    score = evaluate_similarity(ours, path)
    assert score.spearman == pytest.approx(spearman.statistic, abs=1e-4)
    assert (score.covered, score.total) == (round(3.53 * (100 - unknown_percent)), 353)


def fitted_to(path):
    """Ours and gensim's. The two words of a pair differ by their section's offset, and by noise."""
    random, made = np.random.default_rng(0), {}
    for questions in read_analogies(path).values():
        offset = random.normal(size=12)
        for a, b, _, _ in questions:
            made.setdefault(a, random.normal(size=12))
            made.setdefault(b, made[a] + offset + 0.4 * random.normal(size=12))
    keys = random.permutation(list(made)).tolist()
    return with_gensims(keys, np.array([made[key] for key in keys]))


def test_analogies_agree_with_gensim():
    ours, theirs = fitted_to(path := datapath("questions-words.txt"))
    accuracy, sections = theirs.evaluate_word_analogies(path, restrict_vocab=600)
    score = evaluate_analogies(ours, path, restrict=600)
    assert 0.2 < score.accuracy == pytest.approx(accuracy)
    assert score.total == 19_544
    assert {name: (s.correct, s.covered) for name, s in score.sections.items()} == {
        s["section"]: (len(s["correct"]), len(s["correct"]) + len(s["incorrect"]))
        for s in sections[:-1]
    }


def test_every_real_file_of_pairs_gets_gensims_score(real_data):
    plain_copies = {  # of the layouts that gensim cannot read
        "wordsim353-original.csv": "wordsim353-all.txt",
        "simlex999-original.tsv": "simlex999.txt",
    }
    paths = sorted((real_data / "similarity").iterdir())
    keys = sorted({word for path in paths for pair in read_word_pairs(path) for word in pair[:2]})[
        99:
    ]
    ours, theirs = with_gensims(keys, np.random.default_rng(0).normal(size=(len(keys), 9)))
    for path in paths:
        _, spearman, _ = theirs.evaluate_word_pairs(
            path.with_name(plain_copies.get(path.name, path.name))
        )
        score = evaluate_similarity(ours, path)
        assert score.spearman == pytest.approx(spearman.statistic, abs=1e-4), path


@pytest.mark.parametrize("name", ["questions-phrases.txt", "msr.txt"])
def test_real_analogies_get_gensims_score(real_data, name):
    ours, theirs = fitted_to(path := real_data / "analogy" / name)
    accuracy, _ = theirs.evaluate_word_analogies(path)
    assert 0.1 < evaluate_analogies(ours, path).accuracy == pytest.approx(accuracy, abs=1e-4)


def test_no_casing_of_a_given_word_is_an_answer(tmp_path):
    (path := tmp_path / "questions").write_text("a b c d\n")
    keys, matrix = ["a", "b", "c", "C", "d", "D"], [[1, 0], [1, 0], [0, 1], [0, 1], [0, -1], [1, 9]]
    assert evaluate_analogies(Vectors([*keys, "e"], [*matrix, [1, 1]]), path).correct == 1


def test_no_coverage_gives_nan_and_not_a_score(tmp_path):
    (tmp_path / "pairs").write_text("cat dog 9\ncat car 2\ndog sun 1\n")
    (tmp_path / "questions").write_text("man king woman queen\n")
    vectors = Vectors("xy", np.eye(2))
    pairs = evaluate_similarity(vectors, tmp_path / "pairs")
    answers = evaluate_analogies(vectors, tmp_path / "questions")
    assert all(map(math.isnan, [pairs.spearman, answers.accuracy, *pairs.interval]))
    assert (pairs.covered, pairs.total, answers.covered, answers.total) == (0, 3, 0, 1)


def test_a_score_shows_only_its_figures_and_pickles_whole(tmp_path):
    (tmp_path / "pairs").write_text("a b 1\na c 2\nb c 3\na d 5\n")
    score = evaluate_similarity(Vectors("abcd", np.tri(4)), tmp_path / "pairs")
    assert list(vars(score)) == ["spearman", "covered", "total"]
    assert repr(score).startswith("SimilarityScore(spearman=")
    restored = pickle.loads(pickle.dumps(score))
    assert (restored, restored.interval) == (score, score.interval)


def test_an_answer_that_is_part_of_its_question_is_not_covered(tmp_path):
    (path := tmp_path / "questions").write_text("a b c d\na b c C\n")
    score = evaluate_analogies(Vectors("abcd", np.tri(4)), path)
    assert (score.correct, score.covered, score.total) == (1, 1, 2)


def test_other_words_go_through_the_tokenizer_or_are_spelt(tmp_path):
    (path := tmp_path / "pairs").write_text("cat dog 9\ncat! red 1\ncats blue 2\nqqq red 3\n")
    small = {"embedding_dimension": 4, "epochs": 1, "subsampling": None}
    plain, spelling = (
        w2v.SkipGram(TEXT.splitlines(), subwords=subwords, **small).train().vectors
        for subwords in (None, (2, 3))
    )
    assert evaluate_similarity(plain, path).covered == 2
    score = evaluate_similarity(spelling, path)
    assert score.covered == 3
    assert score.outcomes[2] == pytest.approx(spelling.similarity("cats", "blue"))
