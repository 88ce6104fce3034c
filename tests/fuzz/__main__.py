"""What .ci/fuzz runs: FOLDER TARGET[+TARGET...] [libFuzzer's flags].

An input's first byte chooses among the targets, so that related ones can share a run.
"""

import logging
import sys
import tempfile
from pathlib import Path
from random import Random
from unittest.mock import patch

import atheris

with atheris.instrument_imports(include=["w2v"]):
    from tests.fuzz.harness import with_odd_value
    from tests.fuzz.targets import TARGETS, attempt, seeds_of

_, folder, run, *flags = sys.argv
if not TARGETS.keys() >= set(names := run.split("+")):
    sys.exit(f"choose from {', '.join(TARGETS)}, or join several with +")


def attempt_one(data):
    name = names[sum(data[:1]) % len(names)]
    attempt(name, Path(scratch, name), data[1:])


def mutated(data, longest, seed):
    if seed % 3:
        return atheris.Mutate(data, longest)
    return (data[:1] + with_odd_value(data[1:], Random(seed)))[:longest]


logging.disable()  # the drop-in's notices
(inputs := Path(folder, run)).mkdir(parents=True, exist_ok=True)
# The sanitizer would spend most of its time marking the room that each corpus reserves.
with (
    tempfile.TemporaryDirectory() as scratch,
    patch("w2v._support.resources.MOST_IN_MEMORY", 2**16),
):
    for place, name in enumerate(names):
        Path(scratch, name).mkdir()
        for number, seed in enumerate(seeds_of(name, Path(scratch, name))):
            (inputs / f"{name}-{number}").write_bytes(bytes([place]) + seed)
    limits = "-timeout=20", "-len_control=0", "-max_len=16384", "-rss_limit_mb=4000"
    arguments = [run, str(inputs), *limits, f"-artifact_prefix={inputs}-", *flags]
    atheris.Setup(arguments, attempt_one, custom_mutator=mutated)
    atheris.Fuzz()
