"""Libraries that are optional."""

from importlib.util import find_spec

_PACKAGES = {"sklearn": "scikit-learn", "Stemmer": "PyStemmer", "ot": "POT", "cupy": "CuPy"}


def require(module: str, extra: str, users: str) -> None:
    """`users` names, in the plural, what needs the module."""
    if find_spec(module) is None:
        raise ModuleNotFoundError(
            f"{users} need {_PACKAGES.get(module, module)}; "
            f"in a clone of w2v, run: pip install '.[{extra}]'"
        )
