"""For each parser, some good inputs, and what must hold for any input at all.

A file may be refused, but only with a message for the user. One that opens must be usable.
A check returns what it read, so that the good inputs can be held to their right results.
"""

import warnings

from tests.fuzz import saves, tables, typed

TARGETS = typed.TARGETS | tables.TARGETS | saves.TARGETS


def seeds_of(name, folder):
    with warnings.catch_warnings(action="ignore"):
        return TARGETS[name].seeds(folder)


def attempt(name, folder, data):
    with warnings.catch_warnings(action="ignore"):
        return TARGETS[name].check(folder / "input", data)
