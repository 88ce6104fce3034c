"""Help, completion, and the errors for other programs' names."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from w2v.cli.catalogue import COMMANDS, JOBS
from w2v.cli.usage import command_named


@pytest.fixture(autouse=True)
def _narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def test_the_help_has_each_command_whole_on_one_line_under_its_job(run):
    sections = dict(re.findall(r"^(\S.*):\n((?:  .*\n)+)", run("--help").out, re.MULTILINE))
    for job, names in JOBS.items():
        lines = [line.split(maxsplit=1) for line in sections[job].splitlines()]
        assert lines == [[name, COMMANDS[name].summary] for name in names]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_an_example_and_every_flag(run, name):
    status, out, _ = run(f"{name} --help")
    assert status == 0
    assert f"Example:\n  w2v {name} {COMMANDS[name].example}".rstrip() in out
    assert set(command_named(name).flags.values()) <= set(re.findall(r"--[\w-]+", out))


def test_common_flags_come_first_and_choices_are_listed(run):
    out = run("train --help").out
    common = out.partition("Common options:")[2].partition("\n\n")[0]
    assert {"--embedding-dimension", "--window-size", "--epochs"} < set(common.split())
    assert out.index("Common options:") < out.index("--checkpoint")
    assert "--loss [negative|hierarchical|softmax]" in out
    assert "--model [skip-gram|cbow]" in out


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("train corpus.txt -o m.w2v --dim 50", "'--dim'; w2v calls it --embedding-dimension"),
        ("train corpus.txt -o m.w2v --size=50", "'--size'; w2v calls it --embedding-dimension"),
        ("train corpus.txt -o m.w2v -dim 50", "'-dim'; w2v calls it --embedding-dimension"),
        ("train corpus.txt -o m.w2v --lr 0.1", "w2v calls it --stepsize"),
        ("train corpus.txt -o m.w2v -minCount 1", "w2v calls it --min-count"),
        ("train corpus.txt -o m.w2v --window_size 1", "w2v calls it --window-size"),
        ("train corpus.txt -o m.w2v -hs 1", "w2v calls it --loss"),
        ("train corpus.txt -o m.w2v --sg 1", "w2v calls it --model"),
        ("train corpus.txt -o m.w2v --workers 2", "pass --threads"),
        ("train corpus.txt -output latin.txt", "'-output'; w2v calls it --output"),
        ("train -input corpus.txt -o m.w2v", "with no flag before them"),
        ("train corpus.txt -o m.w2v --epocs 2", "'--epochs'"),
        ("node2vec corpus.txt -o m.w2v --num-walks 2", "w2v calls it --walks-per-node"),
        ("node2vec corpus.txt -o m.w2v --workers 2", "w2v calls it --threads"),
        ("postprocess model.w2v -o m.w2v --dim 2", "w2v calls it --dimension"),
        ("similar model.w2v a --topn 2", "w2v calls it --top"),
        ("similar model.w2v cat -dog", "'-dog'; if that is a key, put -- before the keys"),
        ("-train corpus.txt -output m.bin", "for `w2v word2vec`"),
        ("recommender corpus.txt -o m.w2v --item a --item b", "--item names one column"),
        ("skipgram -input corpus.txt", "use `w2v train`"),
        ("neighbors model.w2v", "'neighbours'"),
        ("train corpus.txt -o m.w2v --column title --column body", "--column names one column"),
    ],
)
def test_another_name_gets_ours_and_nothing_is_written(run, typed, advice):
    before = set(Path().iterdir())
    status, _, err = run(typed)
    assert status == 2
    assert advice in err
    assert set(Path().iterdir()) == before


@pytest.mark.skipif(sys.platform != "win32", reason="other shells expand wildcards themselves")
def test_wildcards_are_expanded_in_files_alone(run):
    shutil.copy("corpus.txt", "corpus[2].txt")
    assert run("encode corpus[2].tx? -o one.w2v").status == 0
    assert run("encode corpus*.txt -o both.w2v").status == 0
    assert os.path.getsize("both.w2v") > os.path.getsize("one.w2v")
    assert "'corpus*'" in run("similar model.w2v corpus*").err


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4.4")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("simi", ["similar", "similarity", "similar-documents"]),
        ("train corpus.txt --emb", ["--embedding-dimension"]),
        ("train corpus.txt --loss h", ["hierarchical"]),
        ("train corpus.txt --tokenizer wh", ["whitespace"]),
        ("convert model.w2v --format p", ["projector", "parquet"]),
    ],
)
def test_bash_completes_commands_flags_and_choices(run, typed, offered):
    Path("w2v").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m w2v "$@"\n')
    Path("w2v").chmod(0o755)
    press_tab = f"""
        COMP_WORDS=(w2v {typed}) COMP_CWORD={len(typed.split())}
        _w2v_completion ./w2v; echo "${{COMPREPLY[@]}}"
    """
    script = run("completion bash").out + press_tab
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offered


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("train --model=sk", ["plain", "--model=skip-gram"]),
        ("train corpus.txt -o mo", ["file", "mo"]),
        ("run tr", ["file", "tr"]),
        ("word2vec -train co", ["file", "co"]),
    ],
)
def test_zsh_keeps_a_flag_and_is_told_to_complete_files(run, monkeypatch, typed, offered):
    monkeypatch.setenv("_W2V_COMPLETE", "zsh_complete")
    monkeypatch.setenv("COMP_WORDS", f"w2v {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert run("").out.split()[:2] == offered
