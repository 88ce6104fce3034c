import numpy as np
from numpy.typing import NDArray

SPACE: int
LINE_END: int
DELETE: int
DELETE_DIGIT: int
DROPPED: int

class Lexicon:
    """Numbers and counts the words of texts. For one thread at a time."""

    @property
    def numbers_deleted(self) -> int: ...
    def __init__(self, table: NDArray[np.uint32]) -> None: ...
    def encode(self, text: str, position: int) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """The ids of the text's tokens, and the number of tokens before each line end."""

    def merge(self, other: Lexicon) -> NDArray[np.uint32]:
        """Take in another lexicon's counts, and return our id for each of its ids."""

    def statistics(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each id's count, and the position where it was first seen."""

    def word(self, id: int) -> str: ...

def renumber(
    ids: NDArray[np.uint32],
    ranks: NDArray[np.uint32],
    sentence_ends: NDArray[np.int64],
    out: NDArray[np.uint32],
) -> int:
    """Write the ranks that are not DROPPED, move the ends in place, and return the count."""
