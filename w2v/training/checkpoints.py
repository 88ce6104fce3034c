"""Saving a run as it goes, and going on from there."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from w2v._support.files import DraftKeptError, PathLike, check_writable, remove_file
from w2v._support.messages import setting, warn
from w2v._support.resources import check_space
from w2v._support.signals import signals_deferred
from w2v.formats import native
from w2v.text.corpus import CorpusInfo
from w2v.text.graphs.walks import WalkSettings
from w2v.training.settings import SETTINGS_BY_KIND, Settings
from w2v.training.state import ModelState
from w2v.training.storage import (
    corpus_beside,
    file_size,
    model_contents,
    read_model,
    run_identity,
    stored_settings,
)

START_ANEW = "to start anew, delete the checkpoint or name another"


class CheckpointFiles:
    """A checkpoint, of about `size` bytes, and its corpus beside it until the work is done.

    The first save is made at once, so that any lack of space shows before the work. A later one
    that fails is no reason to give up the work, and gets a warning.
    """

    def __init__(
        self, path: PathLike, corpus: CorpusInfo, size: int, contents: Callable[[], native.Contents]
    ) -> None:
        self._path = path = os.path.abspath(path)  # a callback may change the working folder
        self._beside, self._corpus, self._contents = corpus_beside(path), corpus, contents
        self._is_failing = False
        check_writable(path)
        check_writable(self._beside)
        has_corpus = _stored_checksum(self._beside) == corpus.checksum
        copies = 1 if os.path.exists(path) else 2  # each save is written beside the last one
        check_space(path, *copies * [size], 0 if has_corpus else corpus.contents().nbytes)
        self._write(with_corpus=not has_corpus)

    def save(self) -> None:
        try:
            self._write(with_corpus=not self._beside.exists())  # its folder may have been lost
            self._is_failing = False
        except OSError as error:
            if not self._is_failing:
                warn(f"{error}. Training goes on, but is not saved until this is mended")
            self._is_failing = True

    def _write(self, with_corpus: bool) -> None:
        contents = self._contents()
        goes_on = contents.metadata["run"]["totals"]
        try:
            if with_corpus and goes_on:
                native.write(self._beside, self._corpus.contents())
            native.write(self._path, contents)
        except DraftKeptError as error:  # a draft for each save would fill the disk
            error.draft.unlink()
            raise OSError(f"cannot write {self._path}: {error.__cause__}") from error
        if not goes_on:
            remove_file(self._beside)


class Checkpointer:
    """Saves a model's run at intervals, and when a signal stops it."""

    def __init__(self, path: PathLike, interval: float, state: ModelState) -> None:
        run, self._interval = state.pending_run(), interval
        contents = partial(model_contents, state, run_identity(run))
        self._files = CheckpointFiles(path, run.corpus, file_size(state), contents)

    @contextmanager
    def saving_after(self) -> Iterator[Callable[[], bool]]:
        """For a block of training. It yields a test of whether to pause."""
        deadline = time.monotonic() + self._interval
        with signals_deferred() as caught:
            yield lambda: bool(caught) or time.monotonic() > deadline
            self._files.save()


def is_unfinished(path: PathLike) -> bool:
    """Refuses a file that is no checkpoint, since saving would destroy it."""
    contents = native.peek(path)
    if contents and "run" in contents.metadata:
        with native.blaming(path):
            return bool(contents.metadata["run"]["totals"])
    if os.path.isfile(path) and os.path.getsize(path):
        raise FileExistsError(
            f"{path} exists, and is not a checkpoint; name another file. To start from a model, "
            f"use {setting('update')}"
        )
    return False


def is_up_to_date(path: PathLike, state: ModelState) -> bool:
    """Whether the checkpoint of this run is as far on as `state`."""
    words = state.run.totals.words_read if state.run else 0
    return _describe(path).progress == (len(state.history), words)


