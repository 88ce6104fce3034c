"""The fuzzers' harnesses read their seeds rightly, and survive a few mutations of those."""

from random import Random

import pytest

import w2v
from tests.fuzz.harness import may_refuse, with_odd_value
from tests.fuzz.targets import TARGETS, attempt, seeds_of

SLOW = "events", "columns", "parquet", "recommender"  # each input starts DuckDB


@pytest.mark.unix
@pytest.mark.parametrize("name", TARGETS)
def test_seeds_and_mutations(name, tmp_path):
    random = Random(0)
    for seed, expected in seeds_of(name, tmp_path).items():
        assert attempt(name, tmp_path, seed) == expected
        for _ in range(1 if name in SLOW else 10):
            mutant = bytearray(seed)
            mutant[random.randrange(len(seed))] = random.choice(b"\0\n -0129\xff")
            attempt(name, tmp_path, bytes(mutant))
            attempt(name, tmp_path, with_odd_value(seed, random))


def test_only_our_own_errors_are_refusals():
    with may_refuse():
        w2v.Vectors(["a", "a"], [[1], [2]])
    with pytest.raises(ValueError, match="invalid literal"), may_refuse():
        int("a")
