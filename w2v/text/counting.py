"""The one pass over a source, which counts its words and gives them provisional ids.

Threads tokenise and number blocks of it, each on its own, and those are then merged in order.

The tokenizer makes each run of a script without spaces one token. If the text turns out to have
more than a trace of them, ICU splits those that were counted, and then those of each later block.
"""

import re
import reprlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby, islice, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from w2v._core import text as core
from w2v._core.text import LONGEST_TOKEN, SENTENCE_END, Lexicon, Tokens
from w2v._support.arrays import Ids, Integers, Key, Mask, as_key, blocks, ragged_take
from w2v._support.messages import require, setting, warn
from w2v._support.resources import Spool
from w2v._support.streams import BLOCK_SIZE
from w2v._support.threads import available_cores, map_ahead
from w2v.text.columns import Tally
from w2v.text.files import UP_TO_LAST_LINE_END, UP_TO_LAST_SPACE, ByteRange, regrouped
from w2v.text.phrase_table import PhraseTable, Scores
from w2v.text.settings import ReadingSettings
from w2v.text.sources import IdArrays, Source, Text, TokenLists, as_tokens
from w2v.text.tokenizers import TOKENIZERS, Tokenizer
from w2v.text.unicode import segment

IDS_AT_A_TIME = 1 << 20

_LINE_END = re.compile(r"\r\n?|\n")
_BYTES_PER_WORD = 80  # its entry and slots, and its share of the arrays that pruning makes
_SURE_SHARE_OF_ESTIMATE = 0.8
_MERGED_BY_ONE, _MOST_HELPERS = 2, 8  # threads

_TRACE = 1 / 200  # of the characters. English Wikipedia has 1 in 16,000
_PLENTY = 2_000_000  # characters; runs are nearly all distinct, so more would crowd the lexicon

_BETWEEN_SEPARATORS = re.compile(r"[^\s,;|]+")
_INSIDE_A_CODE = re.compile(r"[0-9A-Za-z][-_:/][0-9A-Za-z]")  # as in SKU-3-14 or user_12
_PIECES_SAMPLED, _FEWEST_CODES = 100, 20  # for each block
_NEARLY_ALL = 0.9


class Block(NamedTuple):
    """A run of tokens. A sentence that does not end here goes on in the next block."""

    lexicon: Lexicon
    ids: Ids  # in that lexicon, with a mark at the end of each sentence
    are_integers: bool = False
    numbers_deleted: int = 0
    characters: int = 0  # of the text, if C split it
    unspaced: int = 0  # those among them of scripts that put no spaces between words
    share: float = 1  # of the whole source, or more; only the first block need know
    code: str = ""  # an example, if the text is of codes that punctuation would split


def blocks_of(source: Source, settings: ReadingSettings) -> Iterator[Block]:
    if isinstance(source, IdArrays):
        return _id_blocks(source)
    if isinstance(source, TokenLists):
        return _token_blocks(source.sentences, settings)
    if tokenizer := settings.in_c:
        return _text_blocks(source, tokenizer, settings)
    texts = regrouped(source.strings(), UP_TO_LAST_LINE_END)
    lines = chain.from_iterable(settings.split_all(filter(None, _LINE_END.split(t))) for t in texts)
    origin = f"the result of {setting('tokenizer')}"
    return _token_blocks((as_tokens(line, origin) for line in lines), settings)


def pack_tokens(keys: list[Any] | ArrayLike, are_integers: bool) -> Tokens:
    if isinstance(keys, list) and not are_integers:
        return Tokens.of_strings(keys)
    numbers = np.asarray(keys, np.int64)
    return Tokens.of_bytes(numbers.tobytes(), np.full(len(numbers), numbers.itemsize))


def _block_of(tokens: Tokens, ends: ArrayLike, are_integers: bool = False) -> Block:
    lexicon = Lexicon()
    ids = np.insert(lexicon.count(tokens), np.asarray(ends, np.int64), SENTENCE_END)
    return Block(lexicon, ids, are_integers)


def _text_blocks(source: Text, tokenizer: Tokenizer, settings: ReadingSettings) -> Iterator[Block]:
    """Tokenised and counted in C on other threads, which also read their ranges of plain files."""
    table = tokenizer.table()

    def encode(numbered: tuple[int, str | ByteRange]) -> Block:
        number, given = numbered
        text = given.read() if isinstance(given, ByteRange) else given
        tokens, ends = Tokens.of_text(tokenizer.prepare(text), table)
        share, code = 1.0, _code_of(text) if settings.tokenizer == "unicode" else ""
        if number == 0 and source.size and len(text) >= BLOCK_SIZE:
            share = len(text.encode(settings.encoding, "replace")) / source.size
        block = _block_of(tokens, ends)._replace(numbers_deleted=tokens.numbers_deleted, code=code)
        return block._replace(characters=len(text), unspaced=tokens.unspaced, share=share)

    runs: Iterator[tuple[type, Iterator[Any]]] = groupby(source.parts, type)
    parts = chain.from_iterable(
        run if kind is ByteRange else regrouped(run, UP_TO_LAST_SPACE, LONGEST_TOKEN)
        for kind, run in runs
    )
    return map_ahead(encode, enumerate(parts), settings.threads or available_cores())


