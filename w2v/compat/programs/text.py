"""Text as the original programs read it: bytes, cut at spaces, tabs and LFs, with CRs deleted.

A word is a string with one Latin-1 character for each byte, so any encoding goes through unchanged.
"""

import codecs
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from w2v._core import text as core
from w2v._support.packing import display_name, read_bytes
from w2v._support.threads import map_ahead
from w2v.text.blocks import Block, regrouped
from w2v.text.counting import Tally, count

BYTES = "latin-1"
LINE_END = "</s>"  # the token that each LF stands for

_UP_TO_LAST_BREAK = re.compile(r".*[ \t\n\0]", re.DOTALL)
_ODDITIES = {
    re.compile(rb"\r[^\r\n]"): "a CR with no LF, which is deleted; for a line end, make it LF",
    re.compile(rb"\0"): "a NUL byte, which is taken for a space; is it text, and not UTF-16?",
}
_TABLE = np.arange(256, dtype=np.uint32)
_TABLE[[ord("\t"), 0]], _TABLE[ord("\r")] = core.SPACE, core.DELETE


def read(path: Path, threads: int, megabytes: int) -> Tally:
    """The stream has one mark for each `LINE_END`, and the lexicon has their count."""
    texts = regrouped(_pieces(path), _UP_TO_LAST_BREAK, core.LONGEST_TOKEN)
    return count(map_ahead(_encode, texts, threads), megabytes)


def _encode(text: str) -> Block:
    lexicon = core.Lexicon()
    ids = lexicon.count(core.Tokens.of_text(text.replace("\n", f" {LINE_END} "), _TABLE)[0])
    ids[ids == lexicon.count(core.Tokens.of_strings([LINE_END]), weight=0)] = core.SENTENCE_END
    return Block(lexicon, ids)


def _pieces(path: Path) -> Iterator[str]:
    unseen = dict(_ODDITIES)
    for number, block in enumerate(read_bytes(path)):
        if number == 0:
            if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise ValueError(f"{display_name(path)} is UTF-16 text; save it as UTF-8")
            block = block.removeprefix(codecs.BOM_UTF8)
        for found in [pattern for pattern in unseen if pattern.search(block)]:
            warnings.warn(f"{display_name(path)} has {unseen.pop(found)}", stacklevel=2)
        yield block.decode(BYTES)
