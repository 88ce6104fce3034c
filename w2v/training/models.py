"""Skip-gram and CBOW."""

import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from w2v._support.arrays import Key
from w2v._support.files import PathLike
from w2v._support.options import TRUE_OR_FALSE, Rule, number, whole_number
from w2v._support.room import check_room
from w2v.formats.writing import choose_format
from w2v.text.corpus import Corpus, as_corpus
from w2v.text.shards import Shards
from w2v.text.sources import Sentences
from w2v.training import checkpoints, checks, starts
from w2v.training.backends import check_backend, make_loop
from w2v.training.cluster.address import RayCluster
from w2v.training.cluster.loop import ClusterLoop
from w2v.training.cluster.reading import read_shards
from w2v.training.cluster.team import Team, team_for, team_on
from w2v.training.epochs import EpochLoop, Totals
from w2v.training.progress import progress_bar
from w2v.training.settings import Settings
from w2v.training.state import Run, State
from w2v.training.storage import file_size, read_model, upgraded, write_model
from w2v.training.views import Views
from w2v.vectors.vectors import Vectors

_VECTORS = Rule(object, "Vectors, such as Vectors.load(path)", lambda v: isinstance(v, Vectors))
_PATH = Rule(object, "a path", lambda path: isinstance(path, str | os.PathLike))
_SECONDS = number("of seconds above 0", lambda seconds: seconds > 0)