def _code_of(text: str) -> str:
    pieces = [found[0] for found in islice(_BETWEEN_SEPARATORS.finditer(text), _PIECES_SAMPLED)]
    codes = [piece for piece in pieces if piece.isascii() and _INSIDE_A_CODE.search(piece)]
    return codes[0] if len(codes) >= max(_FEWEST_CODES, _NEARLY_ALL * len(pieces)) else ""


def _id_blocks(source: IdArrays) -> Iterator[Block]:
    ids, offsets, words = source
    are_integers = words is None or isinstance(words[0], int)
    keys = None if words is None else np.array(words, np.int64 if are_integers else object)
    ended = 1
    for block in blocks(len(ids), BLOCK_SIZE):
        tokens = ids[block] if keys is None else keys[ids[block]]
        end = offsets.dtype.type(block.start + len(tokens))  # or the search would convert them all
        ends = offsets[ended : (ended := int(offsets.searchsorted(end, "right")))]
        packed = pack_tokens(tokens if are_integers else tokens.tolist(), are_integers)
        counted = _block_of(packed, ends.astype(np.int64) - block.start, are_integers)
        yield counted._replace(share=len(tokens) / len(ids))


def _token_blocks(sentences: Iterator[Iterable[Any]], settings: ReadingSettings) -> Iterator[Block]:
    """Counted on another thread, since this one has all the Python to run."""
    batches = _packed(sentences)
    if settings.threads == 1:
        return starmap(_block_of, batches)
    return map_ahead(lambda batch: _block_of(*batch), batches, 1)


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
            packed = pack_tokens(tokens, are_integers)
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


@dataclass
class Scan:
    """Everything that was read, rare words included."""

    helpers: int = 0  # threads for the passes over the stream
    lexicon: Lexicon = field(default_factory=Lexicon)
    stream: Ids = field(init=False)  # the lexicon's ids, with the marks of csrc/text/renumber.h
    are_integers: bool = False
    numbers_deleted: int = 0
    tokens_pruned: int = 0
    characters: int = 0  # as in a Block
    unspaced: int = 0
    code: str = ""
    in_codes: int = 0  # the characters of the blocks that had a `code`
    tally: Tally = field(default_factory=Tally)

    @property
    def is_of_codes(self) -> bool:
        return bool(self.code) and self.in_codes >= _NEARLY_ALL * self.characters

    def take_in(self, block: Block, known: Ids | None) -> Ids:
        """Its counts and figures. Returns our id for each of its words."""
        self.are_integers |= block.are_integers
        self.numbers_deleted += block.numbers_deleted
        self.characters += block.characters
        self.unspaced += block.unspaced
        if block.code:
            self.code = self.code or block.code
            self.in_codes += block.characters
        return self.lexicon.merge(block.lexicon, known)

    def words(self, ids: Integers) -> Sequence[Key]:
        words = self.lexicon.words(ids)
        if self.are_integers:
            return list(np.frombuffer(b"".join(words), np.int64).tolist())
        return [word.decode("utf-8", "surrogatepass") for word in words]

    def find(self, words: Iterable[Key]) -> Integers:
        """Their ids, or -1."""
        if not len(self.lexicon):  # which has no kind of token
            return np.array([-1 for _ in words], np.int64)
        return self.lexicon.find(pack_tokens(list(words), self.are_integers))

    def counts(self) -> Integers:
        return self.lexicon.counts()

    @property
    def tokens_read(self) -> int:
        return int(self.counts().sum()) + self.tokens_pruned

    def check_has_words(self) -> None:
        if self.are_integers:
            raise TypeError("phrases join words, and these tokens are integers; make them strings")

    def roles(self, members: Integers, connectors: Iterable[str]) -> NDArray[np.uint8]:
        """In phrases, by id, in the terms of csrc/text/phrases.h."""
        roles = np.full(len(self.lexicon), core.OUTSIDER, np.uint8)
        roles[members] = core.MEMBER
        found = self.find(connectors)
        roles[found[found >= 0]] = core.CONNECTOR
        return roles

    def join(self, passes: Iterable[Scores], connectors: Iterable[str], joiner: str) -> None:
        """Join phrases in the stream, as `Phrases.apply` does in a list. The counts follow."""
        for phrases in passes:
            self.check_has_words()
            words = list(set(chain.from_iterable(phrases)))
            ids = dict(zip(words, self.find(words).tolist(), strict=True))
            possible = [phrase for phrase in phrases if all(ids[word] >= 0 for word in phrase)]
            spelt = np.array([ids[word] for phrase in possible for word in phrase], np.uint32)

            table, lengths = Lexicon(), [spelt.itemsize * len(each) for each in possible]
            table.count(Tokens.of_bytes(spelt.tobytes(), lengths))
            names = Tokens.of_strings(list(map(joiner.join, possible)))
            joined = self.lexicon.count(names, weight=0)
            roles, stream = self.roles(spelt.astype(np.int64), connectors), core.Stream(self.stream)
            while not stream.is_read:
                stream.join_phrases(IDS_AT_A_TIME, roles, table, joined, self.lexicon)
            self.stream = stream.written

    def join_all(self, phrases: PhraseTable | None) -> None:
        if phrases is not None:
            self.join(*phrases.rules[:3])

    def renumber(self, kept: Integers, shortest: int = 1) -> tuple[Ids, Integers]:
        """The text's ids and offsets, where word kept[n] becomes n; -1 stands for none.

        The ids take the place of the stream. With a `shortest` of 0, empty sentences stay.
        """
        ranks = np.full(len(self.lexicon) + 1, core.DROPPED, np.uint32)
        ranks[kept] = np.arange(len(kept))
        parts = (self.stream[block] for block in blocks(len(self.stream), IDS_AT_A_TIME))
        renumber, length, last = partial(core.renumber, table=ranks[:-1]), 0, 0
        with Spool(np.int64, memory_share=1 / 8) as offsets:
            offsets.append(np.zeros(1, np.int64))
            for ids, ends in map_ahead(renumber, parts, self.helpers):
                self.stream[length : length + len(ids)] = ids
                ends = np.append(last, length + ends)
                offsets.append(ends[1:][np.diff(ends) >= shortest])
                length, last = length + len(ids), ends[-1]
            return self.stream[:length], offsets.array()


