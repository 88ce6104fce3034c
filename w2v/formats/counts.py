"""The vocabulary file of word2vec.c and gensim: on each line a word, a space and its count."""

import codecs
import re
from collections.abc import Iterable

from w2v._support.files import PathLike
from w2v.formats.stream import open_stream

# A spreadsheet may have changed the space, and a word may itself be such a separator.
_ROW = re.compile(rb"(.+?)[ \t]+([0-9]{1,18})|(.+)[,;]([0-9]{1,18})")


def read_counts(path: PathLike) -> dict[bytes, int]:
    with open_stream(path) as stream:
        data = b"".join(stream).removeprefix(codecs.BOM_UTF8)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError(f"{stream.name} is UTF-16 text; save it as UTF-8")
    counts: dict[bytes, int] = {}
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip(b" \t,;"):
            continue
        if not (row := _ROW.fullmatch(line.strip(b" \t"))):
            raise ValueError(
                f"{stream.name}, line {number}: expected a word and then its count, but found "
                f"{line.decode(errors='replace')!r:.100}; mend or remove the line"
            )
        word, count = filter(None, row.groups())
        if word in counts:
            raise ValueError(
                f"{stream.name}, line {number}: {word.decode(errors='replace')!r:.100} is listed "
                "twice; add up its counts"
            )
        counts[word] = int(count)
    if not counts:
        raise ValueError(f"{stream.name} is empty; was it written in full?")
    return counts


def encode_counts(words: Iterable[bytes], counts: Iterable[int]) -> Iterable[bytes]:
    return (b"%b %d\n" % row for row in zip(words, counts, strict=True))
