"""An ensemble's state, to and from our file; and its checkpoint."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from w2v._support.files import PathLike
from w2v.formats import native
from w2v.formats.native import Contents
from w2v.models.ensemble.recipes import EnsembleSettings, Member
from w2v.models.ensemble.state import EnsembleState
from w2v.text.corpus import EncodedCorpus
from w2v.training import checkpoints
from w2v.training.state import StoredCorpus
from w2v.training.storage import corpus_beside, history_from, stored_history
from w2v.vectors.subwords import NgramIndex, Ngrams
from w2v.vectors.vectors import table_of

KINDS = "ensemble", "unfinished ensemble"


def finished_contents(state: EnsembleState) -> Contents:
    """Of the runs that have ended. It opens as `Vectors` too."""
    keys, arrays, metadata = table_of(state.vectors).contents()
    ended = replace(state, settings=replace(state.settings, runs=len(state.runs)))
    return Contents(keys, {**arrays, "runs": state.runs}, {**metadata, **_about(ended, KINDS[0])})


def checkpoint_contents(state: EnsembleState) -> Contents:
    """Its entry "run" is as a model's, which is how a checkpoint is known."""
    if state.corpus is None:
        keys, arrays, metadata = finished_contents(state)
        return Contents(keys, arrays, {**metadata, "run": {"totals": None}})
    arrays = {"runs": state.runs, "members": state.members, "counts": state.counts}
    arrays |= state.settings.arrays()
    metadata = _about(state, KINDS[1])
    metadata["run"] = {"corpus": state.corpus.checksum, "totals": {"models": state.models_done}}
    if state.ngrams:
        arrays |= state.ngrams.arrays()
        metadata["ngrams"] = state.ngrams.table.stored()
    return Contents(state.keys, arrays, metadata)


def _about(state: EnsembleState, kind: str) -> dict[str, Any]:
    return {
        kind: {"recipe": [member.stored() for member in state.recipe]},
        "settings": state.settings.stored(),
        "history": stored_history(state.history),
    }


def read_ensemble(path: PathLike) -> EnsembleState:
    contents = native.load(path, *KINDS)
    with native.blaming(path):
        return ensemble_from(contents, lambda checksum: StoredCorpus(corpus_beside(path), checksum))


def ensemble_from(
    contents: Contents, corpus_of: Callable[[int], EncodedCorpus | StoredCorpus]
) -> EnsembleState:
    """`corpus_of` gives an unfinished one's corpus, from its checksum."""
    keys, arrays, metadata = contents = contents.keeping("runs", "ngrams")
    settings = EnsembleSettings.from_stored(metadata["settings"], arrays)
    recipe = tuple(map(Member.from_stored, metadata[contents.kind]["recipe"]))
    widths = [member.settings_from(settings).embedding_dimension for member in recipe]
    runs, ngrams = arrays["runs"], None
    if "ngrams" in metadata:
        ngrams = Ngrams(NgramIndex.from_stored(metadata["ngrams"], arrays), arrays["ngrams"])
    corpus, slots, members, done = None, runs, np.empty((len(keys), 0), np.float32), 0
    if contents.kind == KINDS[1]:
        corpus, members = corpus_of(metadata["run"]["corpus"]), np.array(arrays["members"])
        done = int(metadata["run"]["totals"]["models"]) - len(runs) * len(recipe)
    fits = 0 <= done < len(recipe) and members.shape[1] == sum(widths[:done])
    fits &= len(runs) < settings.runs if corpus else len(runs) == settings.runs
    if not fits or runs.shape[2] != settings.embedding_dimension or not len(keys):
        raise ValueError("its runs do not fit its settings")
    if not all(np.isfinite(matrix).all() for matrix in (*runs, members)):
        raise ValueError("its runs hold NaN or infinity")
    if corpus:
        slots = np.zeros((settings.runs, *runs.shape[1:]), np.float32)
        slots[: len(runs)] = runs
        ngrams = ngrams and ngrams._replace(rows=np.array(ngrams.rows))
    done += len(runs) * len(recipe)
    history, counts = history_from(metadata["history"]), arrays["counts"].copy()
    return EnsembleState(
        settings, recipe, keys, counts, corpus, slots, members, done, history, ngrams
    )


def file_size(state: EnsembleState) -> int:
    """About that of its file, once it is trained."""
    return state.slots.nbytes + state.slots[:1].nbytes + 32 * len(state.keys)


def resumed(state: EnsembleState, path: PathLike) -> EnsembleState:
    """As far on as that checkpoint of the same ensemble, unless it is further."""
    if native.kind_of(path) != KINDS[1]:
        raise ValueError(f"the checkpoint {path} is of a single model; {checkpoints.START_ANEW}")
    saved = read_ensemble(path)
    assert saved.corpus
    assert state.corpus
    if saved.corpus.checksum != state.corpus.checksum:
        raise checkpoints.changed_corpus(path)
    checkpoints.check_same_settings(path, saved.settings, state.settings)
    if saved.models_done <= state.models_done:
        return state
    return replace(saved, settings=state.settings, corpus=state.corpus)
