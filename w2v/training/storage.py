"""A model's state, to and from the contents of our file."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v.formats import native
from w2v.formats.native import Contents
from w2v.text.corpus import CorpusInfo, ShardedCorpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.epochs import Epoch, Totals
from w2v.training.settings import SETTINGS_BY_KIND, Settings
from w2v.training.state import ModelState, Readout, Run, StoredCorpus
from w2v.training.weights import Weights
from w2v.vectors.subwords import NgramIndex
from w2v.vectors.vectors import table_of


def corpus_beside(checkpoint: PathLike) -> Path:
    return Path(f"{os.path.realpath(checkpoint)}.checkpoint-corpus")


def file_size(state: ModelState, format: str = "w2v") -> int:
    """About that of the model's file, or of its vectors in another format."""
    matrices = {"w2v": 3, "binary": 1, "parquet": 1, "model2vec": 1}.get(format, 3.2)
    weights = state.weights
    rows = weights.documents if state.documents and format != "w2v" else weights.inputs
    size = int(matrices * rows.nbytes)
    if format != "w2v":
        return size + 24 * len(rows)
    return size + state.vocabulary.nbytes + weights.ngrams.nbytes + weights.documents.nbytes


def run_identity(run: Run) -> dict[str, int]:
    """What tells one run from another."""
    corpus = run.corpus
    identity = {"corpus": corpus.checksum, "first_epoch": run.first_epoch, "origin": run.origin}
    return identity | ({"workers": len(corpus.shards)} if isinstance(corpus, ShardedCorpus) else {})


def model_contents(state: ModelState, identity: Mapping[str, int] | None = None) -> Contents:
    """The vectors are stored too, so that opening them needs no trainer.

    With the `identity` of its run, the file is a checkpoint.
    """
    table = table_of(vectors) if (vectors := state.snapshots.get("vectors")) else state.table()
    keys, of_vectors, about_vectors = table.contents()
    share, unpaired, centre = state.readout
    arrays = {"w0": state.weights.inputs, "w1": state.weights.outputs, "unpaired": unpaired}
    arrays |= state.vocabulary.arrays()
    arrays |= {} if centre is None else {"centre": centre}
    if state.documents:  # a checkpoint goes on from the rows as they are in training
        rows = state.weights.documents if identity else state.document_rows()
        arrays |= state.documents.named("documents") | {"documents": rows}
    metadata = {
        "model": state.kind,
        "settings": state.settings.stored(),
        "history": stored_history(state.history),
        "readout": {"context_share": share, "fixed_centre": centre is not None},
    }
    if identity:
        metadata["run"] = {**identity, "totals": state.run and asdict(state.run.totals)}
        for name in "frozen", "rates":
            if state.run and (array := getattr(state.run, name)) is not None:
                arrays[name] = array
    return Contents(keys, {**of_vectors, **arrays}, {**about_vectors, **metadata})


def read_model(path: PathLike) -> ModelState:
    contents = native.load(path, "model")
    with native.blaming(path):
        return model_from(contents, lambda checksum: StoredCorpus(corpus_beside(path), checksum))


def stored_settings(contents: Contents) -> Settings:
    if (kind := contents.metadata["model"]) not in SETTINGS_BY_KIND:
        raise ValueError("its kind of model is impossible")
    return SETTINGS_BY_KIND[kind].from_stored(contents.metadata["settings"], contents.arrays)


def model_from(
    contents: Contents, text_of: Callable[[int], CorpusInfo | StoredCorpus]
) -> ModelState:
    """`text_of` gives an unfinished run's corpus, from its checksum."""
    keys, arrays, metadata = contents
    kind, settings = metadata["model"], stored_settings(contents)
    if arrays["vectors"].shape[1] != settings.embedding_dimension:
        raise ValueError("its matrices differ in dimension from its settings")
    index = ngrams = None
    if settings.subwords:
        index = NgramIndex.from_stored(metadata["ngrams"], arrays)
        index, ngrams = replace(index, used=index.used.copy()), arrays["ngrams"]
    vocabulary = Vocabulary.from_stored(keys, arrays)
    documents = arrays["documents"] if kind == "doc2vec" else None
    weights = Weights.copy_of(arrays["w0"], arrays["w1"], ngrams, documents)
    readout = _readout(kind, settings, arrays, metadata.get("readout"))
    history = history_from(metadata["history"])
    state = ModelState(kind, settings, vocabulary, weights, index, readout, history)
    if documents is not None:
        state.documents = Keys.from_named("documents", arrays)
        if not 0 < len(state.documents) == len(documents) or state.documents.repeated:
            raise ValueError("its ids do not fit its documents")
    if (run := metadata.get("run")) and run["totals"]:
        state.run = _run(run, arrays, text_of(run["corpus"]))
        if not 0 <= state.epochs_done < (settings.epochs or 0):
            raise ValueError("its history does not fit its run")
        if settings.stepsize is None:
            raise ValueError("its run has no step size")
    state.snapshots["vectors"] = vectors = state.snapshot(np.array(arrays["vectors"], np.float32))
    _ = table_of(vectors).lengths  # which refuses values that are not finite
    return state


def stored_history(history: Iterable[Epoch]) -> list[dict[str, Any]]:
    """JSON has no NaN."""
    return [asdict(e) | {"loss": None if math.isnan(e.loss) else e.loss} for e in history]


def history_from(stored: Iterable[dict[str, Any]]) -> tuple[Epoch, ...]:
    return tuple(Epoch(**e | {"loss": math.nan} if e["loss"] is None else e) for e in stored)


def _readout(
    kind: str, settings: Settings, arrays: native.Arrays, stored: Mapping[str, Any] | None
) -> Readout:
    if stored is None:  # in format version 1, only their raw rows show which words are unpaired
        unpaired = np.equal(arrays["vectors"], arrays["w0"]).all(axis=1)
        return Readout.usual(kind, settings, np.asarray(unpaired))
    centre = arrays["centre"].copy() if stored["fixed_centre"] else None
    return Readout(float(stored["context_share"]), arrays["unpaired"].copy(), centre)


def _run(stored: Mapping[str, Any], arrays: native.Arrays, text: CorpusInfo | StoredCorpus) -> Run:
    totals = Totals(**stored["totals"])
    counts = totals.words_read, totals.words_trained
    are_numbers = all(type(x) in (int, float) and 0 <= x < 1e308 for x in vars(totals).values())
    if not are_numbers or float in map(type, counts):
        raise ValueError("the totals of its epoch are impossible")
    return Run(
        text,
        int(stored["first_epoch"]),
        totals,
        arrays["frozen"].copy() if "frozen" in arrays else None,
        stored["origin"],
        arrays["rates"].copy() if "rates" in arrays else None,
    )
