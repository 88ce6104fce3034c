"""Counting, the vocabulary, and what is left out of it."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from tests.text.reference import counts_of, words_of
from w2v._core.text import Tokens
from w2v.formats import native
from w2v.models.model import state_of
from w2v.text import counting
from w2v.text.corpus import already_encoded, read_more
from w2v.text.settings import ReadingSettings
from w2v.text.summary import ReadingStats
from w2v.text.vocabulary import Vocabulary
from w2v.training.losses import unigram_distribution


@given(
    st.lists(st.lists(st.sampled_from("abcdefg"), max_size=9), max_size=9),
    st.integers(1, 4),
    st.none() | st.integers(1, 5),
    st.booleans(),
)
def test_rare_words_go_and_the_rest_keep_their_order(sentences, min_count, most, as_lines):
    sentences.append(["z"] * min_count)
    counts = Counter(word for sentence in sentences for word in sentence).most_common(most)
    kept = {word: count for word, count in counts if count >= min_count}

    source = map(" ".join, sentences) if as_lines else sentences
    model = w2v.SkipGram(source, min_count=min_count, max_vocabulary=most)

    assert list(model.word2count.items()) == list(kept.items())
    assert list(model.idx2word) == list(kept)
    assert model.word2idx == {word: id for id, word in enumerate(kept)}
    assert (model.vocab_size, model.total_words) == (len(kept), sum(kept.values()))
    thinned = ([word for word in sentence if word in kept] for sentence in sentences)
    assert decode(state_of(model).run.corpus) == [sentence for sentence in thinned if sentence]


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_large_vocabulary_is_counted_alike_on_any_threads(threads):
    numbers = np.random.default_rng(0).zipf(1.2, (3000, 100))
    sentences = [[f"w{n}" for n in row] for row in numbers.tolist()]
    lines = map(" ".join, sentences)
    corpus = w2v.Corpus(lines, tokenizer="whitespace", min_count=1, threads=threads)
    counts = Counter(word for sentence in sentences for word in sentence)
    assert list(counts_of(corpus).items()) == counts.most_common()
    assert decode(corpus) == sentences


def test_a_file_of_one_line_is_counted_in_many_blocks(tmp_path, monkeypatch):
    lengths = []

    class Watched:
        of_strings = Tokens.of_strings

        def of_text(text, table):
            lengths.append(len(text))
            return Tokens.of_text(text, table)

    monkeypatch.setattr(counting, "Tokens", Watched)
    (path := tmp_path / "line.txt").write_text("one two " * 2_000_000)
    corpus = w2v.Corpus(path, threads=2)
    assert (len(corpus), sum(counts_of(corpus).values())) == (1, 4_000_000)
    assert max(lengths) < 0.1 * sum(lengths)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([], "holds no words"),
        (["", " ... "], "holds no words"),
        (["a b a"], "no word reaches `min_count=5`.*'a', has a count of 2"),
        (["101 202"] * 9, "deleted 18 numbers.*tokenizer='unicode'"),
    ],
)
def test_an_empty_vocabulary_says_why(lines, reason):
    with pytest.raises(ValueError, match=f"the vocabulary is empty: .*{reason}"):
        w2v.Corpus(lines, tokenizer="clean")


def test_product_codes_are_not_merged_in_silence():
    lines = ["sku101 sku202"] * 9
    with pytest.warns(UserWarning, match="tokenizer='whitespace'"):
        w2v.Corpus(lines, tokenizer="clean")
    assert words_of(w2v.Corpus(lines)) == ("sku101", "sku202")


def test_counts_past_32_bits():
    vocabulary = Vocabulary("ab", np.array([3_000_000_000, 2_000_000_000]))
    assert vocabulary.total == 5_000_000_000
    assert unigram_distribution(vocabulary.counts, 1).tolist() == pytest.approx([0.6, 0.4])


def test_models_share_a_corpus_unless_a_setting_conflicts():
    corpus = w2v.Corpus(["A b c"], min_count=1, tokenizer="whitespace")
    assert w2v.CBOW(corpus).settings.tokenizer == "whitespace"
    assert w2v.SkipGram(corpus, min_count=1, threads=3).idx2word == ("A", "b", "c")
    with pytest.raises(ValueError, match="`min_count=2` conflicts"):
        w2v.SkipGram(corpus, min_count=2)


def test_a_file_that_says_no_word_was_read_still_has_a_summary():
    corpus = already_encoded(w2v.Corpus(["a b", "a b"], min_count=1))
    assert replace(corpus, stats=ReadingStats(0, 2, 0, 0)).summary().words_read == 0


@pytest.mark.parametrize(
    "wrong",
    [
        {"ids": np.uint32([0, 1, 0])},
        {"ids": np.uint32([0, 1, 0, 2])},
        {"offsets": np.int64([0, 4, 4])},
        {"stats": ReadingStats(4, 2, 0, 10**400)},
        {"vocabulary": Vocabulary("ab", np.int64([5, -1]))},
    ],
)
def test_a_file_whose_parts_disagree_is_refused_despite_its_checksum(wrong, tmp_path):
    corpus = already_encoded(w2v.Corpus(["a b", "a b"], min_count=1))
    native.write(tmp_path / "corpus.w2v", replace(corpus, **wrong).contents())
    with pytest.raises(ValueError, match=r"do not fit together|(count|reading) is impossible"):
        w2v.Corpus.load(tmp_path / "corpus.w2v")


@pytest.mark.parametrize(("context", "words"), [("left", "ad"), ("right", "cd"), ("both", "d")])
def test_words_that_never_have_a_neighbour(context, words):
    corpus = already_encoded(w2v.Corpus(["a b c", "a b", "b c", "d"], min_count=1))
    assert set(compress(corpus.vocabulary.words, corpus.unpaired(context))) == set(words)


def test_more_text_as_a_corpus_must_be_spelt_alike():
    model = w2v.SkipGram(["A b"] * 5, tokenizer="words")
    known, reading = state_of(model).vocabulary, model.settings.only(ReadingSettings)
    with pytest.raises(ValueError, match=r"`tokenizer='unicode'`.*two spellings"):
        read_more(w2v.Corpus(["c d"] * 5), reading, set(), known)
    more = read_more(w2v.Corpus([["C", "a"]] * 5), reading, set(), known)
    assert decode(more) == [["C", "a"]] * 5
