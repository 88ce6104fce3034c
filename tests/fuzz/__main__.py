"""What .ci/fuzz runs: FOLDER TARGET [libFuzzer's flags]."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["w2v"]):
    from tests.fuzz.targets import TARGETS, attempt

_, folder, name, *flags = sys.argv
if name not in TARGETS:
    sys.exit(f"choose from {', '.join(TARGETS)}")
(inputs := Path(folder, name)).mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    for number, seed in enumerate(TARGETS[name].seeds(Path(scratch))):
        (inputs / f"seed-{number}").write_bytes(seed)
    limits = "-timeout=20", "-len_control=0", "-rss_limit_mb=4000", f"-artifact_prefix={inputs}-"
    atheris.Setup([name, str(inputs), *limits, *flags], partial(attempt, name, Path(scratch)))
    atheris.Fuzz()
