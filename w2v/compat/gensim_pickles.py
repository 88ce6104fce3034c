"""gensim's saved objects, read by gensim itself. Unlike every other reader, this runs code."""

from pathlib import Path
from typing import Any

import numpy as np

from w2v._support.messages import require
from w2v.compat.aliasing import is_drop_in
from w2v.compat.gensim._saving import Saved
from w2v.compat.gensim._training import SETTINGS, from_other_end
from w2v.compat.gensim.models import phrases
from w2v.compat.gensim.models.doc2vec import Doc2Vec
from w2v.compat.gensim.models.fasttext import FastText, FastTextKeyedVectors
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.compat.gensim.models.phrases import FrozenPhrases, Phrases
from w2v.compat.gensim.models.word2vec import Word2Vec

_FIGURES = "corpus_count", "corpus_total_words", "train_count", "total_train_time", "comment"


def load_gensim_pickle(path: Path) -> Saved:
    """As the like object of `w2v.compat.gensim`."""
    require("gensim", "gensim", "gensim's own files")
    from gensim import models, utils

    if is_drop_in(models):
        raise ImportError(
            f"only gensim itself can open {path}, and the drop-in has its place; convert the file "
            "outside `w2v run`, and without w2v.compat.install()"
        )
    try:
        theirs = utils.SaveLoad.load(str(path))
        if isinstance(theirs, models.Phrases | models.phrases.FrozenPhrases):
            theirs = type(theirs).load(str(path))  # which also mends those of old versions
    except Exception as error:  # a pickle may raise anything
        raise ValueError(
            f"gensim cannot open {path} ({type(error).__name__}: {error}); it must be a file from "
            "gensim's save(), with any .npy files beside it"
        ) from error
    for kind, convert in (
        (models.Word2Vec, _model),
        (models.KeyedVectors, _table),
        (models.Phrases | models.phrases.FrozenPhrases, _phrases),
    ):
        if isinstance(theirs, kind):
            return convert(theirs)
    raise ValueError(f"{path} holds a {type(theirs).__name__}, which has no vectors or phrases")


def _table(theirs: Any) -> KeyedVectors:
    names = ["vectors", "vectors_lockf"]
    table = KeyedVectors(theirs.vector_size)
    if hasattr(theirs, "vectors_ngrams"):
        names += "vectors_vocab", "vectors_ngrams", "vectors_vocab_lockf", "vectors_ngrams_lockf"
        table = FastTextKeyedVectors(theirs.vector_size, theirs.min_n, theirs.max_n, theirs.bucket)
    table.reset_keys(theirs.index_to_key)
    table.expandos = dict(theirs.expandos)
    for name in names:
        if getattr(theirs, name, None) is not None:
            setattr(table, name, getattr(theirs, name))
    # gensim leaves a row with no key for each duplicate in a file of vectors.
    table.allocate_vecattrs()
    if len(table.key_to_index) < len(table):
        table.reorder_rows(np.array(sorted(table.key_to_index.values()), np.int64))
    return table


def _tags(theirs: Any) -> KeyedVectors:
    """Integer tags are rows, and are not in `key_to_index`."""
    table = KeyedVectors(theirs.vector_size)
    for name in "index_to_key", "key_to_index", "expandos", "vectors", "vectors_lockf":
        setattr(table, name, getattr(theirs, name))
    table.allocate_vecattrs()
    return table


def _model(theirs: Any) -> Word2Vec:
    table = _table(theirs.wv)
    settings = {name: getattr(theirs, name) for name in SETTINGS if hasattr(theirs, name)}
    settings["workers"] = max(1, theirs.workers)
    if isinstance(table, FastTextKeyedVectors):
        model: Word2Vec = FastText(**settings, max_n=0)
    elif hasattr(theirs, "dv"):
        model = documents = Doc2Vec(dm=not settings.pop("sg"), **settings)
        documents.dv = _tags(theirs.dv)
        documents.dbow_words, documents.dm_concat = theirs.dbow_words, theirs.dm_concat
    else:
        model = Word2Vec(**settings)
    model.wv, model.cum_table = table, theirs.cum_table
    for name in _FIGURES:
        setattr(model, name, getattr(theirs, name, None) or getattr(model, name))
    if hasattr(theirs, "syn1neg"):
        model.syn1neg = theirs.syn1neg
    if hasattr(theirs, "syn1"):
        root = len(table) - 2
        model.syn1 = from_other_end(theirs.syn1)
        points = (root - np.asarray(path, np.int64) for path in table.expandos["point"])
        table.expandos["point"] = np.fromiter((path.astype(np.uint32) for path in points), object)
    return model


def _phrases(theirs: Any) -> Phrases | FrozenPhrases:
    counted = Phrases(delimiter=theirs.delimiter, connector_words=theirs.connector_words)
    ours: Phrases | FrozenPhrases = counted if hasattr(theirs, "vocab") else counted.freeze()
    vars(ours).update({name: value for name, value in vars(theirs).items() if name in vars(ours)})
    if theirs.scoring.__module__.startswith("gensim."):
        ours.scoring = getattr(phrases, theirs.scoring.__name__)
    return ours
