"""The folder for Model2Vec and sentence-transformers, and what those libraries make of it."""

import errno
import lzma
import subprocess
import sys
import warnings
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import w2v
from w2v.analysis import SentenceEncoder
from w2v.formats.benchmarks import read_sentence_pairs

OLD, NEW = w2v.Vectors("ab", [[1, 2], [3, 4]]), w2v.Vectors("éa", [[5, 6], [7, 8]])
FILES = {"config.json", "modules.json", "tokenizer.json", "model.safetensors"}

# PyTorch says this of any model that Model2Vec hands it.
pytestmark = pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")


def held_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture(params=["model2vec", "sentence_transformers", "StaticEmbedding"])
def load(request):
    """Opens a folder as an object with `encode`."""
    if request.param == "model2vec":
        return pytest.importorskip("model2vec").StaticModel.from_pretrained
    with warnings.catch_warnings(action="ignore"):
        library = pytest.importorskip("sentence_transformers")
        from sentence_transformers.models import StaticEmbedding
    if request.param == "sentence_transformers":
        return lambda folder: library.SentenceTransformer(str(folder), local_files_only=True)
    pytest.importorskip("model2vec")
    return lambda folder: library.SentenceTransformer(
        modules=[StaticEmbedding.from_model2vec(str(folder))]
    )


def check_same_means(vectors, texts, load, folder):
    vectors.save(folder, "model2vec")
    with warnings.catch_warnings(action="ignore"):  # of texts with no known word
        ours = SentenceEncoder(vectors, "mean", 0).transform(texts)
    assert ours.any(axis=1).mean() > 0.5
    differences = np.abs(load(folder).encode(texts) - ours).max(axis=1)
    assert [texts[n] for n in np.flatnonzero(differences > 1e-5)] == []


def test_the_mean_is_of_the_known_words_of_the_whole_text(tmp_path, load):
    vectors = w2v.Vectors(["a", "thé", "[UNK]", "<unk>"], np.eye(4))
    texts = ["A thé, abba!", "a " * 3000 + "thé " * 1000, "[UNK] x <unk> a", "", "xyz"]
    check_same_means(vectors, texts, load, tmp_path)
    assert load(tmp_path).encode(texts[1]).tolist() == [0.75, 0.25, 0, 0]
    assert load(tmp_path).encode("xyz").tolist() == [0, 0, 0, 0]


@pytest.fixture(scope="module")
def wikipedia(real_data):
    """Unlike `million_words`, this has been through no other tokenizer."""
    with lzma.open(real_data / "corpora" / "enwiki-100mb.txt.xz", "rt", encoding="utf-8") as file:
        return list(islice(file, 20_000))


def trained(lines, **settings):
    with warnings.catch_warnings(action="ignore"):  # of how little text there is
        model = w2v.SkipGram(lines, embedding_dimension=16, epochs=1, threads=1, **settings)
        return model.train().vectors


@pytest.mark.parametrize(
    ("tokenizer", "passes"), [("unicode", 0), ("unicode", 2), ("clean", 0), ("whitespace", 1)]
)
def test_the_sts_benchmark_gets_our_means(real_data, wikipedia, tmp_path, load, tokenizer, passes):
    files = sorted((real_data / "sts").glob("sts-*.csv"))
    texts = [text for file in files for pair in read_sentence_pairs(file) for text in pair[:2]]
    assert len(texts) == 17_256
    how = {"tokenizer": tokenizer}
    if passes:
        how["phrases"] = w2v.Phrases(wikipedia, passes=passes, connectors=["of", "the"], **how)
    check_same_means(trained(wikipedia, **how), texts, load, tmp_path)


@pytest.mark.parametrize("name", ["german", "hindi", "turkish", "chinese.words", "thai.words"])
def test_other_languages_get_our_means(real_data, tmp_path, load, name):
    text = lzma.decompress((real_data / "languages" / f"{name}.txt.xz").read_bytes()).decode()
    lines = text.splitlines()
    check_same_means(trained(lines, min_count=2, segment=False), lines, load, tmp_path)


def test_an_earlier_export_is_replaced_and_other_files_stay(tmp_path):
    NEW.save(fresh := tmp_path / "fresh", "model2vec")
    OLD.save(folder := tmp_path / "out", "model2vec")
    (folder / "README.md").write_bytes(b"mine")
    NEW.save(f"{folder}/", "model2vec")
    assert held_in(fresh).keys() == FILES
    assert held_in(folder) == held_in(fresh) | {"README.md": b"mine"}
    assert '" é"'.encode() in held_in(folder)["tokenizer.json"]


@pytest.mark.parametrize("name", sorted(FILES))
def test_anothers_file_is_never_replaced(tmp_path, name):
    OLD.save(tmp_path, "model2vec")
    (tmp_path / name).write_text('{"model_type": "model2vec"}')
    before = held_in(tmp_path)
    with pytest.raises(FileExistsError, match=f"{name} is not from an earlier export"):
        NEW.save(tmp_path, "model2vec")
    assert held_in(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "dtype", "problem"),
    [
        ("notes", "float32", "it is no folder"),
        ("missing/out", "float32", "choose a folder that exists"),
        ("out.gz", "float32", "drop .gz"),
        ("out", "float16", "float16"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, name, dtype, problem):
    (tmp_path / "notes").write_bytes(b"mine")
    with pytest.raises((OSError, ValueError), match=problem):
        NEW.save(tmp_path / name, "model2vec", dtype=dtype)
    assert held_in(tmp_path) == {"notes": b"mine"}


@pytest.mark.parametrize("error", [PermissionError(errno.EACCES, "in use"), KeyboardInterrupt()])
@pytest.mark.parametrize(("had_one", "renamings"), [(False, 4), (True, 8)])
def test_a_failure_at_any_step_changes_nothing(tmp_path, monkeypatch, error, had_one, renamings):
    folder, replace = tmp_path / "out", Path.replace
    if had_one:
        OLD.save(folder, "model2vec")
    before = had_one and held_in(folder)
    steps, failing = [], 0

    def replace_or_fail(source, target):
        assert not source.is_dir()  # Windows renames no folder over another
        if FILES & {source.name, target.name}:
            steps.append(source)
            if len(steps) == failing:
                raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail)
    for failing in range(1, renamings + 1):
        steps.clear()
        with pytest.raises(OSError if isinstance(error, OSError) else KeyboardInterrupt):
            NEW.save(folder, "model2vec")
        assert (folder.exists() and held_in(folder)) == before, failing


def test_a_kill_leaves_no_mixture_and_the_next_export_tidies_up(tmp_path):
    OLD.save(tmp_path, "model2vec")
    old = held_in(tmp_path)
    code = """if True:
        import os, pathlib, sys, w2v
        replace = pathlib.Path.replace
        is_fatal = lambda target: target.name == "tokenizer.json"
        pathlib.Path.replace = lambda a, b: os._exit(9) if is_fatal(b) else replace(a, b)
        w2v.Vectors("ba", [[0, 1], [1, 0]]).save(sys.argv[1], "model2vec")
    """
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == 9
    assert held_in(tmp_path).keys() & FILES == {"model.safetensors"}
    OLD.save(tmp_path, "model2vec")
    assert held_in(tmp_path) == old
