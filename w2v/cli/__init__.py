"""The `w2v` command. It translates flags into calls of the Python API, and results into text."""

from collections.abc import Sequence

import click

import w2v
from w2v._support.signals import tidy_when_ended
from w2v.cli.terminal import plain_messages
from w2v.cli.usage import Program


@click.group(
    cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(w2v.__version__, message="w2v %(version)s")
def program() -> None:
    """Train vectors on your own words, items, graphs or documents, and use them."""


def main(arguments: Sequence[str] | None = None) -> None:
    with plain_messages(), tidy_when_ended():
        program.main(arguments, prog_name="w2v", windows_expand_args=False)
