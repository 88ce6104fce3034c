"""`--format model2vec`, whose output alone is a folder."""

from pathlib import Path

import pytest

import w2v

CONVERT = "convert model.w2v out --format model2vec"


@pytest.mark.parametrize(
    "command", [CONVERT, "train corpus.txt --epochs 1 -o out/ --format model2vec"]
)
def test_a_command_writes_the_folder_and_may_replace_it(run, command):
    for _ in range(2):
        status, out, _ = run(command)
        assert status == 0
        assert "(model2vec format, 0.1 MB)" in out
    assert len(list(Path("out").iterdir())) == 4


def test_not_even_force_replaces_anothers_file(run):
    Path("out").mkdir()
    Path("out/config.json").write_text("{}")
    status, _, err = run("train latin.txt -o out --format model2vec --force")
    assert status
    assert "config.json is not from an earlier export" in err  # before the faulty text is read
    assert [file.read_text() for file in Path("out").iterdir()] == ["{}"]


def test_a_folder_of_texts_is_not_written_into(run):
    Path("texts").mkdir()
    Path("corpus.txt").rename("texts/corpus.txt")
    assert "is inside texts" in run("train texts -o texts --format model2vec").err
    assert len(list(Path("texts").iterdir())) == 1


def test_a_refusal_names_flags(run):
    w2v.SkipGram("corpus.txt", tokenizer=str.split, epochs=1).train().save("model.w2v")
    assert "as a custom tokenizer does" in (err := run(CONVERT).err)
    assert "train with --tokenizer unicode" in err


@pytest.mark.needs("Stemmer")
@pytest.mark.parametrize(
    "command",
    ["train latin.txt --tokenizer stem", "train stems", "train stems --runs 2", "baseline stems"],
)
def test_stems_are_refused_before_training(run, command):
    run("encode corpus.txt --tokenizer stem -o stems")
    assert "as the stem tokenizer does" in (err := run(f"{command} -o out --format model2vec").err)
    assert "The work is not lost" not in err
