"""The README and the docs: their examples run, and what they point to is there."""

import dataclasses
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

from tests.stand_ins import write_stand_ins
from w2v.cli import app
from w2v.training.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text("utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
EXAMPLE = re.compile(r"^(<!-- not run: .+ -->\n)?```(sh|python)\n((?s:.*?))^```", re.MULTILINE)
PREAMBLE = """import subprocess, w2v
def shell(code): subprocess.run(["bash", "-euxo", "pipefail", "-c", code], check=True)"""


def examples_on(page):
    """As Python, for a reader who has imported w2v."""
    return [
        code if language == "python" else f"shell({code!r})"
        for excuse, language, code in EXAMPLE.findall(PAGES[page])
        if not excuse
    ]


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    write_stand_ins(folder)
    return folder


@pytest.mark.parametrize("page", list(filter(examples_on, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, stand_ins, tmp_path, request):
    if page.name == "word-features.md":
        request.getfixturevalue("tagger")
        request.getfixturevalue("wordnet")
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    path = [str(Path(sys.executable).parent), str(ROOT / "scripts"), os.environ["PATH"]]
    result = subprocess.run(
        [sys.executable, "-c", "\n".join([PREAMBLE, *examples_on(page)])],
        cwd=tmp_path,
        env=os.environ | {"PATH": os.pathsep.join(path)},
        input="",
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.+)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", PAGES[page]):
        target = (page.parent / name).resolve() if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for name in re.findall(r"`((?:csrc|w2v|tests|scripts)/[\w./-]+)", PAGES[page]):
        assert (ROOT / name).exists()


def test_the_map_of_the_algorithm_names_real_functions():
    rows = re.findall(r"\| `(\S+/\S+)` \| (.+) \|$", PAGES[ROOT / "docs/word2vec.md"], re.MULTILINE)
    assert len(rows) > 10
    for file, names in rows:
        for name in re.findall(r"\w+", names):
            assert f" {name}(" in (ROOT / file).read_text("utf-8")


def test_the_reference_has_every_public_name_setting_and_command():
    modules = "w2v", "w2v.analysis", "w2v.baselines"
    names = {name for module in modules for name in import_module(module).__all__}
    names |= {field.name for field in dataclasses.fields(Settings)} | set(get_command(app).commands)
    in_code = " ".join(re.findall(r"`([^`\n]+)`", "".join(PAGES.values())))
    assert names - set(re.findall(r"[\w-]+", in_code)) == set()


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.+\]\((.+\.md)\) \|", PAGES[ROOT / "README.md"], re.MULTILINE))
    assert {ROOT / name for name in listed} == set(PAGES) - {ROOT / "README.md"}
