"""What is known of a corpus whose ids are on other machines."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import checksum
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v.formats import native
from w2v.text.corpus import FIGURES
from w2v.text.settings import ReadingSettings
from w2v.text.stamps import Stamps
from w2v.text.vocabulary import Vocabulary


class Shard(NamedTuple):
    words: int
    longest_sentence: int
    checksum: int


@dataclass(repr=False, eq=False)
class Shards:
    """It answers to a `Corpus`'s names, so that a model's checks and reports take either."""

    each: tuple[Shard, ...]
    _stamps: Stamps
    _settings: ReadingSettings
    _vocabulary: Vocabulary
    _unpaired_in_context: NDArray[np.bool_]
    _tokens_read: int
    _distinct_tokens: int
    _numbers_deleted: int
    _tokens_pruned: int

    def _unpaired(self, context: str) -> NDArray[np.bool_]:
        """Shards serve one model, and so one `context`."""
        return self._unpaired_in_context

    @property
    def _longest_sentence(self) -> int:
        return max(shard.longest_sentence for shard in self.each)

    @property
    def _checksum(self) -> int:
        return checksum(np.array(self.each, np.int64), self._vocabulary.counts)

    @property
    def _bytes(self) -> int:
        files = sum(len(path) + 40 for path, _, _ in self._stamps)
        return self._vocabulary.nbytes + self._unpaired_in_context.nbytes + files

    def save(self, path: PathLike) -> None:
        """Enough to read the same shards again, and to tell if they have changed."""
        facts = {name: getattr(self, f"_{name}") for name in FIGURES}
        facts |= {"checksum": self._checksum, "files": self._stamps, "each": self.each}
        arrays: dict[str, NDArray[Any]] = {
            **self._vocabulary.arrays(),
            "unpaired": self._unpaired_in_context,
            **self._settings._arrays(),
        }
        metadata = {"shards": facts, "settings": self._settings._stored()}
        native.write(path, native.Contents(Keys.of(self._vocabulary.words), arrays, metadata))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        keys, arrays, metadata = native.read(path, "shards")
        with native.blaming(path):
            facts: Mapping[str, Any] = metadata["shards"]
            shards = cls(
                tuple(Shard(*map(int, shard)) for shard in facts["each"]),
                tuple((str(name), int(size), time) for name, size, time in facts["files"]),
                ReadingSettings._from_stored(metadata["settings"], arrays),
                Vocabulary.from_stored(keys, arrays),
                arrays["unpaired"].copy(),
                *(int(facts[name]) for name in FIGURES),
            )
            if shards._checksum != facts["checksum"]:
                raise ValueError("its checksum is wrong")
        return shards
