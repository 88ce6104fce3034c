"""`Ensemble`: several runs on one corpus, their mean, and answers that come with their doubt."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Self, cast, overload

import numpy as np

from w2v._support.arrays import Key, Values, as_key, read_only
from w2v._support.files import PathLike
from w2v._support.messages import counted, setting
from w2v._support.notebooks import html_table
from w2v._support.options import TRUE_OR_FALSE, redefined, signature_from
from w2v._support.peers import TOPN, refusing
from w2v._support.pickling import Picklable
from w2v._support.progress import Move, progress_bar
from w2v.formats import native
from w2v.models.ensemble import storage
from w2v.models.ensemble.agreement import Estimate, Neighbour
from w2v.models.ensemble.recipes import (
    BEST_DIMENSION,
    CHOSEN_BY_BEST,
    SINGLE_MODELS,
    EnsembleSettings,
    Member,
    best_recipe,
)
from w2v.models.ensemble.resampling import bootstrap_sample, read_for_resampling
from w2v.models.ensemble.state import EnsembleState
from w2v.models.model import FUNCTION, PATH, Model, says_stop, state_of, warn_of_name
from w2v.text.corpus import Corpus, EncodedCorpus, corpus_from, read_corpus
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Sentences
from w2v.text.summary import Summary
from w2v.training import checkpoints, checks, initialisation
from w2v.training.backends import check_backend
from w2v.training.epochs import Epoch
from w2v.training.settings import Settings
from w2v.training.state import StoredCorpus
from w2v.vectors.queries import (
    Query,
    as_list,
    as_terms,
    axis_between,
    nearest_to,
    places_on,
    search_among,
)
from w2v.vectors.vectors import Vectors, table_of, vectors_of


@dataclass(frozen=True)
class _Arguments(EnsembleSettings):
    sentences: Sentences | Corpus


@dataclass(frozen=True, kw_only=True)
class _BestArguments(_Arguments):
    runs: int = redefined(EnsembleSettings, "runs", 1, "How often to train and join the models.")
    embedding_dimension: int = redefined(EnsembleSettings, "embedding_dimension", BEST_DIMENSION)


class Ensemble(Picklable):
    """Several runs on one corpus. Their mean is steadier than any, and their spread is its doubt.

    >>> runs = w2v.Ensemble("corpus.txt", runs=3).train()
    >>> value, low, high = runs.similarity("tea", "coffee")
    """

    _public_name = "w2v:Ensemble"
    _state: EnsembleState
    _summary: Summary | None = None

    @signature_from(_Arguments)
    def __init__(self, sentences: Sentences | Corpus, **settings: Any) -> None:
        """Read and encode `sentences`, which is whatever `SkipGram` takes; `train` then learns."""
        SINGLE_MODELS.check("model", settings.get("model", "skip-gram"))
        self._state, self._summary = _started(sentences, settings)

    @classmethod
    @signature_from(_BestArguments, without=CHOSEN_BY_BEST)
    def best(cls, /, sentences: Sentences | Corpus, **settings: Any) -> Self:
        """The best vectors that about ten times the usual time can buy: unlike models, joined.

        >>> w2v.Ensemble.best("corpus.txt").train().vectors["paris"].shape
        (300,)
        """
        if chosen := [name for name in CHOSEN_BY_BEST if name in settings]:
            raise TypeError(f"{setting('best')} chooses {setting(chosen[0])} itself; leave it out")
        defaults = {"runs": 1, "embedding_dimension": BEST_DIMENSION}
        self = cls.__new__(cls)
        self._state, self._summary = _started(sentences, defaults | settings | {"model": "best"})
        return self

    def train(
        self,
        *,
        callback: Callable[[Self, int], object] | None = None,
        checkpoint: PathLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Train the runs that remain, and return the ensemble.

        `callback(ensemble, run)` runs after each, counted from 1, and stops by returning False. The
        work is saved at `checkpoint` after each model, and goes on from there if that file holds it
        unfinished. `progress` shows a bar, by default on a terminal or in a notebook.
        """
        FUNCTION.or_none().check("callback", callback)
        PATH.or_none().check("checkpoint", checkpoint)
        progress = TRUE_OR_FALSE.or_none().check("progress", progress)
        state = self._with_corpus()
        if threads is not None:
            state = replace(state, settings=replace(state.settings, threads=threads))
        if checkpoint is not None and checkpoints.is_unfinished(checkpoint):
            state = storage.resumed(state, checkpoint)
        self._state = state
        files = None if checkpoint is None else self._checkpoint_files(checkpoint)
        with progress_bar(progress, self._summary) as move:
            while (before := self._state).corpus:
                self._state = state = before.after(state_of(_trained_member(before, move)))
                if files:
                    files.save()
                run = len(state.runs)
                if callback and run > len(before.runs) and says_stop(callback(self, run)):
                    break
        return self

    @property
    def vectors(self) -> Vectors:
        """The mean of the runs, each turned onto the others."""
        return self._state.vectors

    @property
    def runs(self) -> list[Vectors]:
        """Those that have ended, aligned. A word that a bootstrap sample lacks has zeros."""
        return [vectors_of(self._state.table(read_only(run))) for run in self._state.runs]

    @property
    def settings(self) -> EnsembleSettings:
        """The settings in force. `recipe` has those in which the models differ."""
        return self._state.settings

    @property
    def recipe(self) -> list[dict[str, Any]]:
        """Each model of a run: its kind as "model", and the settings that are its own."""
        return [member.stored() for member in self._state.recipe]

    @property
    def summary(self) -> Summary | None:
        """What was read and dropped; None for an ensemble that was loaded."""
        return self._summary

    @property
    def history(self) -> list[Epoch]:
        """The epochs of all its models, in the order of training."""
        return list(self._state.history)

    @property
    def idx2word(self) -> tuple[Key, ...]:
        """The words, most frequent first."""
        return self._state.keys.all

    def similarity(self, a: Key, b: Key, *, level: float = 0.95) -> Estimate:
        """The cosine, as `.value`. At this `level`, a fresh ensemble's is `.low` to `.high`."""
        value = self.vectors.similarity(a, b)
        return self._state.agreement.estimates([value], [a], [(b, 1)], level)[0]

    @refusing(topn=TOPN)
    def most_similar(
        self,
        positive: Query,
        negative: Query = (),
        *,
        top: int = 10,
        among: Iterable[Key] | None = None,
        min_count: int = 1,
        level: float = 0.95,
    ) -> list[Neighbour]:
        """As on `Vectors`, but each result has `.key`, `.score`, `.low`, `.high` and `.count`, and
        as `.share`, that of the runs whose own list has it.
        """
        agreement, table = self._state.agreement, table_of(self.vectors)
        query = as_terms(positive, negative)
        search = search_among(table, among, min_count)
        found = nearest_to(table, query, search, top)
        keys, scores = [key for key, _ in found], [score for _, score in found]
        estimates = agreement.estimates(scores, keys, query, level)
        shares = agreement.shares(keys, query, search.candidates).tolist()
        counts = self._state.counts[agreement.rows_of(keys)].tolist()
        rows = zip(keys, estimates, shares, counts, strict=True)
        return [Neighbour(key, *estimate, share, count) for key, estimate, share, count in rows]

    def project(
        self,
        words: Iterable[Key] | None,
        negative: Key | Iterable[Key],
        positive: Key | Iterable[Key],
        *,
        level: float = 0.95,
    ) -> list[tuple[Key, Estimate]]:
        """As `w2v.analysis.project`, each word's place on an axis, but with its interval."""
        agreement, axis = self._state.agreement, axis_between(negative, positive)
        placed = places_on(table_of(self.vectors), axis, words)
        keys, values = [key for key, _ in placed], [value for _, value in placed]
        estimates = agreement.estimates(values, keys, axis, level)
        return list(zip(keys, estimates, strict=True))

    @overload
    def stability(self, word: Key, *, top: int = 10) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def stability(self, word: Iterable[Key], *, top: int = 10) -> Values: ...
    def stability(self, word: Key | Iterable[Key], *, top: int = 10) -> float | Values:
        """The share of a word's `top` neighbours that two runs have in common, from 0 to 1.

        A list of words gives an array.
        """
        shares = self._state.agreement.stability(as_list(word), top)
        return shares if as_key(word) is None else float(shares[0])

    def save(self, path: PathLike) -> None:
        """Write the runs and their mean as one file, which also opens as `Vectors`."""
        warn_of_name(path)
        native.write(path, storage.finished_contents(self._state))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved ensemble, or its checkpoint."""
        self = cls.__new__(cls)
        self._state = storage.read_ensemble(path)
        return self

    def _checkpoint_files(self, path: PathLike) -> checkpoints.CheckpointFiles:
        corpus, size = cast(EncodedCorpus, self._state.corpus), storage.file_size(self._state)
        return checkpoints.CheckpointFiles(
            path, corpus, size, lambda: storage.checkpoint_contents(self._state)
        )

    def _with_corpus(self) -> EnsembleState:
        state = self._state
        if state.corpus is None:
            raise RuntimeError(
                "there is nothing left to train: all of this ensemble's runs are done"
            )
        if not isinstance(state.corpus, StoredCorpus):
            return state
        corpus = state.corpus.open()
        if not isinstance(corpus, EncodedCorpus) or corpus.vocabulary.words != state.keys.all:
            raise ValueError("the checkpoint is damaged: its words are not those of its corpus")
        return replace(state, corpus=corpus)

    def __repr__(self) -> str:
        state = self._state
        return (
            f"<Ensemble: {len(state.keys):,} words, {state.settings.embedding_dimension} "
            f"dimensions, {len(state.runs)} of {counted(state.settings.runs, 'run')}>"
        )

    def _repr_html_(self) -> str:
        state, settings = self._state, self._state.settings
        rows = {
            "Vocabulary": f"{len(state.keys):,} words, which occur {state.counts.sum():,} times",
            "Dimension": settings.embedding_dimension,
            "Runs": f"{len(state.runs)} of {settings.runs}" + ", resampled" * settings.resample,
            "Each run": ", ".join(member.kind for member in state.recipe),
        }
        return html_table(type(self).__name__, rows.items())

    def _pickled(self) -> tuple[Any, ...]:
        """An unfinished one is a checkpoint and its corpus."""
        state = self._with_corpus() if self._state.corpus else self._state
        corpus = cast(EncodedCorpus | None, state.corpus)
        contents = storage.checkpoint_contents(state)
        return native.to_bytes(contents), corpus and native.to_bytes(corpus.contents())

    def _unpickle(self, *state: Any) -> None:
        ensemble, corpus = state
        self._state = storage.ensemble_from(
            native.from_bytes(ensemble),
            lambda _: cast(EncodedCorpus, corpus_from(native.from_bytes(corpus))),
        )


def _started(sentences: Any, keywords: dict[str, Any]) -> tuple[EnsembleState, Summary]:
    asked, reading = EnsembleSettings.from_keywords(keywords), ReadingSettings.among(keywords)
    check_backend(asked.model == "cbow", asked, False)
    if asked.resample and asked.runs == 1:
        raise ValueError(f"{setting('resample')} needs several {setting('runs')}, such as 5")
    if asked.resample:
        corpus = read_for_resampling(sentences, asked.per_file, reading)
    else:
        corpus = read_corpus(sentences, reading)
    checks.check_has_pairs(corpus)
    checks.check_settings_suit(corpus, corpus.vocabulary, asked)
    # The whole corpus sets the schedule, so that every sample of it has the same.
    settings = initialisation.settings_for(asked.model, corpus, asked)
    recipe = best_recipe(corpus, settings) if asked.model == "best" else (Member(asked.model, {}),)
    return EnsembleState.untrained(settings, recipe, corpus), corpus.summary(asked.context)


class _MemberModel(Model):
    """It moves the ensemble's bar, in place of showing its own."""

    def __init__(self, kind: str, corpus: EncodedCorpus, settings: Settings, move: Move) -> None:
        self._state, self._move = initialisation.from_nothing(kind, corpus, settings), move

    def _progress_bar(self, show: bool | None) -> AbstractContextManager[Move]:
        return nullcontext(self._move)


def _trained_member(state: EnsembleState, move: Move) -> Model:
    """The next one."""
    settings, corpus = state.settings, cast(EncodedCorpus, state.corpus)
    run, number = divmod(state.models_done, len(state.recipe))
    if settings.resample:
        corpus = bootstrap_sample(corpus, run, settings.runs, settings.seed)
    seed = np.random.SeedSequence(settings.seed, spawn_key=[run, number]).generate_state(1).item()
    member = state.recipe[number]

    def move_whole(share: float, _: str, figures: str) -> None:
        stage = f"Model {state.models_done + 1}/{state.models}"
        move((state.models_done + share) / state.models, stage, figures)

    own = replace(member.settings_from(settings), seed=seed)
    # The later ones would only repeat what the first has said of the corpus.
    with warnings.catch_warnings(action="ignore") if state.models_done else nullcontext():
        return _MemberModel(member.kind, corpus, own, move_whole).train()
