"""The words of a count model, which its vectors carry as a trained model's do."""

import warnings
from typing import NamedTuple, Self

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.keys import Keys
from w2v.text.pipeline import Pipeline
from w2v.text.settings import ReadingSettings
from w2v.text.vocabulary import Vocabulary
from w2v.vectors.vectors import Vectors

_NOTABLE_SHARE_OF_ZEROS = 0.01  # headings make a few in any real text


class Words(NamedTuple):
    keys: Keys
    vocabulary: Vocabulary
    reading: ReadingSettings

    @classmethod
    def of(cls, vocabulary: Vocabulary, reading: ReadingSettings) -> Self:
        return cls(Keys.of(vocabulary.words), vocabulary, reading)

    def with_rows(self, matrix: Floats, remedy: str) -> Vectors:
        """`remedy` tells how to get fewer rows of zeros."""
        zeros = np.flatnonzero(~matrix.any(axis=1))
        if len(zeros) == len(matrix):
            raise ValueError(f"every word would get a vector of zeros; {remedy}")
        if len(zeros) > _NOTABLE_SHARE_OF_ZEROS * len(matrix):
            warnings.warn(
                f"{len(zeros):,} of {len(matrix):,} words, such as "
                f"{self.vocabulary.words[zeros[0]]!r:.60}, get a vector of zeros; {remedy}",
                stacklevel=3,
            )
        vectors = Vectors._around(self.keys, matrix, self.vocabulary.counts)
        return vectors._carrying(Pipeline(**self.reading._only(Pipeline)), None)
