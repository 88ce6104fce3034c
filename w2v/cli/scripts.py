"""Running a script that was written for gensim."""

import os
import subprocess
import sys
from typing import Annotated

import typer

from w2v.compat.aliasing import FOLDER

# Whatever follows the script's name is the script's, even --help.
UNPARSED = {"ignore_unknown_options": True, "allow_interspersed_args": False}


def run(
    script: Annotated[
        list[str], typer.Argument(help="A file, or -m and a module; then its own arguments.")
    ],
) -> None:
    """Run a script as python does, with the drop-in in gensim's place."""
    if script[0].startswith("-") and script[0] not in ("-", "-c", "-m"):  # -I would undo our work
        raise ValueError(
            f"{script[0]} is not a script, -m or -c; give Python's other options as environment "
            "variables, such as PYTHONUNBUFFERED"
        )
    # A new interpreter, since only that has none of our frames, filters and signal handlers.
    path = os.pathsep.join(filter(None, [FOLDER, os.environ.get("PYTHONPATH")]))
    command, environment = [sys.executable, *script], os.environ | {"PYTHONPATH": path}
    if sys.platform == "win32":  # whose exec does not wait
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)
