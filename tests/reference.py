"""Makes the tables of docs/reference.md from the docstrings. Run it to write the page anew."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

from w2v.baselines.settings import CountSettings
from w2v.cli.catalogue import COMMANDS
from w2v.cli.usage import command_named
from w2v.models.ensemble.recipes import EnsembleSettings
from w2v.models.node2vec import Node2VecSettings
from w2v.models.recommender.tuning import RankingSettings
from w2v.text.events import EventSettings
from w2v.text.phrases import PhraseSettings
from w2v.text.settings import ReadingSettings
from w2v.training.settings import DocumentSettings, Settings

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
PUBLIC = "w2v", "w2v.analysis", "w2v.baselines", "w2v.estimators", "w2v.compat.gensim"
# Members that other modules of w2v need, and users do not.
INTERNAL = {"from_packed", "packed", "rules", "nearest_rows", "looks_aligned"}
# Users get these from a function, and do not call them.
RESULTS = {"Index", "ChangedWords", "DocumentTerms", "Lsa", "WordMatrix"}
SHARED_FLAGS = {
    "--limit",
    "--encoding",
    "--force",
    "--json",
    "--help",
    "--no-column",
    "--no-weight",
}


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def settings(options, without=()):
    fields = (field for field in dataclasses.fields(options) if field.name not in without)
    rows = [(f"`{f.name}={f.default!r}`", f.metadata["meaning"]) for f in fields]
    return table(["Setting and default", "Meaning"], rows)


def summary(thing):
    text = " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())
    return text.replace("|", "\\|")


def call(name, thing):
    """With the parameters that the source spells out, and so `**settings` for the rest."""
    if not callable(thing) or name in RESULTS:
        return f"`{name}`"
    function = thing.__init__ if inspect.isclass(thing) else thing
    spelt_out = set(inspect.getargs(inspect.unwrap(function).__code__).args) - {"self", "cls"}
    parameters = inspect.signature(function).parameters.values()
    bare = [
        each.replace(annotation=each.empty)
        for each in parameters
        if each.name in spelt_out or each.kind == each.VAR_KEYWORD
    ]
    if hasattr(function, "__signature__"):
        bare.append(inspect.Parameter("settings", inspect.Parameter.VAR_KEYWORD))
    return f"`{name}{inspect.Signature(bare)}`"


def names(package):
    module, rows, shown = import_module(package), [], set()
    for name in sorted(module.__all__, key=lambda name: (name.islower(), name != "SkipGram")):
        rows.append((call(name, thing := getattr(module, name)), summary(thing)))
        bases = thing.mro() if inspect.isclass(thing) else ()
        for base in (each for each in bases if each.__module__.startswith("w2v")):
            members = [each for each in vars(base) if each[0] != "_" and each not in INTERNAL]
            for member in members if base not in shown else ():
                if callable(value := getattr(thing, member)) or isinstance(value, property):
                    rows.append((call(f".{member}", value), summary(value)))
            shown.add(base)
    return table(["Name", "Meaning"], rows)


def commands():
    of_settings = {*Settings.names(), *PhraseSettings.names(), *CountSettings.names()}
    of_settings |= {*EventSettings.names(), *RankingSettings.names(), *Node2VecSettings.names()}
    of_settings |= {*DocumentSettings.names()}
    rows = []
    for name in COMMANDS:
        command = command_named(name)
        has_settings = any(each.name in ("errors", "walk_length") for each in command.params)
        own = [p for p in command.params if not (has_settings and p.name in of_settings)]
        flags = [p.opts[0] for p in own if p.opts[0][0] == "-" and p.opts[0] not in SHARED_FLAGS]
        arguments = [p.name.upper() for p in own if p.opts[0][0] != "-"]
        listed = f"`{' '.join(flags)}`" * bool(flags) + ", and settings" * has_settings
        rows.append((f"`{' '.join([name, *arguments])}`", command.help.split("\n")[0], listed))
    return table(["Command", "Does", "Flags"], rows)


def made(part):
    if part == "w2v.compat.gensim":
        return ", ".join(f"`{name}`" for name in import_module(part).__all__) + "."
    makers = {
        "settings": lambda: settings(Settings),
        "phrase settings": lambda: settings(PhraseSettings, ReadingSettings.names()),
        "count settings": lambda: settings(CountSettings, ReadingSettings.names()),
        "event settings": lambda: settings(EventSettings),
        "ranking settings": lambda: settings(RankingSettings),
        "walk settings": lambda: settings(Node2VecSettings, set(Settings.names()) - {"delimiter"}),
        "document settings": lambda: settings(DocumentSettings, Settings.names()),
        "ensemble settings": lambda: settings(EnsembleSettings, Settings.names()),
        "commands": commands,
    }
    return makers[part]() if part in makers else names(part)


def up_to_date():
    part = re.compile(r"(<!-- made: (.+) -->\n)(?s:.*?)(?=<!-- end -->)")
    return part.sub(lambda found: f"{found[1]}{made(found[2])}\n", PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(up_to_date(), "utf-8")
