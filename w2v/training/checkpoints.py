"""Saving a run as it goes, and going on from there."""

import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from w2v._support.files import DraftKeptError, PathLike, check_writable
from w2v._support.room import check_room
from w2v._support.signals import signals_deferred
from w2v.formats import native
from w2v.text.shards import Shards
from w2v.training.settings import Settings
from w2v.training.state import Run, State
from w2v.training.storage import corpus_beside, file_size, read_model, write_model

# These change neither the windows nor the schedule, except through the corpus, which is compared.
_FREE_SETTINGS = "threads", "backend", "precision", "counting_memory", "encoding", "errors"

_START_ANEW = "to start anew, delete the checkpoint or name another"

Stint: TypeAlias = Callable[[], AbstractContextManager[Callable[[], bool]]]


def stints(path: PathLike | None, interval: float, state: State, run: Run) -> Stint:
    """A stint is a block of training. It yields a test of whether to pause, and then saves.

    The first save is made here, so that any lack of room shows before the work. A later one that
    fails is no reason to give up the work, and gets a warning.
    """
    if path is None:
        return lambda: nullcontext(lambda: False)
    path = os.path.abspath(path)  # a callback may change the working folder
    identity, beside = _identity(run), corpus_beside(path)
    is_failing = False

    def save() -> None:
        try:
            if state.run and not beside.exists():  # its folder may have been lost for a while
                run.corpus.save(beside)
            write_model(path, state, state.vectors(), identity)
        except DraftKeptError as error:  # a draft for each save would fill the disk
            error.draft.unlink()
            raise OSError(f"cannot write {path}: {error.__cause__}") from error
        if not state.run:
            beside.unlink(missing_ok=True)

    @contextmanager
    def stint() -> Iterator[Callable[[], bool]]:
        nonlocal is_failing
        deadline = time.monotonic() + interval
        with signals_deferred() as caught:
            yield lambda: bool(caught) or time.monotonic() > deadline
            try:
                save()
                is_failing = False
            except OSError as error:
                if not is_failing:
                    message = f"{error}. Training goes on, but is not saved until this is mended"
                    warnings.warn(message, stacklevel=1)
                is_failing = True

    check_writable(path)
    check_writable(beside)
    has_corpus = _stored_checksum(beside) == identity["corpus"]
    copies = 1 if os.path.exists(path) else 2  # each save is written beside the last one
    check_room(path, *copies * [file_size(state)], 0 if has_corpus else run.corpus._bytes)
    if not has_corpus:
        run.corpus.save(beside)
    save()
    return stint


def is_unfinished(path: PathLike) -> bool:
    """Refuses a file that is no checkpoint, since saving would destroy it."""
    contents = native.peek(path)
    if contents and "run" in contents.metadata:
        with native.blaming(path):
            return bool(contents.metadata["run"]["totals"])
    if os.path.isfile(path) and os.path.getsize(path):
        raise FileExistsError(
            f"{path} exists, and is not a checkpoint; name another file. "
            "To start from a model, use `update`"
        )
    return False


def is_up_to_date(path: PathLike, state: State) -> bool:
    """Whether the checkpoint of this run is as far on as `state`."""
    words = state.run.totals.words_read if state.run else 0
    return _describe(path).progress == (len(state.history), words)


def resumed(state: State, run: Run, path: PathLike) -> State:
    """The same run as far on as the checkpoint is, or `state` if that is further."""
    saved = _describe(path)
    if saved.identity["first_epoch"] > run.first_epoch == 0:
        raise ValueError(
            f"the checkpoint {path} is of an `update`; repeat that, or resume with no corpus; "
            f"{_START_ANEW}"
        )
    check_same_workers(path, _identity(run).get("workers"))
    # Another tokenizer changes the corpus too, and is the better cause to name.
    _check_same_settings(path, saved.settings, state.settings, ["tokenizer"])
    if saved.identity["corpus"] != run.corpus._checksum:
        raise ValueError(
            f"the corpus has changed since the checkpoint {path} was made, or is read with other "
            f"settings; to go on with the text as it was, resume with no corpus; {_START_ANEW}"
        )
    _check_same_settings(path, saved.settings, state.settings)
    if saved.identity != _identity(run) or saved.kind != state.kind:
        raise ValueError(
            f"the checkpoint {path} is of another run, which had another kind of model or other "
            f"starting vectors; {_START_ANEW}"
        )
    if saved.progress <= (len(state.history), run.totals.words_read):
        return state
    ahead, _ = read_model(path)
    ahead.settings = state.settings
    if ahead.run:
        ahead.run.text = run.corpus
    return ahead


def recipe_of(path: PathLike, changes: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The kind of model and the settings of this checkpoint's run, with any free changes."""
    saved = _describe(path)
    settings = replace(saved.settings, **changes)
    _check_same_settings(path, saved.settings, settings)
    return saved.kind, dict(vars(settings))


def workers_of(path: PathLike) -> int | None:
    """None if this checkpoint's run is on one machine."""
    return _describe(path).identity.get("workers")


def check_same_workers(path: PathLike, workers: int | None) -> None:
    """A run's place within an epoch is kept by shard."""
    if (saved := workers_of(path)) != workers:
        how = f"a `cluster` with `workers={saved}`" if saved else "one machine, and not a `cluster`"
        raise ValueError(f"the checkpoint {path} is of a run that needs {how}; {_START_ANEW}")


class _Description(NamedTuple):
    kind: str
    settings: Settings
    identity: dict[str, int]
    progress: tuple[int, int]  # epochs, and then words


def _describe(path: PathLike) -> _Description:
    _, arrays, metadata = native.read(path, "model")
    if "run" not in metadata:
        raise ValueError(f"{path} is a saved model, and not a checkpoint")
    with native.blaming(path):
        identity = {name: metadata["run"][name] for name in ("corpus", "first_epoch", "origin")}
        if "workers" in metadata["run"]:
            identity["workers"] = int(metadata["run"]["workers"])
        totals = metadata["run"]["totals"]
        progress = len(metadata["history"]), int(totals["words_read"]) if totals else 0
        settings = Settings._from_stored(metadata["settings"], arrays)
        return _Description(metadata["model"], settings, identity, progress)


def _check_same_settings(
    path: PathLike, saved: Settings, wanted: Settings, names: Iterable[str] = ()
) -> None:
    old, new = (each._stored() | {"phrases": each.phrases} for each in (saved, wanted))
    for name in names or old:
        if name not in _FREE_SETTINGS and old[name] != new[name]:
            raise ValueError(
                f"the checkpoint {path} has `{name}={old[name]!r}`, not `{name}={new[name]!r}`; "
                f"to go on, pass the first, or resume with no corpus; {_START_ANEW}"
            )


def _identity(run: Run) -> dict[str, int]:
    corpus = run.corpus
    identity = {"corpus": corpus._checksum, "first_epoch": run.first_epoch, "origin": run.origin}
    return identity | ({"workers": len(corpus.each)} if isinstance(corpus, Shards) else {})


def _stored_checksum(path: PathLike) -> object:
    with suppress(LookupError, TypeError, ValueError):  # a damaged one is written again
        if contents := native.peek(path):
            return contents.metadata[contents.kind]["checksum"]
    return None
