"""The same names in two spellings: `window_size=3` in Python, and `--window-size 3` here."""

import re

from w2v.baselines.settings import CountSettings
from w2v.text.collocations import PhraseSettings
from w2v.training.settings import Settings

_ARGUMENTS = "batch_size", "dtype", "format", "limit", "restrict", "score_column", "top"
_OF_TRAINING = "checkpoint", "checkpoint_interval", "freeze", "initial_vectors", "update"
_OF_ANALYSIS = "classes", "components", "dimension", "neighbours", "smoothing", "weighting", "words"
_OTHERS = *_ARGUMENTS, *_OF_TRAINING, *_OF_ANALYSIS, "min_cosine", "workers"
_NAMES = "|".join([*Settings._names(), *PhraseSettings._names(), *CountSettings._names(), *_OTHERS])
_MENTION = re.compile(rf"`({_NAMES})(?:='?([^`']*)'?)?`(?! extra)")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def in_flags(message: str) -> str:
    """Reword the library's message for someone at the command line."""
    message = message.replace("`pca`", "`w2v postprocess --dimension`")
    message = re.sub(r"(?:\ba )?`cluster`", "--ray", message).replace("`address`", "--ray")
    return _MENTION.sub(lambda found: _as_typed(found[1], found[2]), message)


def _as_typed(name: str, value: str | None) -> str:
    if value == "False":
        return flag(f"no_{name}")
    return f"{flag(name)} {value}" if value and value != "True" else flag(name)
