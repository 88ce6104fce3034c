"""Running a script that was written for gensim."""

import os
import signal
import subprocess
import sys
from typing import Annotated

from w2v.cli.parameters import Argument
from w2v.compat.aliasing import FOLDER

# Whatever follows the script's name is the script's, even --help.
UNPARSED = {"run": {"ignore_unknown_options": True, "allow_interspersed_args": False}}


def run(
    script: Annotated[
        list[str],
        Argument(help="A file, or -m and a module; then its own arguments.", metavar="SCRIPT..."),
    ],
) -> None:
    if script[0].startswith("-") and script[0] not in ("-", "-c", "-m"):  # -I would undo our work
        raise ValueError(
            f"{script[0]} is not a script, -m or -c; give Python's other options as environment "
            "variables, such as PYTHONUNBUFFERED"
        )
    # A new interpreter, since only that has none of our frames, filters and signal handlers.
    path = os.pathsep.join(filter(None, [FOLDER, os.environ.get("PYTHONPATH")]))
    command, environment = [sys.executable, *script], os.environ | {"PYTHONPATH": path}
    if sys.platform == "win32":  # whose exec does not wait
        signal.signal(signal.SIGINT, lambda *_: None)  # the script gets Ctrl-C too, and decides
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)
