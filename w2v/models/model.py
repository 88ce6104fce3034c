"""What every model does once it has its corpus: train, give its vectors, and be saved."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import astuple, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

import numpy as np

from w2v._support.arrays import Floats, Key, read_only
from w2v._support.files import PathLike
from w2v._support.messages import setting, three_places, warn
from w2v._support.notebooks import html_table
from w2v._support.options import COUNT, TRUE_OR_FALSE, Rule, number
from w2v._support.peers import missing_attribute, refusing
from w2v._support.pickling import Picklable
from w2v._support.progress import Move, progress_bar
from w2v.formats import native
from w2v.formats.writing import choose_format
from w2v.text.corpus import CorpusInfo, ShardedCorpus
from w2v.text.phrases import Phrases
from w2v.text.summary import Summary
from w2v.training import checkpoints, checks, initialisation
from w2v.training.backends import check_backend, start
from w2v.training.checkpoints import Checkpointer
from w2v.training.cluster.connection import RayCluster
from w2v.training.cluster.driver import ClusterLoop
from w2v.training.cluster.pool import WorkerPool, pool_for
from w2v.training.epochs import Epoch, Totals, reporting_to
from w2v.training.job import TrainingJob
from w2v.training.settings import Settings
from w2v.training.state import ModelState, Run, any_corpus_from
from w2v.training.storage import model_contents, model_from, read_model, run_identity
from w2v.vectors.vectors import Vectors, table_of

M = TypeVar("M", bound="Model")

_VECTORS = Rule(object, "Vectors, such as Vectors.load(path)", lambda v: isinstance(v, Vectors))
FUNCTION = Rule(object, "a function", callable)
PATH = Rule(object, "a path", lambda path: isinstance(path, str | os.PathLike))
_OF_PEERS = {  # what to use for gensim's and fastText's attributes, and the tutorial's
    "wv": "`.vectors`",
    "dv": "a Doc2Vec's `.document_vectors`",
    "most_similar": "`.vectors.most_similar`",
    "vector_size": "`.embedding_dimension`",
    "window": "`.window_size`",
    "alpha": "`.stepsize`",
    "build_vocab": "`.update` for more text; the constructor reads the first",
    "infer_vector": "a Doc2Vec's `.infer`",
    "get_word_vector": "`.vectors[word]`",
    "get_nearest_neighbors": "`.vectors.most_similar`",
    "train_words": "`w2v.drop_probability`, since the words are drawn anew in each epoch",
    "corpus_idx": "`w2v.Corpus`",
    "normalization_cte": "`.word_distribution`",
    "epoch_error": "`.history`",
}
_SECONDS = number("of seconds above 0", lambda seconds: seconds > 0)


class Model(Picklable):
    """A subclass reads its own kind of input, and sets `_state`."""

    _kind: ClassVar[str]
    _state: ModelState
    _pool: WorkerPool | None = None  # for a run on a cluster
    _summary: Summary | None = None

    @refusing(epochs="pass it when the model is made", workers="w2v calls it `threads`")
    def train(
        self,
        batch_size: int = 128,
        *,
        callback: Callable[[Self, int], object] | None = None,
        checkpoint: PathLike | None = None,
        checkpoint_interval: float = 300,
        threads: int | None = None,
        backend: str | None = None,
        precision: str | None = None,
        cluster: RayCluster | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Train for the epochs that remain, and return the model.

        `batch_size` is how many sentences' worth a thread takes at a time; it never changes the
        windows. `callback(model, epoch)` runs after each epoch, counted from 1, and stops the run
        by returning False. `progress` shows a bar, by default on a terminal or in a notebook.

        The run is saved at `checkpoint` after each epoch, every `checkpoint_interval` seconds, and
        on Ctrl-C or SIGTERM. If that file holds this run unfinished, training goes on from it. It
        also goes on after Ctrl-C or an early stop, and on a loaded checkpoint, maybe with other
        `threads`, `backend` or `precision`. A cluster's checkpoint needs a `cluster` again. Only a
        call that is given `checkpoint` saves.
        """
        batch_size = COUNT.check("batch_size", batch_size)
        FUNCTION.or_none().check("callback", callback)
        PATH.or_none().check("checkpoint", checkpoint)
        interval = _SECONDS.check("checkpoint_interval", checkpoint_interval)
        progress = TRUE_OR_FALSE.or_none().check("progress", progress)
        machine: dict[str, Any] = {"threads": threads, "backend": backend, "precision": precision}
        settings = replace(self.settings, **{k: v for k, v in machine.items() if v is not None})
        state = self._state
        on_cluster = isinstance(state.pending_run().corpus, ShardedCorpus)
        check_backend(state.kind == "cbow", settings, on_cluster)
        state.settings = settings
        if checkpoint is not None and checkpoints.is_unfinished(checkpoint):
            checkpoints.resume(state, checkpoint)
        run = state.pending_run()
        checks.check_run_fits(state, run)
        checks.check_learnable(run.corpus, settings.context)

        self._pool, job = pool_for(run, self._pool, cluster), state.job(batch_size)
        is_watched = not (callback is None and checkpoint is None)
        loop = ClusterLoop(self._pool, state, batch_size) if self._pool else start(job, is_watched)
        with loop, self._progress_bar(progress) as move:
            report = reporting_to(move, job.epochs, run.corpus.length)
            saver = None if checkpoint is None else Checkpointer(checkpoint, interval, state)
            while state.run and state is self._state:  # a callback may have called `update`
                epoch = state.epochs_done
                with saver.saving_after() if saver else nullcontext(lambda: False) as pause:
                    try:
                        loop.run(epoch, len(state.history), run.totals, report, pause)
                    finally:
                        state.snapshots.clear()
                    _check_and_record(state, run, job, is_watched)
                if callback and state.epochs_done > epoch and says_stop(callback(self, epoch + 1)):
                    break
        return self

    @property
    def vectors(self) -> Vectors:
        """The word vectors as they are now; later training does not change them.

        They take in the context vectors, if there are any, and are then centred. `w0` is raw.
        """
        state = self._state
        if "vectors" not in state.snapshots:
            state.check_learnt()
            state.snapshots["vectors"] = state.snapshot()
        return cast(Vectors, state.snapshots["vectors"])

    @property
    def context_vectors(self) -> Vectors:
        """The output weights as they are now, one row per word."""
        state = self._state
        if not state.settings.loss_type.has_context_vectors:
            raise AttributeError(
                "hierarchical softmax has no context vectors: its output rows are a tree's nodes"
            )
        if "context" not in state.snapshots:
            state.check_not_diverged()
            counts = state.vocabulary.counts
            state.snapshots["context"] = Vectors(self.idx2word, state.weights.outputs, counts)
        return cast(Vectors, state.snapshots["context"])

    @property
    def settings(self) -> Settings:
        """The settings in force, with `epochs`, `stepsize` and `threads` filled in."""
        state, phrases = self._state, self._state.settings.phrases
        if phrases is not None and not isinstance(phrases, Phrases):  # they came from a file
            state.settings = replace(state.settings, phrases=Phrases.from_packed(phrases.packed))
        return state.settings

    @property
    def summary(self) -> Summary | None:
        """What was read and dropped, of the latest text; None for a model that was loaded."""
        return self._summary

    @property
    def history(self) -> list[Epoch]:
        """Each epoch's `loss`, `words_read`, `words_trained`, `seconds` and `precision`."""
        return list(self._state.history)

    @property
    def w0(self) -> Floats:
        """The raw input weights (V, d), as a read-only view that `train` changes."""
        return read_only(self._state.weights.inputs)

    @property
    def w1(self) -> Floats:
        """The raw output weights (d, V), as a read-only view that `train` changes."""
        return read_only(self._state.weights.outputs.T)

    @property
    def word2idx(self) -> Mapping[Key, int]:
        """Each word's row of `w0`."""
        return MappingProxyType(self._state.vocabulary.ids)

    @property
    def idx2word(self) -> tuple[Key, ...]:
        """The words, most frequent first."""
        return self._state.vocabulary.words

    @property
    def word2count(self) -> Mapping[Key, int]:
        """How often each word occurred."""
        return MappingProxyType(self._state.vocabulary.counts_by_word)

    @property
    def word_distribution(self) -> Mapping[Key, float]:
        """Each word's chance of being drawn as a negative."""
        return MappingProxyType(self._state.unigrams_by_word)

    @property
    def vocab_size(self) -> int:
        """The number of words that have a vector."""
        return len(self._state.vocabulary)

    @property
    def total_words(self) -> int:
        """The occurrences of the vocabulary's words in the corpus."""
        return self._state.vocabulary.total

    @property
    def words_matched(self) -> int | None:
        """How many words started from `initial_vectors`; None if there were none."""
        return self._state.words_matched

    def similarity(self, word1: Key, word2: Key) -> float:
        """The cosine of two words' `vectors`."""
        return self.vectors.similarity(word1, word2)

    def save(self, path: PathLike) -> None:
        """Write the weights, vectors, counts, settings and history as one file, with no pickle."""
        warn_of_name(path)
        _ = self.vectors  # which refuses weights that are random or ruined
        native.write(path, model_contents(self._state))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved model of this kind; `w2v.load` opens any."""
        if (state := read_model(path)).kind != cls._kind:
            raise ValueError(f"{path} holds a {state.kind} model; open it with w2v.load")
        return model_of(state, cls)

    def _start(
        self, corpus: CorpusInfo, asked: Settings, given: Vectors | None, freeze: bool
    ) -> None:
        self._state = initialisation.from_nothing(self._kind, corpus, asked)
        if given is not None:
            initialisation.take_vectors(self._state, table_of(given), freeze)
        self._summary = corpus.summary(asked.context)

    def _progress_bar(self, show: bool | None) -> AbstractContextManager[Move]:
        return progress_bar(show, self._summary)

    # Each setting is also an attribute, as in the NumPy tutorial. A type checker is told of the
    # tutorial's alone, since with `__getattr__` it would take any name, however misspelt.
    if TYPE_CHECKING:
        embedding_dimension: int
        window_size: int
        negative_rate: int
        min_count: int
        stepsize: float
        dynamic_window: bool
        subsampling: float | None
        epochs: int
    else:

        def __getattr__(self, name: str) -> Any:
            if self._is_setting(name):
                return getattr(self.settings, name)
            return missing_attribute(self, name, _OF_PEERS)

        def __setattr__(self, name: str, value: Any) -> None:
            if self._is_setting(name) and value != getattr(self.settings, name):
                raise AttributeError(
                    f"training would not see this; pass {setting(name)} when the model is made"
                )
            super().__setattr__(name, value)

    def _is_setting(self, name: str) -> bool:
        return "_state" in vars(self) and name in self._state.settings.names()

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.vocab_size:,} words, {self.w0.shape[1]} dimensions, "
            f"{self._state.epochs_done} of {self._state.settings.epochs} epochs>"
        )

    def _repr_html_(self) -> str:
        state, settings = self._state, self._state.settings
        rows = {
            "Vocabulary": f"{self.vocab_size:,} words, which occur {self.total_words:,} times",
            "Dimension": settings.embedding_dimension,
            "Context": settings.window_size if settings.context == "window" else settings.context,
            "Epochs": f"{state.epochs_done} of {settings.epochs}",
            "Loss": three_places(state.history[-1].loss) if state.history else "call train()",
        }
        return html_table(type(self).__name__, rows.items())

    def _pickled(self) -> tuple[Any, ...]:
        """An unfinished model is a checkpoint and its corpus."""
        state, run = self._state, self._state.run
        state.check_not_diverged()
        model = native.to_bytes(model_contents(state, run_identity(run) if run else None))
        corpus = native.to_bytes(run.corpus.contents()) if run else b""
        return model, corpus, state.words_matched, self._pool and astuple(self._pool.cluster)

    def _unpickle(self, *state: Any) -> None:
        model, corpus, words_matched, cluster = state
        self._state = model_from(
            native.from_bytes(model), lambda _: any_corpus_from(native.from_bytes(corpus))
        )
        self._state.words_matched = words_matched
        if self._state.run:  # so that vectors which are still random are refused
            self._state.snapshots.clear()
        self._pool = cluster and WorkerPool(RayCluster(*cluster))


def suited_to(
    initial_vectors: Vectors | None, freeze: bool, settings: dict[str, Any]
) -> dict[str, Any]:
    """Check a constructor's arguments, and give the settings that they imply."""
    TRUE_OR_FALSE.check("freeze", freeze)
    _VECTORS.or_none().check("initial_vectors", initial_vectors)
    if initial_vectors is not None:
        return initialisation.suited_to(table_of(initial_vectors), settings)
    if freeze:
        raise ValueError(
            f"{setting('freeze')} holds known vectors, so it needs "
            f"{setting('initial_vectors')} or {setting('update')}"
        )
    return settings