class Pruner:
    """Keeps a lexicon within a number of megabytes, by forgetting its rarer half."""

    def __init__(self, lexicon: Lexicon, megabytes: int) -> None:
        self._lexicon, self._megabytes = lexicon, megabytes
        self.lost = 0  # occurrences, in all
        self._most_lost = 0  # by any one entry

    def prune(self) -> Iterator[Mask]:
        """Yields, for each pruning that is needed, which of the entries were kept."""
        lexicon = self._lexicon
        while _BYTES_PER_WORD * len(lexicon) + lexicon.long_word_bytes > 1e6 * self._megabytes:
            counts = lexicon.counts()
            median = int(np.partition(counts, len(counts) // 2)[len(counts) // 2])
            lexicon.prune(median)
            self.lost += int(counts.sum(where=counts <= median))
            self._most_lost += median
            yield counts > median

    def report(self, entries: str) -> None:
        if self.lost:
            warn(
                f"the distinct {entries} did not fit in "
                f"{setting('counting_memory', self._megabytes)} MB, so the rarest were pruned "
                f"while counting: {self.lost:,} occurrences are lost, and a count may be up to "
                f"{self._most_lost:,} too low; raise it for exact counts"
            )


def scan_text(source: Source, settings: ReadingSettings) -> tuple[Scan, ReadingSettings]:
    """The settings come back with `segment=True` if that was chosen."""
    scan, settings = _scan(blocks_of(source, settings), settings)
    if not isinstance(source, IdArrays):
        scan.tally = source.tally
    return scan, settings


def _scan(found: Iterator[Block], settings: ReadingSettings) -> tuple[Scan, ReadingSettings]:
    pruned, threads = 0, settings.threads or available_cores()
    if settings.segment is None:
        scan = count_blocks(_until_plenty(found), settings.counting_memory, threads)
        if not needs_segmenting(scan.unspaced, scan.characters):
            return scan, settings
        settings = replace(settings, segment=True)
        found, pruned = chain(_again(scan), found), scan.tokens_pruned
    if settings.segment:
        found = map(_segmented, found)
    scan = count_blocks(found, settings.counting_memory, threads)
    scan.tokens_pruned += pruned
    return scan, settings


def count_blocks(blocks: Iterable[Block], megabytes: int, threads: int = 1) -> Scan:
    """Blocks are merged in order, so the result does not depend on the threads that made them.

    One thread keeps up with a few of those. For more, others look words up and store the ids.
    """
    scan = Scan(helpers=min(threads // 2, _MOST_HELPERS) if threads > _MERGED_BY_ONE else 0)
    pruner = Pruner(scan.lexicon, megabytes)
    prunings: list[tuple[int, int]] = []  # where in the stream, and how many words there were

    def merged() -> Iterator[tuple[Ids, Ids]]:
        length = 0
        for block, known in _looked_up(blocks, scan, prunings):
            if not length:
                stream.expect(_SURE_SHARE_OF_ESTIMATE * len(block.ids) / block.share)
            yield block.ids, scan.take_in(block, known)
            length += len(block.ids)
            for survivors in pruner.prune():
                prunings.append((length, len(survivors)))
                kept.append(survivors)

    def store(ids_and_table: tuple[Ids, Ids]) -> None:
        core.translate(*ids_and_table)
        stream.append(ids_and_table[0])

    with Spool(np.uint32) as stream, Spool(np.bool_, memory_share=0.01) as kept:
        deque(map_ahead(store, merged(), min(scan.helpers, 1)), maxlen=0)
        stream.append(np.full(core.LAST_MARKS, SENTENCE_END, np.uint32))
        scan.stream = stream.array()
        _catch_up(scan, prunings, kept.array())
    scan.tokens_pruned = pruner.lost
    pruner.report("words")
    return scan


def _looked_up(
    blocks: Iterable[Block], scan: Scan, prunings: Sized
) -> Iterator[tuple[Block, Ids | None]]:
    """With the ids that the scan has for their words, unless a pruning has changed those since.

    The lexicon must not change during a look-up, so the helpers do theirs all at once.
    """
    if not scan.helpers:
        yield from ((block, None) for block in blocks)
        return
    rest = iter(blocks)
    with ThreadPoolExecutor(scan.helpers, thread_name_prefix="w2v") as pool:
        while some := list(islice(rest, scan.helpers)):
            before, found = len(prunings), pool.map(scan.lexicon.look_up, [b.lexicon for b in some])
            for block, known in list(zip(some, found, strict=True)):
                yield block, known if len(prunings) == before else None


def _catch_up(scan: Scan, prunings: list[tuple[int, int]], kept: Mask) -> None:
    """Each pruning renumbered the words. Going back in time, bring the older ids up to date."""
    table = np.arange(len(scan.lexicon), dtype=np.uint32)
    while prunings:
        end, size = prunings.pop()
        kept, survivors = np.split(kept, [len(kept) - size])
        earlier = np.full(size, core.DROPPED, np.uint32)
        earlier[survivors] = table[: np.count_nonzero(survivors)]
        table = earlier
        core.translate(scan.stream[prunings[-1][0] if prunings else 0 : end], table)


def needs_segmenting(unspaced: int, characters: int) -> bool:
    """Raises if it does, and ICU is missing."""
    if needed := unspaced > _TRACE * characters:
        users = (
            "this text has Chinese, Japanese, Thai or another script without spaces. If its words "
            f"are split already, pass {setting('segment', False)}; otherwise they"
        )
        require("icu4py", "segment", users)
    return needed


def _until_plenty(found: Iterable[Block]) -> Iterator[Block]:
    unspaced = characters = 0
    for block in found:
        yield block
        unspaced, characters = unspaced + block.unspaced, characters + block.characters
        if unspaced > max(_PLENTY, _TRACE * characters):
            return


def _again(scan: Scan) -> Iterator[Block]:
    """These share one lexicon, whose counts are not their own, so they must be `_segmented`."""
    for block in blocks(len(scan.stream), IDS_AT_A_TIME):
        ids = scan.stream[block]
        yield Block(scan.lexicon, ids[ids != core.DROPPED], unspaced=scan.unspaced)


def _segmented(block: Block) -> Block:
    """Each distinct run is split once."""
    if not block.unspaced:
        return block
    used, places = np.unique(np.append(block.ids, np.uint32(SENTENCE_END)), return_inverse=True)
    spellings = block.lexicon.words(used[:-1].astype(np.int64))
    words = [spelling.decode("utf-8", "surrogatepass") for spelling in spellings]
    lines = "\n".join([*segment(words), ""])

    lexicon = Lexicon()
    tokens, ends = Tokens.of_text(lines, TOKENIZERS["whitespace"].table())
    split = np.append(lexicon.count(tokens, weight=0), np.uint32(SENTENCE_END))
    ids, _ = ragged_take(np.concatenate([[0], ends, [len(split)]]), split, places[:-1])
    lexicon.add_ids(ids)
    return block._replace(lexicon=lexicon, ids=ids)
