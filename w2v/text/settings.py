"""The settings that decide what a corpus holds."""

from dataclasses import dataclass

from w2v._support.decoding import ENCODING
from w2v._support.options import Rule, option, whole_number
from w2v.text.pipeline import Pipeline


def _is_error_handler(name: object) -> bool:
    try:
        b"\xff".decode("ascii", name if isinstance(name, str) else "")
    except (LookupError, TypeError, ValueError) as error:  # TypeError: one for encoding only
        return isinstance(error, UnicodeDecodeError)
    return True


@dataclass(frozen=True, kw_only=True)
class ReadingSettings(Pipeline):
    min_count: int = option(5, whole_number(1), "Keep words seen at least this often.")
    max_vocabulary: int | None = option(
        None, whole_number(1).or_none(), "Keep at most this many of the commonest words."
    )
    counting_memory: int = option(
        2000, whole_number(1), "Megabytes for counting words; past that, the rarest are pruned."
    )
    encoding: str = option("utf-8-sig", ENCODING, "The encoding of the files.")
    errors: str = option(
        "strict",
        Rule(str, "an error handler, such as 'strict' or 'replace'", _is_error_handler),
        "What to do with undecodable bytes: strict, replace, ignore, ...",
    )
    threads: int | None = option(
        None, whole_number(1, 1024).or_none(), "By default, the cores that this process may use."
    )
