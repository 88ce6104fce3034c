"""Plots and the report. Their libraries are optional, and are imported on first use."""

from w2v._support.extras import require


def check_installed() -> None:
    for module in "matplotlib", "sklearn":
        require(module, "plot", "pictures")
