"""Pickles of w2v 0.1.0, which held its classes as they were laid out then.

Nothing else in the package knows of that layout. Like any unpickling, this runs the file's code.
"""

import io
import lzma
import pickle
import zlib
from dataclasses import astuple, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.streams import read_bytes
from w2v.analysis.evaluation import Score
from w2v.analysis.sentences import SentenceEncoder
from w2v.baselines.sparse import CountedWords
from w2v.compat.gensim import KeyedVectors, Word2Vec
from w2v.compat.gensim._saving import Saved
from w2v.models.model import Model
from w2v.text.corpus import Corpus, EncodedCorpus, ShardedCorpus, already_encoded
from w2v.text.phrases import Phrases
from w2v.text.settings import ReadingSettings
from w2v.text.summary import ReadingStats
from w2v.text.vocabulary import Vocabulary
from w2v.training.state import ModelState, Run
from w2v.vectors.vectors import Vectors, table_of

_MOVED = {
    "w2v.analysis.alignment.drift": "w2v.analysis.alignment",
    "w2v.analysis.alignment.translation": "w2v.analysis.alignment",
    "w2v.analysis.comparison": "w2v.analysis.evaluation",
    "w2v.analysis.sentences.encoder": "w2v.analysis.sentences",
    "w2v.baselines.eliza.conversation": "w2v.baselines.eliza",
    "w2v.baselines.eliza.script": "w2v.baselines.eliza",
    "w2v.baselines.svd": "w2v.baselines.sparse",
    "w2v.compat.gensim._scoring": "w2v.compat.gensim.models.phrases",
    "w2v.compat.gensim._subwords": "w2v.compat.gensim.models.fasttext",
    "w2v.text.pipeline": "w2v.text.settings",
    "w2v.text.shards": "w2v.text.corpus",
    "w2v.training.cluster.address": "w2v.training.cluster.connection",
    "w2v.training.cluster.team": "w2v.training.cluster.pool",
    "w2v.training.models": "w2v.models.word2vec",
    "w2v.vectors.ngrams": "w2v.vectors.subwords",
}
_RENAMED = {
    "Item": "PatternItem",
    "Pair": "ScoredPair",
    "Pipeline": "Tokenization",
    "Rule": "ReplyRule",
    "Shards": "ShardedCorpus",
    "Spellings": "Subwords",
    "State": "ModelState",
    "Team": "WorkerPool",
    "_around": "from_packed",
    "_from_stored": "from_stored",
}
_BY_PREFERENCE = Model | Word2Vec, Vectors | KeyedVectors, Phrases | Saved


class _Words(NamedTuple):
    keys: Keys
    vocabulary: Vocabulary
    reading: ReadingSettings


_GONE = {"Ruler": SimpleNamespace, "Words": _Words}


def load_old_pickle(path: PathLike) -> Any:
    """Open a pickle, or a file from joblib, that holds objects of w2v 0.1.0 anywhere in it.

    Only open files that you trust. Pickle or save the result again, and it opens as usual.

    >>> w2v.load_old_pickle("old.pickle").save("model.w2v")
    """
    data = b"".join(read_bytes(Path(path)))
    try:
        if data.startswith(b"x"):  # two of joblib's compressions, which `read_bytes` leaves
            data = zlib.decompress(data)
        elif data.startswith(b"]\0"):
            data = lzma.decompress(data)
        return _unpickler(data).load()
    except Exception as error:  # a pickle may raise anything
        raise ValueError(f"cannot unpickle {path} ({type(error).__name__}: {error})") from error


def main_object(loaded: object, path: PathLike) -> object:
    """The one model that is or is in `loaded`; or else its one table of vectors, or of phrases."""
    found: dict[int, object] = {}

    class Finder(pickle.Pickler):  # which visits all that a pickle can hold
        def persistent_id(self, each: object) -> int | None:
            if is_ours := isinstance(each, _BY_PREFERENCE):
                found[id(each)] = each
            return 0 if is_ours or isinstance(each, np.ndarray) else None

    Finder(io.BytesIO()).dump(loaded)
    by_kind = ([each for each in found.values() if isinstance(each, k)] for k in _BY_PREFERENCE)
    if len(candidates := next(filter(None, by_kind), [])) != 1:
        raise ValueError(
            f"{path} holds {len(candidates)} of w2v's models or vectors, not one; open it with "
            "w2v.load_old_pickle, and save what you need"
        )
    return candidates[0]


