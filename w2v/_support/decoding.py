"""A file, compressed or not, as a stream of text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from w2v._core.text import LONGEST_TOKEN
from w2v._support.options import Rule
from w2v._support.packing import display_name, read_bytes


def _is_encoding(name: object) -> bool:
    with suppress(LookupError, ValueError):
        return isinstance(name, str) and bool(io.TextIOWrapper(io.BytesIO(), name))
    return False


ENCODING = Rule(str, "a text encoding, such as 'utf-8' or 'cp1252'", _is_encoding)


def read_text(
    path: Path, encoding: str, errors: str, advice: str, delimiter: str | None = None
) -> Iterator[str]:
    """Yield the text in blocks, with every kind of line end as "\\n".

    `advice` tells the reader of an error message how to get undecodable text read. An endless
    token is refused before it fills the memory; tokens end at a `delimiter`, or else white space.
    """
    name = display_name(path)
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(encoding)(errors), translate=True
    )
    line, unbroken = 1, 0
    for number, block in enumerate(chain(read_bytes(path), [b""])):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            raise ValueError(f"{name}, {_describe(error, line, encoding)}; {advice}") from error
        if number == 0 and (nul := text.find("\0", 0, 4096)) >= 0:
            line += text.count("\n", 0, nul)
            raise ValueError(
                f"{name}, line {line}: found NUL bytes, "
                f"so this is an archive, another binary file, or UTF-16. Unpack it, or {advice}"
            )
        if (unbroken := unbroken_after(text, unbroken, delimiter)) > LONGEST_TOKEN:
            raise ValueError(
                f"{name}, line {line}: a token may take up to {LONGEST_TOKEN:,} bytes, and this "
                f"goes on for longer with no {repr(delimiter) if delimiter else 'white space'}, as "
                f"far as {text[-30:]!r}; split it, or remove that part"
            )
        line += text.count("\n")
        yield text


def unbroken_after(text: str, before: int, delimiter: str | None) -> int:
    """The length so far of the token that `text` ends in, given that at its start."""
    breaks = rf"[\r\n{re.escape(delimiter)}]" if delimiter else r"\s"
    broken = re.match(f"(?s).*{breaks}", text)
    return len(text) - broken.end() if broken else before + len(text)


def all_lines(path: Path, encoding: str, errors: str, advice: str) -> list[str]:
    """Blank ones too, so that a place in the list is a line of the file."""
    text = "".join(read_text(path, encoding, errors, advice))
    return text.removesuffix("\n").split("\n") if text else []


def _describe(error: UnicodeError, line: int, encoding: str) -> str:
    name = encoding.removesuffix("-sig")
    if not isinstance(error, UnicodeDecodeError):
        return f"line {line}: this is not {name} text ({error})"
    before = error.object[: error.start].decode(encoding, "replace")
    line += io.StringIO(before, newline=None).read().count("\n")
    return f"line {line}: byte 0x{error.object[error.start]:02x} is not {name} text"
