"""Pickles of w2v 0.1.0, which held its classes as they were laid out then.

Nothing else in the package knows of that layout. Like any unpickling, this runs the file's code.
"""

import io
import os
import pickle
import zlib
from dataclasses import astuple, replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.streams import read_bytes
from w2v.analysis.evaluation import Score
from w2v.baselines.sparse import CountedWords
from w2v.compat.gensim import KeyedVectors, Word2Vec
from w2v.compat.gensim._saving import Saved
from w2v.models.word2vec import Model
from w2v.text.corpus import Corpus, EncodedCorpus, ReadingStats, ShardedCorpus, already_encoded
from w2v.text.files import Fingerprints
from w2v.text.settings import ReadingSettings
from w2v.text.vocabulary import Vocabulary
from w2v.training.state import ModelState, Run
from w2v.vectors.vectors import Vectors, table_of

# Where the classes and functions that such a pickle can name are now.
_MODULES = (
    "_support.keys text.corpus text.phrases text.settings text.vocabulary vectors.subwords "
    "vectors.vectors training.cluster.pool training.state training.storage training.weights "
    "models.word2vec analysis.alignment analysis.evaluation analysis.sentences analysis "
    "baselines.sparse baselines compat.gensim.models.phrases"
)
_RENAMED = {
    "State": "ModelState",
    "Pipeline": "Tokenization",
    "Spellings": "Subwords",
    "Shards": "ShardedCorpus",
    "Team": "WorkerPool",
    "Pair": "ScoredPair",
    "_from_stored": "from_stored",
    "_around": "from_packed",
}


def load_old_pickle(path: PathLike) -> Any:
    """Open a pickle, or a file from joblib, that holds objects of w2v 0.1.0 anywhere in it.

    Only open files that you trust. Pickle or save the result again, and it opens as usual.

    >>> w2v.load_old_pickle("old.pickle").save("model.w2v")
    """
    data = b"".join(read_bytes(Path(path)))
    file = io.BytesIO(zlib.decompress(data) if data.startswith(b"x") else data)  # as joblib packs
    base: Any = pickle._Unpickler  # noqa: SLF001 - the one in C has no hook for an object's state
    arguments: list[Any] = [file]
    if b"joblib.numpy_pickle" in file.getvalue():
        from joblib.numpy_pickle import NumpyUnpickler

        base, arguments = NumpyUnpickler, [os.fspath(path), file, True]

    def build(unpickler: Any) -> None:
        unpickler.stack[-1] = _state_now(*unpickler.stack[-2:])
        base.load_build(unpickler)

    class Migrating(base):  # type: ignore[misc]
        dispatch: ClassVar = {**base.dispatch, pickle.BUILD[0]: build}

        def find_class(self, module: str, name: str) -> Any:
            return _found_now(module, name) or super().find_class(module, name)

    try:
        return Migrating(*arguments).load()
    except Exception as error:  # a pickle may raise anything
        raise ValueError(f"cannot unpickle {path} ({type(error).__name__}: {error})") from error


def main_object(loaded: object, path: PathLike) -> object:
    """The one model that is or is in `loaded`; or else its one table of vectors or phrases."""
    found: dict[int, object] = {}

    class Finder(pickle.Pickler):
        def persistent_id(self, each: object) -> int | None:
            if is_ours := isinstance(each, Model | Vectors | Saved):
                found[id(each)] = each
            return 0 if is_ours or isinstance(each, np.ndarray) else None

    Finder(io.BytesIO()).dump(loaded)
    models: list[object] = [each for each in found.values() if isinstance(each, Model | Word2Vec)]
    if len(candidates := models or list(found.values())) != 1:
        raise ValueError(
            f"{path} holds {len(candidates)} of w2v's models or vectors, not one; open it with "
            "w2v.load_old_pickle, and save each"
        )
    return candidates[0]


def _found_now(module: str, name: str) -> Any:
    if (module, name) == ("builtins", "getattr"):  # how a pickle names a class's method
        return lambda owner, method: (
            getattr(owner, method, None) or getattr(owner, _RENAMED[method])
        )
    if not module.startswith("w2v.") or module.startswith("w2v.compat.gensim.models"):
        return None
    if module.endswith("._ruler"):  # only a cache
        return SimpleNamespace
    if name == "Words":
        return _Words
    if name in ("FastTextKeyedVectors", "LineSentence", "PathLineSentences", "Text8Corpus"):
        return getattr(import_module("w2v.compat.gensim"), name)
    modules = (import_module(f"w2v.{each}") for each in _MODULES.split())
    return next(
        filter(None, (getattr(each, _RENAMED.get(name, name), None) for each in modules)), None
    )


class _Words(NamedTuple):
    keys: Keys
    vocabulary: Vocabulary
    reading: ReadingSettings


def _state_now(owner: object, state: Any) -> Any:
    """The state that `owner` is to be given. That of a newer pickle stays as it is."""
    match owner, state:
        case Model(), {"_state": model, **rest}:
            model.divergence = rest.pop("_divergence", None)
            model.words_matched = rest.pop("_words_matched", None)
            if vectors := rest.pop("_vectors", None):
                model.snapshots["vectors"] = vectors
            added = {
                k: v for k, v in rest.items() if k not in ("_context_vectors", "_chances_by_word")
            }
            return {"_state": model, "_pool": added.pop("_team", None), **added}
        case ModelState(), dict():
            state.pop("spellings", None)
            return {"snapshots": {}, **state}
        case Run(), {"text": Corpus() as corpus}:
            return state | {"text": already_encoded(corpus)}
        case Corpus(), {"_ids": ids, "_offsets": offsets}:
            return {"_encoded": EncodedCorpus(*_corpus_info(state), ids, offsets)}
        case ShardedCorpus(), {"each": shards, "_unpaired_in_context": unpaired}:
            return vars(ShardedCorpus(*_corpus_info(state), shards, unpaired))
        case Vectors() as vectors, {"_pipeline": tokenization, "_ngrams": ngrams}:
            return {"_table": replace(table_of(vectors), tokenization=tokenization, ngrams=ngrams)}
        case KeyedVectors(), {"_spare": _}:
            return {
                name: value for name, value in state.items() if name not in ("_spare", "_ruler")
            }
        case Word2Vec(), {"_views": _, "history": history}:
            return state | {"history": list(map(astuple, history))}
        case Score(), (figures, {"_items": items, "_outcomes": outcomes}):
            return figures | {"items": items, "outcomes": outcomes}
        case _, {"_words": _Words(_, vocabulary, reading), **rest}:
            return rest | {"counted": CountedWords(vocabulary, reading)}
    return state


def _corpus_info(
    state: dict[str, Any],
) -> tuple[Vocabulary, ReadingSettings, ReadingStats, Fingerprints]:
    stats = ReadingStats(*(state.get(f"_{name}", 0) for name in ReadingStats._fields))
    return state["_vocabulary"], state["_settings"], stats, state.get("_stamps", ())