def says_stop(verdict: object) -> bool:
    """Of a callback. One that returns nothing goes on."""
    return verdict is False or verdict is np.False_


def warn_of_name(path: PathLike) -> None:
    if choose_format(path, None) != "w2v":
        warn(
            f"{path} is written in w2v's own format, whatever its name; "
            "for word2vec's formats, use model.vectors.save"
        )


def model_of(state: ModelState, kind: type[M]) -> M:
    model = kind.__new__(kind)
    model._state = state  # noqa: SLF001
    return model


def state_of(model: Model) -> ModelState:
    return model._state  # noqa: SLF001


def _check_and_record(state: ModelState, run: Run, job: TrainingJob, is_watched: bool) -> None:
    """Whenever training pauses: check it, and close an epoch or a run that has ended."""
    loss, at_chance = run.totals.mean_loss, job.losses[0].at_chance
    # A pass over the weights is long beside an epoch on many cores, so it waits for a reason.
    goes_on = loss < at_chance and not is_watched and state.epochs_done + 1 < job.epochs
    largest = 0 if goes_on else state.weights.largest()
    rate = setting("stepsize", job.learning_rate)
    state.divergence = checks.divergence(loss, at_chance, largest, rate)
    if state.divergence and run.has_initial_vectors:
        state.divergence += (
            f", or scale {setting('initial_vectors')} down if their values are far above 1"
        )
    state.check_not_diverged()
    if run.totals.words_read == run.corpus.length:
        if state.documents and state.epochs_done + 1 == job.epochs:
            state.weights.documents[:] = state.document_rows()
        state.history, run.totals = (*state.history, run.totals.record()), Totals()
    if state.epochs_done == job.epochs:
        state.run = None
        if not run.origin:
            checks.warn_if_barely_trained(state)
