"""Plots and the report. Their libraries are optional, and are imported on first use."""

from importlib.util import find_spec


def check_installed() -> None:
    for module, package in ("matplotlib", "matplotlib"), ("sklearn", "scikit-learn"):
        if find_spec(module) is None:
            raise ModuleNotFoundError(
                f"pictures need {package}; in a clone of w2v, run: pip install '.[plot]'"
            )
