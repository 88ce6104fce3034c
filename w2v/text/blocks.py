"""Any source as a series of blocks, each numbered and counted on its own."""

import math
import re
import reprlib
from collections.abc import Iterable, Iterator
from itertools import groupby, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from w2v._core.text import LONGEST_TOKEN, SENTENCE_END, Lexicon, Tokens
from w2v._support.arrays import Ids, as_key, blocks
from w2v._support.packing import BLOCK_SIZE
from w2v._support.seeking import Part
from w2v._support.threads import available_cores, map_ahead
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Numbers, Source, Text, TokenLists, as_tokens
from w2v.text.tokenizers import Tokenizer

UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
UP_TO_LAST_LINE_END = re.compile(r".*[\r\n]", re.DOTALL)
_LINE = re.compile(r"\r\n?|\n")


class Block(NamedTuple):
    """A run of tokens. A sentence that does not end here goes on in the next block."""

    lexicon: Lexicon
    ids: Ids  # in that lexicon, with a mark at the end of each sentence
    are_integers: bool = False
    numbers_deleted: int = 0
    characters: int = 0  # of the text, if C split it
    unspaced: int = 0  # those among them of scripts that put no spaces between words
    share: float = 1  # of the whole source, or more; only the first block need know


def blocks_of(source: Source, settings: ReadingSettings) -> Iterator[Block]:
    if isinstance(source, Numbers):
        return _number_blocks(source)
    if isinstance(source, TokenLists):
        return _token_blocks(source.sentences, settings)
    if tokenizer := settings._in_c:
        return _text_blocks(source, tokenizer, settings)
    return _token_blocks(_split_lines(source.pieces, settings), settings)


def as_bytes(keys: list[Any] | ArrayLike, are_integers: bool) -> Tokens:
    if isinstance(keys, list) and not are_integers:
        return Tokens.of_strings(keys)
    numbers = np.asarray(keys, np.int64)
    return Tokens.of_bytes(numbers.tobytes(), np.full(len(numbers), numbers.itemsize))


def block_of(tokens: Tokens, ends: ArrayLike, are_integers: bool = False) -> Block:
    lexicon = Lexicon()
    ids = np.insert(lexicon.count(tokens), np.asarray(ends, np.int64), SENTENCE_END)
    return Block(lexicon, ids, are_integers)


def _text_blocks(source: Text, tokenizer: Tokenizer, settings: ReadingSettings) -> Iterator[Block]:
    """Tokenised and counted in C on other threads, which also read their parts of plain files."""
    table = tokenizer.table()
    size = source.size or sum(path.stat().st_size for path in source.files if path.is_file())

    def encode(numbered: tuple[int, str | Part]) -> Block:
        number, given = numbered
        text = given.read() if isinstance(given, Part) else given
        tokens, ends = Tokens.of_text(tokenizer.prepare(text), table)
        block = block_of(tokens, ends)._replace(
            numbers_deleted=tokens.numbers_deleted, characters=len(text), unspaced=tokens.unspaced
        )
        if number == 0 and size and len(text) >= BLOCK_SIZE:
            return block._replace(share=len(text.encode(settings.encoding, "replace")) / size)
        return block

    return map_ahead(encode, enumerate(_texts_of(source)), settings.threads or available_cores())


def _texts_of(source: Text) -> Iterator[str | Part]:
    items: Iterator[Any] = source.in_parts or source.pieces
    for are_parts, run in groupby(items, lambda item: isinstance(item, Part)):
        if are_parts:
            yield from run
        else:
            yield from regrouped(run, UP_TO_LAST_SPACE, LONGEST_TOKEN)


