"""Which weights, and how many components, suit the STS Benchmark."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from studies.material import Material, Table, means
from w2v.analysis import SentenceEncoder, evaluate_sentences

_ENCODERS: dict[str, dict[str, Any]] = {
    "Mean, no components": {"weighting": "mean", "components": 0},
    "TF-IDF, no components": {"weighting": "tfidf", "components": 0},
    "SIF, no components": {"components": 0},
    "SIF, 1 component": {"components": 1},
    "SIF, 5 components": {"components": 5},
    "**The default**: SIF, 10 components": {},
    "SIF, 30 components": {"components": 30},
    "Mean, 10 components": {"weighting": "mean"},
    "TF-IDF, 10 components": {"weighting": "tfidf"},
    "The default, with smoothing 1e-2": {"smoothing": 1e-2},
    "The default, with smoothing 1e-4": {"smoothing": 1e-4},
}


def encoders(material: Material) -> Table:
    files = [material.data / f"sts/sts-{part}.csv" for part in ("train", "dev", "test")]
    yield "Encoder", "Train", "Dev", "Test"
    for name, settings in _ENCODERS.items():
        encoder = SentenceEncoder(material.english.vectors, **settings)
        yield name, *means([[evaluate_sentences(encoder, file).spearman for file in files]])


def little_text(material: Material) -> Table:
    """The training pairs are shuffled and cut into small files, and each is fitted by itself."""
    lines = (material.data / "sts/sts-train.csv").read_text("utf-8").rstrip("\n").split("\n")
    shuffled = np.random.default_rng(0).permutation(lines)
    choices = [SentenceEncoder(material.english.vectors, components=n) for n in (0, 1, 10, None)]
    yield "Sentences fitted", "No components", "1", "10", "The default"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "part.tsv"
        for pairs in 10, 50, 250:
            runs = []
            for part in np.array_split(shuffled, len(lines) // pairs):
                file.write_text("\n".join(part[:pairs]), "utf-8")
                runs.append([evaluate_sentences(encoder, file).spearman for encoder in choices])
            yield 2 * pairs, *means(runs)
