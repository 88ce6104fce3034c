"""Reading text in scripts that put no spaces between words.

The tokenizer makes each run of such a script one token. If the text turns out to have more than a
trace of them, ICU splits those that were counted, and then those of each block as it comes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from w2v._core.text import DROPPED, SENTENCE_END, Lexicon, Tokens
from w2v._support.arrays import blocks, ragged_take
from w2v._support.extras import require
from w2v.text.blocks import Block, blocks_of
from w2v.text.counting import IDS_AT_A_TIME, Tally, count
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Source
from w2v.text.tokenizers import TOKENIZERS
from w2v.text.unicode import segment

_TRACE = 1 / 200  # of the characters. English Wikipedia has 1 in 16,000
_PLENTY = 2_000_000  # characters; runs are nearly all distinct, so more would crowd the lexicon
_WHO_NEEDS_IT = (
    "this text has Chinese, Japanese, Thai or another script without spaces. If its words are "
    "split already, pass `segment=False`; otherwise they"
)


def tally_of(source: Source, settings: ReadingSettings) -> tuple[Tally, ReadingSettings]:
    """The settings come back with `segment=True` if that was chosen."""
    found, pruned = blocks_of(source, settings), 0
    if settings.segment is None:
        tally = count(_until_plenty(found), settings.counting_memory)
        if not needs_segmenting(tally.unspaced, tally.characters):
            return tally, settings
        settings = replace(settings, segment=True)
        found, pruned = chain(_again(tally), found), tally.tokens_pruned
    tally = count(map(_segmented, found) if settings.segment else found, settings.counting_memory)
    tally.tokens_pruned += pruned
    return tally, settings


def needs_segmenting(unspaced: int, characters: int) -> bool:
    """Raises if it does, and ICU is missing."""
    if needed := unspaced > _TRACE * characters:
        require("icu4py", "segment", _WHO_NEEDS_IT)
    return needed


def _until_plenty(found: Iterable[Block]) -> Iterator[Block]:
    unspaced = characters = 0
    for block in found:
        yield block
        unspaced, characters = unspaced + block.unspaced, characters + block.characters
        if unspaced > max(_PLENTY, _TRACE * characters):
            return


def _again(tally: Tally) -> Iterator[Block]:
    """These share one lexicon, whose counts are not their own, so they must be `_segmented`."""
    for block in blocks(len(tally.stream), IDS_AT_A_TIME):
        ids = tally.stream[block]
        yield Block(tally.lexicon, ids[ids != DROPPED], unspaced=tally.unspaced)


def _segmented(block: Block) -> Block:
    """Each distinct run is split once."""
    if not block.unspaced:
        return block
    used, places = np.unique(np.append(block.ids, SENTENCE_END), return_inverse=True)
    spellings = block.lexicon.words(used[:-1].astype(np.int64))
    words = [spelling.decode("utf-8", "surrogatepass") for spelling in spellings]
    lines = "\n".join([*segment(words), ""])

    lexicon = Lexicon()
    tokens, ends = Tokens.of_text(lines, TOKENIZERS["whitespace"].table())
    pieces = np.append(lexicon.count(tokens, weight=0), np.uint32(SENTENCE_END))
    ids, _ = ragged_take(np.concatenate([[0], ends, [len(pieces)]]), pieces, places[:-1])
    lexicon.add_ids(ids)
    return block._replace(lexicon=lexicon, ids=ids)
