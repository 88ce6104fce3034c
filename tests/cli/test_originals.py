"""word2vec.c's five programs."""

import io
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import w2v
from tests.corpora import ANIMALS, COLOURS, TEXT, separates_topics
from w2v.cli import main
from w2v.compat.programs import word2phrase
from w2v.compat.programs.word2vec import with_six_decimals

TRAIN = "word2vec -train corpus.txt -size 12 -sample 0 -threads 1"
with_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)


def vocabulary(name="vocab"):
    rows = (line.split(b" ") for line in Path(name).read_bytes().split(b"\n")[:-1])
    return {word: int(count) for word, count in rows}


def test_the_four_files_have_the_originals_layouts(run):
    for flags in "-output text -save-vocab vocab", "-output bin -binary 1", "-output k -classes 2":
        assert run(f"{TRAIN} {flags}").status == 0
    counts = Counter(TEXT.encode().split()).most_common()
    assert Path("vocab").read_bytes() == b"".join(
        b"%b %d\n" % row for row in [(b"</s>", 601), *counts]
    )

    words, read = list(vocabulary()), KeyedVectors.load_word2vec_format("bin", "vocab", binary=True)
    rows = list(zip(words, read.vectors, strict=True))
    binary = (word + b" " + row.astype("<f4").tobytes() + b"\n" for word, row in rows)
    text = (word + b" " + b"%f " * 12 % tuple(row) + b"\n" for word, row in rows)
    assert Path("bin").read_bytes() == b"17 12\n" + b"".join(binary)
    assert Path("text").read_bytes() == b"17 12\n" + b"".join(text)
    np.testing.assert_allclose(
        KeyedVectors.load_word2vec_format("text").vectors, read.vectors, atol=1e-6
    )

    assert re.fullmatch(b"".join(re.escape(w) + b" [01]\n" for w in words), Path("k").read_bytes())
    classes = vocabulary("k")
    assert sorted(len({classes[w.encode()] for w in topic}) for topic in (ANIMALS, COLOURS)) == [
        1,
        1,
    ]
    assert classes[b"cat"] != classes[b"red"]


def test_the_row_of_line_ends_is_the_originals(run, real_data):
    for name, flags in ("word2vec-c.txt", "-size 10"), ("word2vec-c.bin", "-size 50 -binary 1"):
        assert run(f"word2vec -train corpus.txt -output out {flags} -hs 1").status == 0
        files = Path("out").read_bytes(), (real_data / "formats" / name).read_bytes()
        mine, original = (
            data[data.index(b"\n") :][: 206 if "bin" in name else 100] for data in files
        )
        assert mine == original


@given(arrays(np.float32, (3, 5), elements=st.floats(-1000, 1000, width=32)))
def test_six_decimals_are_printfs(matrix):
    matrix[0, :3] = 0.5**7, -1e-9, 9.9999996  # a tie, a negative zero, and a carry
    assert with_six_decimals(matrix) == [b" ".join(b"%f" % x for x in row) for row in matrix]


@pytest.mark.parametrize("flags", ["", "-cbow 0", "-hs 1", "-hs 1 -negative 0 -cbow 0 -window 2"])
def test_it_learns(run, flags):
    result = run(f"{TRAIN} -output out {flags}")
    assert separates_topics(w2v.Vectors.load("out").subset(ANIMALS + COLOURS))
    assert "Vocab size: 17\nWords in train file: 6601\n" in result.out
    first_step = 0.025 if "-cbow 0" in flags else 0.05
    assert f"Alpha: {first_step * 0.8:f}  Progress: 20.00%" in result.out


@with_files
@given(st.lists(st.sampled_from([*map(bytes, zip(b"aA \t\n\r\xa0\x85\xc3\x0b\x1c")), b"</s>"])))
def test_words_are_bytes(run, monkeypatch, fragments):
    monkeypatch.setattr("w2v.text.files.BLOCK_SIZE", 1)
    monkeypatch.setattr("w2v._support.streams.BLOCK_SIZE", 3)
    Path("text").write_bytes(data := b"".join(fragments))
    assert run("word2vec -train text -save-vocab vocab -min-count 1").status == 0
    tokens = re.findall(rb"[^ \t]+", data.replace(b"\r", b"").replace(b"\n", b" </s> "))
    assert vocabulary() == {b"</s>": 0} | Counter(tokens)
    assert list(vocabulary().values())[1:] == sorted(list(vocabulary().values())[1:], reverse=True)


