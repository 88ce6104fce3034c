"""The part of `train` and of `info` that is for an ensemble."""

from dataclasses import asdict
from typing import Any

from w2v._support.messages import counted, setting
from w2v.cli.outputs import check_tokenization
from w2v.cli.runs import RunFiles, describe_reading
from w2v.cli.terminal import activity, show, tell
from w2v.formats import native
from w2v.formats.writing import check_keys
from w2v.models.ensemble.model import Ensemble
from w2v.models.ensemble.storage import KINDS
from w2v.training import checkpoints


def train_ensemble(
    source: Any, best: bool, settings: dict[str, Any], run: RunFiles, started: float, as_json: bool
) -> None:
    """With no `source`, it goes on from the checkpoint."""
    checkpoint = run.checkpoint
    with activity("Reading"):
        if checkpoint and run.resume:
            native.load(checkpoint, *KINDS)  # any fault of its own shows before the text is read
        if source is None:
            assert checkpoint
            ensemble = Ensemble.load(checkpoint)
            wanted = settings | {"model": "best"} if best else settings
            changed = ensemble.settings.from_keywords(vars(ensemble.settings) | wanted)
            checkpoints.check_same_settings(checkpoint, ensemble.settings, changed)
        else:
            ensemble = (Ensemble.best if best else Ensemble)(source, **settings)
    summary = list(describe_reading(ensemble.summary, started)) if ensemble.summary else []
    words, runs = ensemble.idx2word, ensemble.settings.runs
    check_keys(words, dimension := ensemble.settings.embedding_dimension, run.format)
    check_tokenization(ensemble.settings, run.format)
    run.check_room(4 * len(words) * dimension * (runs + 1 if run.format == "w2v" else 1))
    try:
        if len(ensemble.runs) < runs:
            ensemble.train(checkpoint=checkpoint, threads=settings.get("threads"))
    except (KeyboardInterrupt, SystemExit):
        if checkpoint and checkpoints.is_unfinished(checkpoint):
            tell("stopped", f"the finished models are saved in {checkpoint}; add --resume to go on")
        raise
    trained, record = _describe(ensemble), _record(ensemble)
    run.save_and_tell(ensemble.save, ensemble.vectors, summary, trained, record, as_json)


def show_ensemble(ensemble: Ensemble, as_json: bool) -> None:
    words, settings = ensemble.idx2word, ensemble.settings
    rows: list[tuple[str, object]] = [
        ("ensemble", _describe(ensemble)),
        ("vectors", f"{len(words):,} of {settings.embedding_dimension} dimensions"),
        ("first keys", " ".join(map(str, words[:10]))),
    ]
    if len(ensemble.runs) < settings.runs:
        rows.append(("checkpoint", f"{len(ensemble.runs)} of {settings.runs} runs are done"))
    if len(ensemble.recipe) > 1:
        rows += [("member", " ".join(map(setting, own, own.values()))) for own in ensemble.recipe]
    facts = {
        "keys": len(words),
        "dimension": settings.embedding_dimension,
        "first_keys": words[:10],
    }
    show(as_json, facts | _record(ensemble), [*rows, *settings.in_force().items()])


def _describe(ensemble: Ensemble) -> str:
    settings, members = ensemble.settings, len(ensemble.recipe)
    each = (
        f"{members} models, joined"
        if members > 1
        else f"{settings.model}, epochs {settings.epochs}"
    )
    seconds = sum(epoch.seconds for epoch in ensemble.history)
    runs = counted(len(ensemble.runs), "resampled run" if settings.resample else "run")
    return f"{runs} of {each}, in {seconds:.1f} s (threads {settings.threads})"


def _record(ensemble: Ensemble) -> dict[str, Any]:
    return {
        "model": "ensemble",
        "recipe": ensemble.recipe,
        "settings": ensemble.settings.in_force(),
        "history": list(map(asdict, ensemble.history)),
    }
