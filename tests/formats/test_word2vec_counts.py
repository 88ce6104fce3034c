"""The vocabulary file of word2vec.c and gensim."""

import pytest

from w2v.formats.word2vec import encode_counts, read_counts

COUNTS = {b"the": 9, b"caf\xe9": 8, b",": 7, b"#": 6}
FILE = b"the 9\ncaf\xe9 8\n, 7\n# 6\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "counts").write_bytes(content)
        return read_counts(tmp_path / "counts")

    return read


def test_the_bytes():
    assert b"".join(encode_counts(COUNTS, COUNTS.values())) == FILE


@pytest.mark.parametrize("separator", [b" ", b"\t", b",", b";"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n\r\n"])
def test_as_people_save_it(read, separator, line_end):
    assert read(b"\xef\xbb\xbf" + FILE.replace(b" ", separator).replace(b"\n", line_end)) == COUNTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILE + b"the 1\n", "line 5: 'the' is listed twice"),
        (FILE + b"cat\n", "line 5: expected a word and then its count"),
        (b"\n", "is empty"),
        ("the 9\n".encode("utf-16"), "UTF-16.*save the file as UTF-8"),
    ],
)
def test_a_bad_line_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)
