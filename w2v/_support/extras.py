"""Libraries that are optional."""

from importlib.util import find_spec

_PACKAGES = {"sklearn": "scikit-learn", "Stemmer": "PyStemmer", "ot": "POT", "cupy": "CuPy"}


def require(module: str, extra: str, users: str) -> None:
    """`users` names, in the plural, what needs the module."""
    if find_spec(module) is None:
        raise ModuleNotFoundError(
            f"{users} need {_PACKAGES.get(module, module)}, of w2v's `{extra}` extra; "
            f"run: {_install_command(extra)}"
        )


def _install_command(extra: str) -> str:
    """It names the libraries, so that it works wherever w2v itself came from."""
    from importlib.metadata import PackageNotFoundError, requires

    try:
        parts = (line.partition("; ") for line in requires("w2v") or [])
    except PackageNotFoundError:
        return f'pip install ".[{extra}]", in a clone of w2v'
    names = (f'"{name}"' for name, _, marker in parts if marker == f'extra == "{extra}"')
    return f"pip install {' '.join(names)}"
