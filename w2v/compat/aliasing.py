"""The drop-in under gensim's own name, for code that we cannot change.

A finder does it in this process. Other processes inherit no finder, but they do inherit the path,
so `FOLDER` has a `gensim.py` that installs one, and the metadata that a check of the version reads.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

FOLDER = str(Path(__file__).with_name("_on_path"))

_PREFIX = "w2v.compat."


def install() -> None:
    """From here on, `import gensim` gives the drop-in, in this process and in its workers."""
    if (present := sys.modules.get("gensim")) and not is_drop_in(present):
        raise RuntimeError(
            "gensim itself is already imported, and some code would go on using it; call "
            "w2v.compat.install() before anything imports gensim, or start the script by `w2v run`"
        )
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
    if FOLDER not in sys.path:
        sys.path.insert(1, FOLDER)  # scripts take the first for their own folder


def is_drop_in(module: ModuleType) -> bool:
    return module.__name__.startswith(_PREFIX)


class _Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "gensim" or not (ours := find_spec(_PREFIX + name)):
            return None
        alias: Any = _Alias(ours)
        return spec_from_loader(name, alias)


class _Alias:
    """A loader. To run the source again under a second name would make two of every class."""

    def __init__(self, ours: ModuleSpec) -> None:
        self._ours: Any = ours

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self._ours.name)

    # For `python -m`, and for programs that look at a package before they import it.

    def get_code(self, name: str) -> Any:
        return self._ours.loader.get_code(self._ours.name)

    def get_filename(self, name: str) -> Any:
        return self._ours.origin

    def is_package(self, name: str) -> bool:
        return self._ours.submodule_search_locations is not None
