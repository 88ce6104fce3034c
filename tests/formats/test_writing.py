"""Writing vectors: the bytes, gensim's reading of them, and whole files or none."""

import struct
import warnings

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from w2v import Vectors
from w2v._support.files import whole_file
from w2v.formats.writing import FORMATS

SMALL = Vectors(["café", "b"], [[1, 0.5], [-2, 0]])


def test_the_bytes_of_both_word2vec_formats(tmp_path):
    SMALL.save(tmp_path / "v.txt")
    SMALL.save(tmp_path / "v", format="binary")
    assert (tmp_path / "v.txt").read_bytes() == "2 2\ncafé 1.0 0.5\nb -2.0 0.0\n".encode()
    rows = struct.pack("<2f", 1, 0.5), struct.pack("<2f", -2, 0)
    assert (tmp_path / "v").read_bytes() == b"2 2\ncaf\xc3\xa9 %s\nb %s\n" % rows


def test_the_bytes_of_glove_and_of_the_projectors_pair(tmp_path):
    SMALL.save(tmp_path / "v.txt", "glove")
    SMALL.save(tmp_path / "v.tsv", "projector")
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == {
        "v.txt": "café 1.0 0.5\nb -2.0 0.0\n",
        "v.tsv": "1.0\t0.5\n-2.0\t0.0\n",
        "v_metadata.tsv": "café\nb\n",
    }


def test_the_projectors_labels_stay_in_step_and_are_no_formulas(tmp_path):
    bare = ["+", "=", "-", "@user", "-1", "-ing", "'s", "a\xa0b", "1+1"]
    guarded = ["\xa0", "\u3000\u3000", "\ufeff", "=1+1", "'=1+1", " =A1", "@SUM(1)", "-1+2", '"=1"']
    Vectors(bare + guarded, np.eye(18)).save(tmp_path / "v.tsv", "projector")
    lines = (tmp_path / "v_metadata.tsv").read_text("utf-8").split("\n")
    assert lines == [*bare, *(f"'{key}" for key in guarded), ""]
    assert list(Vectors.load(tmp_path / "v.tsv")) == bare + guarded


def test_labels_from_another_program_keep_their_apostrophes(tmp_path):
    (tmp_path / "v.tsv").write_text("0.5\t1\n2\t3\n")
    (tmp_path / "v_metadata.tsv").write_text("--\n'--\n")
    assert Vectors.load(tmp_path / "v.tsv").keys == ("--", "'--")


def test_floats_that_pass_for_big_endian_are_not_written_as_binary(tmp_path):
    with pytest.raises(ValueError, match="would pass for big-endian"):
        Vectors("a", np.array([[1, 2, 3]], np.float32).byteswap()).save(tmp_path / "v.bin")


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.txt.gz", "v.bin", "v.bin.bz2", "glove"])
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # gensim's open file
def test_gensim_reads_the_same_float32_values(tmp_path, name):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(50, 7)) * 10.0 ** random.integers(-30, 30, (50, 7))
    vectors = Vectors([f"é{n}" for n in range(50)], matrix)
    vectors.save(tmp_path / name, "glove" if name == "glove" else None)
    read = KeyedVectors.load_word2vec_format(
        tmp_path / name, binary=".bin" in name, no_header=name == "glove"
    )
    assert tuple(read.index_to_key) == vectors.keys
    np.testing.assert_array_equal(read.vectors, vectors.matrix)


AWKWARD_KEYS = (
    st.text(min_size=1, max_size=4)
    | st.text('019.,;-e"#', min_size=1, max_size=5)
    | st.binary(min_size=1, max_size=3).map(lambda key: key.decode(errors="surrogateescape"))
    | st.sampled_from(["nan", "BZh9", "\N{BYTE ORDER MARK}", "a b", " a", "0;0;"])
    | st.text("'=-\xa0", min_size=1, max_size=4)
)
VALUES = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("format", ["w2v", "text", "binary", "glove", "projector"])
@given(keys=st.lists(AWKWARD_KEYS, max_size=4, unique=True), data=st.data())
def test_whatever_is_written_is_read_back(tmp_path_factory, format, keys, data):
    matrix = data.draw(
        arrays(np.float32, (len(keys), data.draw(st.integers(1, 3))), elements=VALUES)
    )
    path = tmp_path_factory.getbasetemp() / "round-trip"
    try:
        Vectors(keys, matrix).save(path, format)
    except ValueError as error:
        if format != "w2v" and str(error).startswith(f"the {format} format"):
            return
        raise
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*the key is not utf-8")
        loaded = Vectors.load(path)
    assert (list(loaded), loaded.matrix.shape) == (keys, matrix.shape)
    assert loaded.matrix.tobytes() == matrix.tobytes()


