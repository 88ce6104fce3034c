"""The one pass over a source, which counts words and gives them provisional ids."""

import itertools
import re
import reprlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from w2v._core.text import Lexicon
from w2v._support.arrays import Ids, Integers, Key, as_key
from w2v._support.packing import BLOCK_SIZE
from w2v.text.settings import CustomTokenizer
from w2v.text.sources import as_tokens
from w2v.text.tokenizers import Tokenizer, character_table

_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_UP_TO_LAST_LINE_END = re.compile(r".*[\r\n]", re.DOTALL)
_LINE = re.compile(r"[^\r\n]+")


class Block(NamedTuple):
    """A run of tokens. A sentence that does not end here goes on in the next block."""

    ids: Ids  # in its reader's own numbering
    sentence_ends: Integers  # positions in `ids`
    reader: int


class Tally(NamedTuple):
    """Everything that was read, rare words included."""

    blocks: list[Block]
    word_ids: dict[int, Ids]  # per reader: the index into `counts` of each of its ids
    counts: Integers
    first_seen: Integers  # any numbers that rise through the text
    word: Callable[[int], Key]
    numbers_deleted: int = 0


def count_text(pieces: Iterable[str], tokenizer: Tokenizer, threads: int) -> Tally:
    """Tokenise and count in C on `threads` threads, while this thread reads."""
    table = character_table(tokenizer)
    lexicons: dict[int, Lexicon] = defaultdict(lambda: Lexicon(table))

    def encode(text: str, position: int) -> Block:
        reader = threading.get_ident()
        return Block(*lexicons[reader].encode(tokenizer.prepare(text), position), reader)

    pending: list[Future[Block]] = []
    position = 0
    with ThreadPoolExecutor(threads, thread_name_prefix="w2v") as pool:
        for text in _blocks(pieces, _UP_TO_LAST_SPACE):
            pending.append(pool.submit(encode, text, position))
            position += len(text)
            if len(pending) > 4 * threads:  # bounds the text held in memory
                pending[-4 * threads].result()
    blocks = [future.result() for future in pending]

    whole = lexicons[blocks[0].reader]
    word_ids = {reader: whole.merge(lexicon) for reader, lexicon in lexicons.items()}
    return Tally(blocks, word_ids, *whole.statistics(), whole.word, whole.numbers_deleted)


def tokenize_lines(pieces: Iterable[str], tokenizer: CustomTokenizer) -> Iterator[Iterable[Any]]:
    for text in _blocks(pieces, _UP_TO_LAST_LINE_END):
        for line in _LINE.findall(text):
            yield as_tokens(tokenizer(line), "the result of `tokenizer`")


def count_token_lists(sentences: Iterator[Iterable[Any]]) -> Tally:
    """Tokens that are Python objects already are counted fastest by a dict."""
    index: dict[Any, int] = defaultdict(itertools.count().__next__)
    words: list[Key] = []
    blocks: list[Block] = []
    sentences_before = 0
    for tokens, ends in _batches(sentences):
        try:
            ids = np.fromiter(map(index.__getitem__, tokens), np.uint32, len(tokens))
            words += _as_keys(tokens, ids, words)
        except TypeError:
            raise _token_error(tokens, ends, words, sentences_before) from None
        blocks.append(Block(ids, np.array(ends, np.int64), 0))
        sentences_before += len(ends)

    counts = np.zeros(len(words), np.int64)
    for block in blocks:
        np.add.at(counts, block.ids, 1)
    order = np.arange(len(words), dtype=np.int64)
    return Tally(blocks, {0: order.astype(np.uint32)}, counts, order, words.__getitem__)


def _blocks(pieces: Iterable[str], up_to_last_break: re.Pattern[str]) -> Iterator[str]:
    """Regroup text into one or more blocks of about BLOCK_SIZE, cut only at breaks."""
    held: list[str] = []
    length = 0
    for piece in pieces:
        length += len(piece)
        if length >= BLOCK_SIZE // 2 and (match := up_to_last_break.match(piece)):
            yield "".join([*held, match[0]])
            held, piece = [], piece[match.end() :]
            length = len(piece)
        held.append(piece)
    yield "".join(held)


def _batches(sentences: Iterator[Iterable[Any]]) -> Iterator[tuple[list[Any], list[int]]]:
    tokens: list[Any] = []
    ends: list[int] = []
    for sentence in sentences:
        tokens.extend(sentence)
        ends.append(len(tokens))
        if len(tokens) >= BLOCK_SIZE // 8:
            yield tokens, ends
            tokens, ends = [], []
    yield tokens, ends


def _fits(token: object, first: object) -> bool:
    """Tokens are all strings, or all 64-bit integers."""
    key = as_key(token)
    if isinstance(first, str):
        return isinstance(key, str)
    return isinstance(key, int) and -(2**63) <= key < 2**63


def _as_keys(tokens: list[Any], ids: Ids, known: list[Key]) -> list[Any]:
    """The words that are new in this batch, in order of their ids."""
    fresh = np.flatnonzero(ids >= len(known))
    firsts = fresh[np.unique(ids[fresh], return_index=True)[1]]
    new = [tokens[position] for position in firsts.tolist()]
    if not all(_fits(token, (known or tokens)[0]) for token in new):
        raise TypeError
    return list(map(as_key, new))


def _token_error(tokens: list[Any], ends: list[int], known: list[Key], before: int) -> TypeError:
    position = next(n for n, token in enumerate(tokens) if not _fits(token, (known or tokens)[0]))
    sentence = before + int(np.searchsorted(ends, position, side="right"))
    return TypeError(
        f"sentence {sentence} holds the token {reprlib.repr(tokens[position])}; "
        "tokens must be all strings, or all integers of at most 64 bits"
    )
