"""The fuzzers' harnesses read their seeds rightly, and survive a few mutations of those."""

import numpy as np
import pytest

from tests.fuzz.targets import TARGETS, attempt


@pytest.mark.parametrize("name", TARGETS)
def test_seeds_and_mutations(name, tmp_path):
    random = np.random.default_rng(0)
    for seed, expected in TARGETS[name].seeds(tmp_path).items():
        assert attempt(name, tmp_path, seed) == expected
        for _ in range(20):
            mutant = bytearray(seed)
            mutant[random.integers(len(seed))] = random.choice(list(b"\0\n -0129\xff"))
            attempt(name, tmp_path, bytes(mutant))
