"""A model's parts, to and from the contents of our file."""

import math
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from w2v._support.files import PathLike
from w2v.formats import native
from w2v.text.vocabulary import Vocabulary
from w2v.training.epochs import Epoch
from w2v.training.settings import Settings
from w2v.training.weights import Weights
from w2v.vectors.vectors import Vectors


class Parts(NamedTuple):
    kind: str
    settings: Settings
    history: tuple[Epoch, ...]
    vocabulary: Vocabulary
    weights: Weights
    vectors: Vectors  # stored too, so that opening them needs no trainer


def write_model(path: PathLike, parts: Parts) -> None:
    keys, arrays, _ = parts.vectors._contents()
    matrices = {"w0": parts.weights.inputs, "w1": parts.weights.outputs}
    metadata = {
        "model": parts.kind,
        "settings": parts.settings._stored(),
        "history": [_stored(epoch) for epoch in parts.history],
    }
    native.write(path, native.Contents(keys, {**arrays, **matrices}, metadata))


def read_model(path: PathLike) -> Parts:
    keys, arrays, metadata = native.read(path)
    if "model" not in metadata:
        raise ValueError(f"{path} holds vectors but no model; open it with Vectors.load")
    try:
        settings = Settings._from_stored(metadata["settings"])
        if any(arrays[m].shape[1] != settings.embedding_dimension for m in ("vectors", "w0", "w1")):
            raise ValueError("its matrices differ in dimension from its settings")
        if metadata["model"] not in ("skip-gram", "cbow") or not (arrays["counts"] > 0).all():
            raise ValueError("its kind of model, or a count, is impossible")
        return Parts(
            metadata["model"],
            settings,
            tuple(map(_from_stored, metadata["history"])),
            Vocabulary(keys.all, arrays["counts"].copy()),
            Weights.copy_of(arrays["w0"], arrays["w1"]),
            Vectors(keys.all, arrays["vectors"], arrays["counts"]),
        )
    except (KeyError, TypeError, ValueError) as error:
        raise native.damaged(path, error) from error


def _stored(epoch: Epoch) -> dict[str, Any]:
    """JSON has no NaN."""
    return asdict(epoch) | ({"loss": None} if math.isnan(epoch.loss) else {})


def _from_stored(fields: dict[str, Any]) -> Epoch:
    epoch = Epoch(**fields)
    return replace(epoch, loss=math.nan) if fields["loss"] is None else epoch