def _unpickler(data: bytes) -> Any:
    base: Any = pickle._Unpickler  # noqa: SLF001 - the one in C has no hook for an object's state
    arguments: list[Any] = [io.BytesIO(data)]
    if b"joblib.numpy_pickle" in data:
        from joblib.numpy_pickle import NumpyUnpickler

        base, arguments = NumpyUnpickler, ["", *arguments, None]  # as every version takes them

    class Migrating(base):  # type: ignore[misc]
        def find_class(self, module: str, name: str) -> Any:
            if module.startswith("w2v."):
                if name in _GONE:
                    return _GONE[name]
                module, name = _MOVED.get(module, module), _RENAMED.get(name, name)
            found = super().find_class(module, name)
            return _method if found is getattr else found

        def load_build(self) -> None:
            self.stack[-1] = _migrated(*self.stack[-2:])
            super().load_build()

        dispatch: ClassVar = base.dispatch | {pickle.BUILD[0]: load_build}

    return Migrating(*arguments)


def _method(owner: object, name: str) -> Any:
    """A pickle names a class's method by a call of `getattr`."""
    return getattr(owner, name if hasattr(owner, name) else _RENAMED.get(name, name))


def _migrated(owner: object, state: Any) -> Any:
    """The attributes that `owner` is to be given. Those of a newer pickle stay as they are."""
    match owner, state:
        case Model(), {"_state": model, **rest}:
            model.divergence = rest.pop("_divergence", None)
            model.words_matched = rest.pop("_words_matched", None)
            if vectors := rest.pop("_vectors", None):
                model.snapshots["vectors"] = vectors
            added = _without(rest, "_team", "_context_vectors", "_chances_by_word")
            return {"_state": model, "_pool": rest.get("_team"), **added}
        case Model(), {"_weights": _}:
            raise ValueError("its model is from before the release 0.1.0; save it with that")
        case Run(), {"text": Corpus() as corpus}:
            return state | {"text": already_encoded(corpus)}
        case ModelState(), dict():
            return {"snapshots": {}} | _without(state, "spellings")
        case Corpus(), {"_ids": ids, "_offsets": offsets}:
            added = {name: value for name, value in state.items() if not name.startswith("_")}
            return {"_encoded": EncodedCorpus(*_corpus_info(state), ids, offsets), **added}
        case ShardedCorpus(), {"each": shards, "_unpaired_in_context": unpaired}:
            return vars(ShardedCorpus(*_corpus_info(state), shards, unpaired))
        case Vectors() as vectors, {"_pipeline": tokenization, "_ngrams": ngrams}:
            return {"_table": replace(table_of(vectors), tokenization=tokenization, ngrams=ngrams)}
        case SentenceEncoder(), {"tokenizer": None, "vectors": vectors} if not vars(owner):
            read = table_of(vectors).tokenization
            if read and read.tokenizer == "whitespace" and not read.delimiter:
                return state | {"tokenizer": "whitespace"}  # it took tokens as they were spelt
        case KeyedVectors(), {"_spare": _}:
            return _without(state, "_spare", "_ruler")
        case Word2Vec(), {"_views": _, "history": history}:
            return state | {"history": list(map(astuple, history))}
        case Score(), (figures, {"_items": items, "_outcomes": outcomes}):
            return figures | {"items": items, "outcomes": outcomes}
        case _, {"_words": _Words(_, vocabulary, reading), **rest}:
            return rest | {"counted": CountedWords(vocabulary, reading)}
    return state


def _without(state: dict[Any, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in state.items() if name not in names}


def _corpus_info(state: dict[str, Any]) -> tuple[Vocabulary, ReadingSettings, ReadingStats, Any]:
    stats = ReadingStats(*(state.get(f"_{name}", 0) for name in ReadingStats._fields[:4]))
    return state["_vocabulary"], state["_settings"], stats, state.get("_stamps", ())