def test_no_text_is_lost_or_misread_in_silence(run):
    Path("text").write_bytes(b"\xef\xbb\xbf" + b"x" * 200 + b" a\rb c\0d")
    result = run("word2vec -train text -save-vocab vocab -min-count 1 -debug 0")
    assert list(vocabulary()) == [b"</s>", b"x" * 200, b"ab", b"c", b"d"]
    assert ("a CR with no LF" in result.err, "a NUL byte" in result.err) == (True, True)
    assert result.out == "Starting training using file text\n"


@pytest.mark.parametrize(
    "listed",
    [
        b"</s> 7\ncat 9\nrare 1\nemu 50\ndog 9\n",
        b"\xef\xbb\xbfcat\t9\r\n\r\nemu,50\r\ndog;9\r\n</s> 7",
    ],
)
def test_a_vocabulary_is_read_in_place_of_counting(run, listed):
    Path("listed").write_bytes(listed)
    assert run(f"{TRAIN} -read-vocab listed -save-vocab vocab -output out").status == 0
    assert Path("vocab").read_bytes() == b"</s> 7\nemu 50\ncat 9\ndog 9\n"
    lengths = np.linalg.norm(w2v.Vectors.load("out").matrix, axis=1)
    assert lengths[:2].max() < 0.15 < lengths[2:].min()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{TRAIN} -output out -windows 3", "no flag '-windows'; did you mean -window?"),
        (f"{TRAIN} -output out --size 3", "did you mean -size?"),
        (f"{TRAIN} -output out stray", "no flag 'stray'"),
        (f"{TRAIN} -output -binary 1", "-output needs a value"),
        (f"{TRAIN} -output out -iter", "-iter needs a value"),
        (f"{TRAIN} -output out -iter five", "-iter must be a whole number"),
        (f"{TRAIN} -output out -alpha nan", "-alpha must be a number above 0"),
        (f"{TRAIN} -output out -alpha 50", "-alpha 50 is too high"),
        (f"{TRAIN} -output out -negative 0", "nothing is learnt"),
        (f"{TRAIN} -output out -min-count 9999", "nothing to learn"),
        (f"{TRAIN} -output absent/out", "cannot write absent/out"),
        (f"{TRAIN} -output corpus.txt", "named twice"),
        (f"{TRAIN} -output out -read-vocab corpus.txt", "corpus.txt, line 1: expected a word"),
        ("word2vec -train corpus.txt -output out -threads -1", "-threads must be"),
        (f"{TRAIN} -output out -read-vocab {os.devnull}", "is empty"),
        ("word2vec -output out", "-train is missing"),
        ("word2vec -train absent -output out", "absent does not exist"),
        ("word2phrase -train corpus.txt", "-output is missing"),
        ("word2phrase -train corpus.txt -output out -size 3", "no flag '-size'"),
    ],
)
def test_mistakes(run, command, message):
    result = run(command)
    assert (result.status, message in result.err, Path("out").exists()) == (1, True, False), result


def test_usage_repeats_and_devices(run):
    assert re.search(r"-threads .* Default: 12", run("word2vec").out)
    assert "-threshold" in run("word2phrase --help").out
    result = run(f"{TRAIN} -size 3 -output out -save-vocab {os.devnull}")
    assert "-size is given twice" in result.err
    assert Path("out").read_text().startswith("17 12\n")


def joined_plainly(lines, min_count, threshold):
    words = Counter(word for line in lines for word in line)
    pairs = Counter(pair for line in lines for pair in pairwise(line))
    for line in lines:
        out, is_free = [], False
        for word in line:
            count = pairs[out[-1], word] if is_free else 0
            if (
                count >= min_count
                and (count - min_count) * words.total() > threshold * words[out[-1]] * words[word]
            ):
                out[-1], is_free = out[-1] + b"_" + word, False
            else:
                out, is_free = [*out, word], True
        yield b" ".join(out)


@with_files
@given(st.lists(st.lists(st.sampled_from([b"a", b"b", b"C", b"\xe9\xa0"]))), st.integers(1, 3))
def test_word2phrase_keeps_every_line_and_byte(run, monkeypatch, lines, min_count):
    monkeypatch.setattr(word2phrase, "IDS_AT_A_TIME", 3)
    Path("text").write_bytes(b"\r\n".join(map(b" \t".join, lines)))
    assert (
        run(f"word2phrase -train text -output out -threshold 0.37 -min-count {min_count}").status
        == 0
    )
    assert Path("out").read_bytes() == b"\n".join(joined_plainly(lines, min_count, 0.37))


