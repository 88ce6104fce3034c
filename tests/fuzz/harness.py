"""What all the targets share: which errors are refusals, and how an input is spoilt."""

import dis
import re
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import w2v

_PACKAGE = Path(w2v.__file__).parent
_VALUE = re.compile(rb'\\"[^"\\]*\\"|"[^"\\\n]*"|[-+]?\d[\d.]*|\w+')
ODD_VALUES = [
    *b"0 1 2 -1 0.5 1e30 1e308 -1e999 1e-320 NaN null true [] [1] {} [[]] 9999 0001".split(),
    *(b"%d" % 2**power for power in (31, 32, 63, 64, 1100)),
    *(b"", b'"a"', rb"\"a\"", rb'"\ud800"', "²".encode(), "٣".encode(), b"9" * 4400),
]


class Target(NamedTuple):
    seeds: Callable[[Path], dict[bytes, object]]  # with what `check` must return for each
    check: Callable[[Path, bytes], object]


@contextmanager
def may_refuse(*others):
    """Only by a `raise` of our own, since NumPy's or Python's message would not name the input."""
    try:
        yield
    except (ValueError, OSError, MemoryError, *others) as error:
        last = error.__traceback__
        while last.tb_next:
            last = last.tb_next
        code, file = last.tb_frame.f_code.co_code, Path(last.tb_frame.f_code.co_filename)
        is_raised = _PACKAGE in file.parents and dis.opname[code[last.tb_lasti]] == "RAISE_VARARGS"
        if not (is_raised or file.suffix in (".pyx", ".pxd")):
            raise


def with_odd_value(data, random):
    """In place of one number, word or string. Random bytes seldom leave JSON or a date whole."""
    if not (values := list(_VALUE.finditer(data))):
        return data
    start, end = random.choice(values).span()
    return data[:start] + random.choice(ODD_VALUES) + data[end:]