def regrouped(
    pieces: Iterable[str], up_to_last_break: re.Pattern[str], longest_word: float = math.inf
) -> Iterator[str]:
    """One or more texts of a few times BLOCK_SIZE, cut only at breaks.

    A word well past the `longest_word` is refused here, before the rest of it fills the memory.
    """
    held: list[str] = []
    length = 0
    for piece in pieces:
        length += len(piece)
        if length >= 3 * BLOCK_SIZE and (match := up_to_last_break.match(piece)):
            yield "".join([*held, match[0]])
            held, piece = [], piece[match.end() :]
            length = len(piece)
        held.append(piece)
        if length > longest_word + 3 * BLOCK_SIZE:
            raise ValueError(
                f"a token may take up to {longest_word:,} bytes, and the text goes on for longer "
                f"with no white space, as far as {piece[-30:]!r}; put spaces between its words, "
                "or remove that part"
            )
    yield "".join(held)


def _split_lines(pieces: Iterable[str], settings: ReadingSettings) -> Iterator[Iterable[Any]]:
    for text in regrouped(pieces, UP_TO_LAST_LINE_END):
        for tokens in settings._split_all(filter(None, _LINE.split(text))):
            yield as_tokens(tokens, "the result of `tokenizer`")


def _number_blocks(source: Numbers) -> Iterator[Block]:
    ids, offsets, words = source
    are_integers = words is None or isinstance(words[0], int)
    keys = None if words is None else np.array(words, np.int64 if are_integers else object)
    ended = 1
    for block in blocks(len(ids), BLOCK_SIZE):
        tokens = ids[block] if keys is None else keys[ids[block]]
        end = offsets.dtype.type(block.start + len(tokens))  # or the search would convert them all
        ends = offsets[ended : (ended := int(offsets.searchsorted(end, "right")))]
        as_list = tokens if are_integers else tokens.tolist()
        yield block_of(
            as_bytes(as_list, are_integers), ends.astype(np.int64) - block.start, are_integers
        )._replace(share=len(tokens) / len(ids))


def _token_blocks(sentences: Iterator[Iterable[Any]], settings: ReadingSettings) -> Iterator[Block]:
    """Counted on another thread, since this one has all the Python to run."""
    batches = _packed(sentences)
    if settings.threads == 1:
        return starmap(block_of, batches)
    return map_ahead(lambda batch: block_of(*batch), batches, 1)


def _packed(sentences: Iterator[Iterable[Any]]) -> Iterator[tuple[Tokens, list[int], bool]]:
    """The first token decides whether all are strings or integers."""
    first: list[Any] = []
    sentences_before = 0
    for tokens, ends in _batches(sentences):
        first = first or tokens[:1]
        are_integers = bool(first) and not isinstance(first[0], str)
        try:
            if are_integers and not all(map(_is_integer, set(map(type, tokens)))):
                raise TypeError
            packed = as_bytes(tokens, are_integers)
        except (OverflowError, TypeError):
            raise _token_error(tokens, ends, are_integers, sentences_before) from None
        yield packed, ends, are_integers
        sentences_before += len(ends)


def _batches(sentences: Iterator[Iterable[Any]]) -> Iterator[tuple[list[Any], list[int]]]:
    tokens: list[Any] = []
    ends: list[int] = []
    for sentence in sentences:
        tokens.extend(sentence)
        ends.append(len(tokens))
        if len(tokens) + len(ends) >= BLOCK_SIZE // 8:
            yield tokens, ends
            tokens, ends = [], []
    yield tokens, ends


def _is_integer(kind: type) -> bool:
    return issubclass(kind, int | np.integer) and kind is not bool


def _token_error(tokens: list[Any], ends: list[int], are_integers: bool, before: int) -> TypeError:
    def fits(token: object) -> bool:
        key = as_key(token)
        if are_integers:
            return isinstance(key, int) and -(2**63) <= key < 2**63
        return isinstance(key, str)

    position = next(n for n, token in enumerate(tokens) if not fits(token))
    sentence = before + int(np.searchsorted(ends, position, side="right"))
    return TypeError(
        f"sentence {sentence} holds the token {reprlib.repr(tokens[position])}; "
        "tokens must be all strings, or all integers of at most 64 bits"
    )