@pytest.mark.parametrize("values", [b" c9[ c9[", b"0.25", b"0.5 0.25"])
def test_floats_that_spell_text_are_not_written_as_binary(tmp_path, values):
    with pytest.raises(ValueError, match="would pass for text"):
        Vectors(["a"], [np.frombuffer(values, "<f4")]).save(tmp_path / "v.bin")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["text", "binary", "glove", "projector"])
def test_integer_keys_come_back_as_strings(tmp_path, format):
    Vectors([7, -2], np.eye(2)).save(tmp_path / "v", format)
    with pytest.raises(KeyError, match="did you mean '7'"):
        Vectors.load(tmp_path / "v")[7]


@pytest.mark.parametrize(
    ("format", "key"),
    [
        *((format, "new york") for format in ("text", "binary", "glove")),
        *(("text", key) for key in ("a\nb", "", "a\0", "\ud800", "\udcc3\udca9")),
        *(("projector", key) for key in ("a\tb", "a\rb", " ")),
    ],
)
def test_a_key_that_the_format_cannot_hold_is_refused_first(tmp_path, format, key):
    with pytest.raises(ValueError, match="cannot hold the key") as error:
        Vectors(["rome", key], np.eye(2)).save(tmp_path / "v", format)
    assert repr(key) in str(error.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("v", {"format": "npy"}, "`format` must be"),
        ("v.w2v.gz", {}, "never compressed"),
        ("v.txt", {"dtype": "float16"}, "needs `format='w2v'`"),
        ("v", {"dtype": np.int8}, "`dtype` must be"),
    ],
)
def test_an_impossible_format(tmp_path, name, options, message):
    with pytest.raises(ValueError, match=message):
        SMALL.save(tmp_path / name, **options)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(tmp_path, error):
    def write_half():
        with whole_file(tmp_path / "v") as draft:
            draft.write_text("half")
            raise error

    (tmp_path / "v").write_text("old")
    with pytest.raises(type(error)):
        write_half()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("v", "old")]


@pytest.mark.unix
def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    (target := tmp_path / "target").touch(0o640)
    (link := tmp_path / "link").symlink_to(target)
    SMALL.save(link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    assert Vectors.load(target).keys == SMALL.keys


@pytest.mark.parametrize("keys", [['"a"', '"b"'], ["a:0.5", "b:1.5"], ["B64:YQ==", "B64:Yg=="]])
def test_keys_that_only_a_header_makes_clear(tmp_path, keys):
    vectors = Vectors(keys, np.eye(2))
    with pytest.raises(ValueError, match="the glove format cannot hold the key"):
        vectors.save(tmp_path / "v", "glove")
    vectors.save(tmp_path / "v", "text")
    assert Vectors.load(tmp_path / "v").keys == vectors.keys


def test_a_name_that_promises_a_zip_gets_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="will not be a zip archive"):
        Vectors("a", [[1]]).save(tmp_path / "v.txt.zip", "text")


def test_rows_formatted_on_threads_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setattr("w2v.formats.word2vec._NUMBERS_AT_A_TIME", 5)
    Vectors(range(999), np.arange(999)[:, None]).save(tmp_path / "v", "glove")
    assert (tmp_path / "v").read_text() == "".join(f"{n} {n}.0\n" for n in range(999))


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "model2vec"])  # a folder
def test_a_format_knows_the_files_that_it_wrote(tmp_path, format):
    Vectors("abcd", np.arange(8).reshape(4, 2) / 7).save(path := tmp_path / "v", format)
    (tmp_path / "v_metadata").touch()
    writers = [name for name, each in FORMATS.items() if each.wrote(path, path.read_bytes())]
    assert writers == [format]


def test_a_users_notes_do_not_pass_for_glove_by_their_first_line(tmp_path):
    assert not FORMATS["glove"].wrote(tmp_path / "v", b"version 1.5\nby me\nin May\n")