class Model(Views):
    """What `SkipGram` and `CBOW` share, which is all but how the context meets the centre word."""

    _kind: ClassVar[str]
    _vectors: Vectors | None = None  # a snapshot, dropped whenever the weights change
    _context_vectors: Vectors | None = None
    _divergence: str | None = None
    _words_matched: int | None = None
    _team: Team | None = None  # for a run on a cluster

    def __init__(
        self,
        sentences: Sentences | Corpus,
        *,
        initial_vectors: Vectors | None = None,
        freeze: bool = False,
        cluster: RayCluster | None = None,
        **settings: Any,
    ) -> None:
        """Read and encode `sentences`; `train` then learns from them.

        `sentences` is a `Corpus`, or anything that one can be made from. Words start from their
        `initial_vectors`, if they have any, and with `freeze` they stay there. With a `cluster`,
        its workers read the files and train. The settings are listed in docs/python.md, and by
        `w2v train --help`.
        """
        freeze = TRUE_OR_FALSE.check("freeze", freeze)
        _VECTORS.or_none().check("initial_vectors", initial_vectors)
        if initial_vectors is not None:
            settings = starts.suited_to(initial_vectors, settings)
        elif freeze:
            raise ValueError(
                "`freeze` holds known vectors, so it needs `initial_vectors` or `update`"
            )
        asked = Settings._from_keywords(settings)
        check_backend(self._kind, asked, cluster is not None)

        with team_on(cluster) as team:
            text = read_shards(team, sentences, asked) if team else as_corpus(sentences, settings)
            self._state, self._team = starts.from_nothing(self._kind, text, asked), team
            if initial_vectors is not None:
                self._words_matched = starts.take_vectors(self._state, initial_vectors, freeze)

    def update(
        self,
        sentences: Sentences | Corpus,
        *,
        freeze: bool = False,
        cluster: RayCluster | None = None,
        **settings: Any,
    ) -> Self:
        """Add new text, with its words and counts; `train` then learns from it.

        `freeze` keeps the vectors of the known words as they are. The settings of reading,
        `epochs`, `stepsize`, `subsampling`, `backend` and `precision` may be changed; otherwise
        they are the model's. It is read and trained on this machine, unless a `cluster` is given.
        """
        freeze = TRUE_OR_FALSE.check("freeze", freeze)
        self._check_not_diverged()
        check_backend(self._kind, starts.changed(self.settings, settings), cluster is not None)
        with team_on(cluster) as team:
            self._become(starts.from_earlier(self._state, sentences, freeze, settings, team))
        self._team = team
        return self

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
        by returning False. `progress` shows a bar, by default only on a terminal.

        The run is saved at `checkpoint` after each epoch, every `checkpoint_interval` seconds, and
        on Ctrl-C or SIGTERM. If that file holds this run unfinished, training goes on from it. It
        also goes on after Ctrl-C or an early stop, and on a loaded checkpoint, maybe with other
        `threads`, `backend` or `precision`. A cluster's checkpoint needs a `cluster` again. Only a
        call that is given `checkpoint` saves.
        """
        batch_size = whole_number(1).check("batch_size", batch_size)
        Rule(object, "a function", callable).or_none().check("callback", callback)
        _PATH.or_none().check("checkpoint", checkpoint)
        interval = _SECONDS.check("checkpoint_interval", checkpoint_interval)
        progress = TRUE_OR_FALSE.or_none().check("progress", progress)
        machine: dict[str, Any] = {"threads": threads, "backend": backend, "precision": precision}
        settings = replace(self.settings, **{k: v for k, v in machine.items() if v is not None})
        check_backend(self._kind, settings, isinstance(self._pending_run().corpus, Shards))
        self._state.settings = settings
        if checkpoint is not None and checkpoints.is_unfinished(checkpoint):
            self._resume(checkpoint)
        state, run = self._state, self._pending_run()
        checks.check_run_fits(state, run)
        checks.check_learnable(run.corpus, state.settings.context)

        self._team = team_for(run, self._team, cluster)
        with ExitStack() as stack:
            loop: EpochLoop | ClusterLoop
            if self._team:
                loop = stack.enter_context(ClusterLoop(self._team, state, run, batch_size))
            else:
                is_watched = not (callback is None and checkpoint is None)
                loop = make_loop(state, run, batch_size, is_watched)
                stack.callback(loop.finish)
            stint = checkpoints.stints(checkpoint, interval, state, run)
            report = stack.enter_context(progress_bar(progress, loop.epochs, loop.words))
            while state.run and state is self._state:
                epoch = state.epochs_done
                with stint() as pause:
                    try:
                        loop.run(epoch, len(state.history), run.totals, report, pause)
                    finally:
                        self._vectors = self._context_vectors = None
                    self._end_stint(run)
                if callback and state.epochs_done > epoch:
                    verdict = callback(self, epoch + 1)
                    if verdict is False or verdict is np.False_:
                        break
        return self

    def _resume(self, checkpoint: PathLike) -> None:
        self._become(checkpoints.resumed(self._state, self._pending_run(), checkpoint))

    def _pending_run(self) -> Run:
        self._check_not_diverged()
        if self._state.run is None:
            raise RuntimeError(
                "there is nothing left to train: this model is finished, or was saved without its "
                "text; give it text with update(), or make a new model with more `epochs`"
            )
        return self._state.run

    def _end_stint(self, run: Run) -> None:
        state = self._state
        self._divergence = checks.divergence(state, run)
        self._check_not_diverged()
        if run.totals.words_read == run.corpus._vocabulary.total:
            state.history, run.totals = (*state.history, run.totals.record()), Totals()
        if state.epochs_done == state.settings.epochs:
            state.run = None
            if not run.origin:
                checks.warn_if_barely_trained(state)

    def _become(self, state: State) -> None:
        self._state, self._vectors, self._context_vectors = state, None, None
        vars(self).pop("_chances_by_word", None)

    def _check_not_diverged(self) -> None:
        if self._divergence:
            raise RuntimeError(self._divergence)

    @property
    def vectors(self) -> Vectors:
        """The word vectors as they are now; later training does not change them.

        They take in the context vectors, if there are any, and are then centred. `w0` is raw.
        """
        if self._vectors is None:
            self._check_not_diverged()
            state, run = self._state, self._state.run
            if run and not (state.epochs_done or run.totals.words_read or run.has_initial_vectors):
                raise RuntimeError("the text has been read, but not learnt; call train() first")
            self._vectors = state.snapshot(state.vectors())
        return self._vectors

    @property
    def context_vectors(self) -> Vectors:
        """The output weights as they are now, one row per word."""
        if self._state.settings.loss == "hierarchical":
            raise AttributeError(
                "hierarchical softmax has no context vectors: its output rows are a tree's nodes"
            )
        if self._context_vectors is None:
            self._check_not_diverged()
            counts = self._state.vocabulary.counts
            self._context_vectors = Vectors(self.idx2word, self._state.weights.outputs, counts)
        return self._context_vectors

    @property
    def words_matched(self) -> int | None:
        """How many words started from `initial_vectors`; None if there were none."""
        return self._words_matched

    def similarity(self, word1: Key, word2: Key) -> float:
        """The cosine of two words' `vectors`."""
        return self.vectors.similarity(word1, word2)

    def save(self, path: PathLike) -> None:
        """Write the weights, vectors, counts, settings and history as one file, with no pickle."""
        if choose_format(path, None) != "w2v":
            warnings.warn(
                f"{path} is written in w2v's own format, whatever its name; "
                "for word2vec's formats, use model.vectors.save",
                stacklevel=2,
            )
        check_room(path, file_size(self._state))
        write_model(path, self._state, self.vectors)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved model of this kind; `w2v.load` opens either."""
        model = load(path)
        if not isinstance(model, cls):
            raise ValueError(f"{path} holds a {model._kind} model; open it with w2v.load")
        return model

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(
            attributes if "_state" in attributes else upgraded(self._kind, attributes)
        )

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.vocab_size:,} words, {self.w0.shape[1]} dimensions, "
            f"{self._state.epochs_done} of {self._state.settings.epochs} epochs>"
        )


class SkipGram(Model):
    """Each word of a window's context predicts its centre word."""

    _kind = "skip-gram"


class CBOW(Model):
    """The mean of a window's context predicts its centre word."""

    _kind = "cbow"


def load(path: PathLike) -> SkipGram | CBOW:
    """Open a saved model of either kind. Nothing in the file is run."""
    return model_around(*read_model(path))


def model_around(state: State, vectors: Vectors) -> SkipGram | CBOW:
    model = CBOW.__new__(CBOW) if state.kind == CBOW._kind else SkipGram.__new__(SkipGram)
    model._state, model._vectors = state, state.snapshot(vectors)
    return model