@pytest.fixture
def plane():
    rows = {"a": (1, 0), "b": (3, 4), "c": (0, 2), "B": (-3, 4), "\x1b[0m": (-1, 0), "d": (-1, 9)}
    w2v.Vectors(rows, list(rows.values())).save("plane.bin")


def results(out):
    return [(word, float(score)) for word, score in re.findall(r"(\S+)\t\t(.*)", out)]


def test_distance(ask, plane):
    out = ask("distance plane.bin", "\N{BYTE ORDER MARK}a c\r\n\nb A\nEXIT\nb\n").out
    assert out.startswith(
        "Enter word or sentence (EXIT to break): \nWord: a  Position in vocabulary: 0\n"
        f"\nWord: c  Position in vocabulary: 2\n\n{'Word':>50}       Cosine distance\n{'-' * 72}\n"
        f"{'b':>50}\t\t0.989949\n"
    )
    assert [word for word, _ in results(out)] == ["b", "d", "B", r"\x1b[0m"]
    assert "Word: A  Position in vocabulary: -1\nOut of dictionary word!\n" in out


def test_word_analogy_lists_positive_cosines_and_ends_with_its_input(ask, plane):
    out = ask("word-analogy plane.bin", "a b\nb B c").out
    assert "2 words were entered" in out
    assert results(out) == [(r"\x1b[0m", 0.768221), ("d", pytest.approx(0.721105, abs=2e-6))]


def test_compute_accuracy(ask, plane):
    sections = [": one\nA b C B\na b c d\na b c unheard\n", *[": none\n"] * 4, ": six\na b c b\n"]
    out = ask("compute-accuracy plane.bin 4", "".join(sections)).out.splitlines()
    assert out[:3] == [
        "one:",
        "ACCURACY TOP1: 100.00 %  (1 / 1)",
        "Total accuracy: 100.00 %   Semantic accuracy: 100.00 %   Syntactic accuracy: nan % ",
    ]
    assert out[-1] == "Questions seen / total: 2 4   50.00 % "
    assert ask("compute-accuracy plane.bin", "".join(sections)).out.splitlines()[-2] == (
        "Total accuracy: 33.33 %   Semantic accuracy: 50.00 %   Syntactic accuracy: 0.00 % "
    )
    fifth = ask("compute-accuracy plane.bin 4", ": none\n" * 4 + sections[0]).out.splitlines()
    assert "Semantic accuracy: 100.00 %" in fifth[-2]
    assert "line 2: expected four words" in ask("compute-accuracy plane.bin", ": s\na b c\n").err


@pytest.mark.unix
def test_an_old_pipeline_runs_on_the_shims():
    scripts = Path(__file__).parents[2] / "scripts"
    pipeline = """
        word2phrase -train corpus.txt -output phrases.txt -threshold 200 -debug 2
        word2vec -train phrases.txt -output v.bin -cbow 1 -size 20 -window 8 -negative 25 -hs 0 \
            -sample 0 -threads 20 -binary 1 -iter 3
        echo cat | distance v.bin
        echo cat dog red | word-analogy v.bin
        printf ': s\\ncat dog red blue\\n' | compute-accuracy v.bin 30000
    """
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath, str(scripts)])
    out = subprocess.check_output(
        ["sh", "-ec", pipeline], env=os.environ | {"PATH": path}, text=True
    )
    assert results(out)[0][0] in ANIMALS
    assert ("Distance" in out, out.endswith("1 1   100.00 % \n")) == (True, True)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r", b"\n\xef\xbb\xbf"])
def test_piped_words_may_have_any_line_end_and_any_bytes(monkeypatch, capsysbinary, plane, end):
    piped = b"\xef\xbb\xbf" + end.join([b"a", b"caf\xe9", b"c"])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    with pytest.raises(SystemExit, match="0"):
        main(["distance", "plane.bin"])
    out = capsysbinary.readouterr().out
    found = re.findall(rb"Word: (\S+)  Position in vocabulary: (\S+)", out)
    assert (found, out.count(b"Cosine")) == ([(b"a", b"0"), (b"caf\xe9", b"-1"), (b"c", b"2")], 2)