def resume(state: ModelState, path: PathLike) -> None:
    """Bring `state` as far on in the same run as the checkpoint is, unless it is further."""
    run, saved = state.pending_run(), _describe(path)
    _check_same_type(path, saved, type(state.settings))
    if saved.identity["first_epoch"] > run.first_epoch == 0:
        raise ValueError(
            f"the checkpoint {path} is of an {setting('update')}; repeat that, or resume with no "
            f"corpus; {START_ANEW}"
        )
    check_same_workers(path, run_identity(run).get("workers"))
    # These change the corpus too, and are the better cause to name.
    causes = ["tokenizer", *WalkSettings.among(vars(state.settings))]
    check_same_settings(path, saved.settings, state.settings, causes)
    if saved.identity["corpus"] != run.corpus.checksum:
        raise changed_corpus(path)
    check_same_settings(path, saved.settings, state.settings)
    if saved.identity != run_identity(run) or saved.kind != state.kind:
        raise ValueError(
            f"the checkpoint {path} is of another run, which had another kind of model or other "
            f"starting vectors; {START_ANEW}"
        )
    if saved.progress > (len(state.history), run.totals.words_read):
        ahead = read_model(path)
        state.weights, state.history, state.run = ahead.weights, ahead.history, ahead.run
        state.snapshots.clear()
        if state.run:
            state.run.text = run.corpus


def changed_corpus(path: PathLike) -> ValueError:
    return ValueError(
        f"the corpus has changed since the checkpoint {path} was made, or is read with other "
        f"settings; to go on with the text as it was, resume with no corpus; {START_ANEW}"
    )


def recipe_of(
    path: PathLike, changes: Mapping[str, Any], like: str = "skip-gram"
) -> tuple[str, dict[str, Any]]:
    """The kind of model and the settings of this checkpoint's run, with any free changes.

    It must be a model `like` that kind.
    """
    saved = _describe(path)
    _check_same_type(path, saved, SETTINGS_BY_KIND[like])
    settings = replace(saved.settings, **changes)
    check_same_settings(path, saved.settings, settings)
    if not changes.get("column"):  # the run may be an update on plain text
        settings = settings.with_optional_column()
    return saved.kind, dict(vars(settings))


def workers_of(path: PathLike) -> int | None:
    """None if this checkpoint's run is on one machine."""
    return _describe(path).identity.get("workers")


def check_same_workers(path: PathLike, workers: int | None) -> None:
    """A run's place within an epoch is kept by shard."""
    if (saved := workers_of(path)) != workers:
        how = (
            f"{setting('cluster')} with {setting('workers', saved)}"
            if saved
            else f"one machine, and no {setting('cluster')}"
        )
        raise ValueError(f"the checkpoint {path} is of a run that needs {how}; {START_ANEW}")


class _Description(NamedTuple):
    kind: str
    settings: Settings
    identity: dict[str, int]
    progress: tuple[int, int]  # epochs, and then words


def _describe(path: PathLike) -> _Description:
    contents = native.load(path, "model")
    if "run" not in (metadata := contents.metadata):
        raise ValueError(f"{path} is a saved model, and not a checkpoint")
    with native.blaming(path):
        identity = {name: metadata["run"][name] for name in ("corpus", "first_epoch", "origin")}
        if "workers" in metadata["run"]:
            identity["workers"] = int(metadata["run"]["workers"])
        totals = metadata["run"]["totals"]
        progress = len(metadata["history"]), int(totals["words_read"]) if totals else 0
        return _Description(metadata["model"], stored_settings(contents), identity, progress)


def _check_same_type(path: PathLike, saved: _Description, settings: type[Settings]) -> None:
    if type(saved.settings) is not settings:
        raise ValueError(f"the checkpoint {path} is of a {saved.kind} model; {START_ANEW}")


def check_same_settings(
    path: PathLike, saved: Settings, wanted: Settings, names: Iterable[str] = ()
) -> None:
    old, new = (each.stored() | {"phrases": each.phrases} for each in (saved, wanted))
    for name in names or old:
        if name not in Settings.names("always") and old[name] != new[name]:
            raise ValueError(
                f"the checkpoint {path} has {setting(name, old[name])}, not "
                f"{setting(name, new[name])}; to go on, pass the first, or resume with no corpus; "
                f"{START_ANEW}"
            )


def _stored_checksum(path: PathLike) -> object:
    with suppress(LookupError, TypeError, ValueError):  # a damaged one is written again
        if contents := native.peek(path):
            return contents.metadata[contents.kind]["checksum"]
    return None
