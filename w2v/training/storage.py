"""A model's state, to and from the contents of our file."""

import math
import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.files import PathLike
from w2v.formats import native
from w2v.text.pipeline import Pipeline
from w2v.text.vocabulary import Vocabulary
from w2v.training.epochs import Epoch, Totals
from w2v.training.settings import Settings
from w2v.training.state import Mask, Readout, Run, State, StoredCorpus
from w2v.training.weights import Weights
from w2v.vectors.ngrams import NgramIndex
from w2v.vectors.vectors import Vectors


def corpus_beside(checkpoint: PathLike) -> Path:
    return Path(f"{os.path.realpath(checkpoint)}.checkpoint-corpus")


def file_size(state: State, format: str = "w2v") -> int:
    """About that of the model's file, or of its vectors in another format."""
    matrices = {"w2v": 3, "binary": 1}.get(format, 3.2)
    size = int(matrices * state.weights.inputs.nbytes)
    if format != "w2v":
        return size + 24 * len(state.vocabulary)
    return size + state.vocabulary.nbytes + state.weights.ngrams.nbytes


def write_model(
    path: PathLike, state: State, vectors: Vectors, identity: Mapping[str, int] | None = None
) -> None:
    """`vectors` are stored too, so that opening them needs no trainer.

    With the `identity` of its run, the file is a checkpoint.
    """
    keys, of_vectors, about_vectors = vectors._contents()
    share, unpaired, centre = state.readout
    arrays = {"w0": state.weights.inputs, "w1": state.weights.outputs, "unpaired": unpaired}
    arrays |= state.vocabulary.arrays()
    arrays |= {} if centre is None else {"centre": centre}
    metadata = {
        "model": state.kind,
        "settings": state.settings._stored(),
        "history": [_stored(epoch) for epoch in state.history],
        "readout": {"context_share": share, "fixed_centre": centre is not None},
    }
    if identity:
        metadata["run"] = {**identity, "totals": state.run and asdict(state.run.totals)}
        for name in "frozen", "rates":
            if state.run and (array := getattr(state.run, name)) is not None:
                arrays[name] = array
    contents = native.Contents(keys, {**of_vectors, **arrays}, {**about_vectors, **metadata})
    native.write(path, contents)


def read_model(path: PathLike) -> tuple[State, Vectors]:
    keys, arrays, metadata = native.read(path, "model")
    with native.blaming(path):
        kind, settings = metadata["model"], Settings._from_stored(metadata["settings"], arrays)
        if arrays["vectors"].shape[1] != settings.embedding_dimension:
            raise ValueError("its matrices differ in dimension from its settings")
        vocabulary = Vocabulary.from_stored(keys, arrays)
        if kind not in ("skip-gram", "cbow") or not vocabulary.is_possible:
            raise ValueError("its kind of model, or a count, is impossible")
        ngrams = None
        if settings.subwords:
            table = NgramIndex.from_stored(metadata["ngrams"], arrays)
            ngrams = replace(table, used=table.used.copy())
        state = State(
            kind,
            settings,
            vocabulary,
            Weights.copy_of(
                arrays["w0"], arrays["w1"], arrays["ngrams"] if settings.subwords else None
            ),
            ngrams,
            _readout(kind, settings, arrays, metadata.get("readout")),
            tuple(map(_from_stored, metadata["history"])),
        )
        if (run := metadata.get("run")) and run["totals"]:
            state.run = _run(run, arrays, path)
            if not 0 <= state.epochs_done < (settings.epochs or 0):
                raise ValueError("its history does not fit its run")
        vectors = Vectors(keys.all, arrays["vectors"], arrays["counts"])._carrying(
            Pipeline(**settings._only(Pipeline)), state.ngram_rows
        )
        return state, vectors


def upgraded(kind: str, pickled: Mapping[str, Any]) -> dict[str, Any]:
    """A model's attributes, from those in a pickle of the time of format version 1."""
    settings, vocabulary, weights, history = (
        pickled[name] for name in ("_settings", "_vocabulary", "_weights", "_history")
    )
    if "_lone_words" in pickled:
        unpaired = np.isin(np.arange(len(vocabulary)), pickled["_lone_words"])
    else:
        unpaired = _raw_rows(pickled["_vectors"].matrix, weights.inputs)
    run = Run(pickled["_corpus"], 0, pickled["_totals"]) if pickled.get("_corpus") else None
    readout = Readout.usual(kind, settings, unpaired)
    state = State(kind, settings, vocabulary, weights, None, readout, history, run)
    return {"_state": state} | {name: pickled.get(name) for name in ("_vectors", "_divergence")}


def _readout(
    kind: str, settings: Settings, arrays: native.Arrays, stored: Mapping[str, Any] | None
) -> Readout:
    if stored is None:
        return Readout.usual(kind, settings, _raw_rows(arrays["vectors"], arrays["w0"]))
    centre = arrays["centre"].copy() if stored["fixed_centre"] else None
    return Readout(float(stored["context_share"]), arrays["unpaired"].copy(), centre)


def _raw_rows(vectors: Floats, inputs: Floats) -> Mask:
    """In format version 1, this is all that shows which words are unpaired."""
    return np.asarray(np.equal(vectors, inputs).all(axis=1))


def _run(stored: Mapping[str, Any], arrays: native.Arrays, path: PathLike) -> Run:
    totals = Totals(**stored["totals"])
    counts = totals.words_read, totals.words_trained
    are_numbers = all(type(each) in (int, float) and each >= 0 for each in vars(totals).values())
    if not are_numbers or float in map(type, counts):
        raise ValueError("the totals of its epoch are impossible")
    return Run(
        StoredCorpus(corpus_beside(path), stored["corpus"]),
        int(stored["first_epoch"]),
        totals,
        arrays["frozen"].copy() if "frozen" in arrays else None,
        stored["origin"],
        arrays["rates"].copy() if "rates" in arrays else None,
    )


def _stored(epoch: Epoch) -> dict[str, Any]:
    """JSON has no NaN."""
    return asdict(epoch) | ({"loss": None} if math.isnan(epoch.loss) else {})


def _from_stored(fields: dict[str, Any]) -> Epoch:
    epoch = Epoch(**fields)
    return replace(epoch, loss=math.nan) if fields["loss"] is None else epoch
