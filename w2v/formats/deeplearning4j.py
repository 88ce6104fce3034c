"""Deeplearning4j's text: that of word2vec, but for its header and keys.

header   V, d, and the number of documents; some of its writers leave the header out
key      "B64:", and then the word's UTF-8 in Base64
"""

import base64
import re
from collections.abc import Sequence

HEADER = re.compile(rb"\s*\d{1,30} \d{1,30} \d{1,30}\s*")
_KEY = re.compile(rb"B64:((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)")


def are_encoded(keys: Sequence[bytes]) -> bool:
    return bool(keys) and all(map(_KEY.fullmatch, keys))


def decode(key: bytes) -> bytes:
    return base64.b64decode(found[1]) if (found := _KEY.fullmatch(key)) else key
