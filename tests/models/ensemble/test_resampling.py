from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from w2v.models.ensemble.resampling import bootstrap_sample, read_for_resampling
from w2v.text.corpus import read_corpus

LINES = [["all", f"own{n}"] for n in range(400)]
CORPUS = read_corpus(LINES, {"min_count": 1})


@given(st.lists(st.integers(0, 399), min_size=1, max_size=30))
def test_a_sample_is_the_corpus_of_those_sentences(numbers):
    sample, expected = CORPUS.sample(np.array(numbers)), [LINES[n] for n in numbers]
    assert decode(sample) == expected
    assert sample.vocabulary.counts_by_word == Counter(word for line in expected for word in line)
    assert (np.diff(sample.vocabulary.counts) <= 0).all()


def test_samples_vary_as_a_bootstrap_does_and_together_hold_each_line_alike():
    samples = [
        Counter(line[1] for line in decode(bootstrap_sample(CORPUS, n, 8, 0))) for n in range(8)
    ]
    times = np.array([[sample[own] for _, own in LINES] for sample in samples])
    assert (times.sum(axis=0) == 8).all()
    assert times.var(axis=0, ddof=1).mean() == pytest.approx(1, abs=0.1)
    assert abs(times.mean(axis=1) - 1).max() < 0.2


def test_a_row_or_a_file_is_drawn_whole(tmp_path):
    texts = [f"One {n}.\nTwo {n}." for n in range(10)]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_text(text)
    expected = [["one", str(n), "two", str(n)] for n in range(10)]
    frame, every = pd.DataFrame({"text": [*texts, None]}), {"min_count": 1}
    assert decode(read_for_resampling(frame, False, every)) == expected
    assert decode(read_for_resampling(tmp_path, True, every)) == expected
    assert read_for_resampling(tmp_path, False, every).sentences == 20


def test_one_long_line_cannot_be_resampled():
    with pytest.raises(ValueError, match="has 1 line; put each paragraph on a line"):
        w2v.Ensemble(["a b c " * 100], resample=True)
