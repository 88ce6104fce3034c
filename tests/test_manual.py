"""The README, the docs and the docstrings: their examples run, and what they point to is there."""

import doctest
import inspect
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import w2v
from tests import reference
from tests.conftest import UNBUILT
from tests.stand_ins import write_stand_ins
from w2v.cli import main
from w2v.cli.catalogue import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text("utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
EXAMPLE = re.compile(r"^(<!-- not run: .+ -->\n)?```(sh|python)\n((?s:.*?))^```", re.MULTILINE)
MODULES = [
    each.name for each in pkgutil.walk_packages(w2v.__path__, "w2v.") if "._core" not in each.name
]
PUBLIC = {
    f"{package}.{name}": getattr(import_module(package), name)
    for package in reference.PUBLIC
    for name in import_module(package).__all__
}

# The stand-ins are too small to train well, and w2v says so.
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    write_stand_ins(folder)
    return folder


@pytest.fixture
def among_files(stand_ins, tmp_path, monkeypatch):
    """Call it with the examples that are to run."""

    def arrange(examples, request):
        if "WordNet(" in examples:
            request.getfixturevalue("wordnet")
        if "wordnet.features" in examples:
            request.getfixturevalue("tagger")
        shutil.copytree(stand_ins, tmp_path, copy_function=shutil.copy, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)

    return arrange


def run_command(line, monkeypatch):
    """`w2v` runs in this process, which saves starting Python each time."""
    command, _, source = line.partition(" < ")
    program, *arguments = shlex.split(command, comments=True)
    with open(source or os.devnull) as stdin:
        if program != "w2v":
            if sys.platform == "win32":
                pytest.skip("scripts/ needs a Unix shell")
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            command = [ROOT / "scripts" / program, *arguments]
            return subprocess.run(command, stdin=stdin, env=os.environ | {"PATH": path}).returncode
        if arguments[0] == "run":  # it would take the place of this process
            return subprocess.run([sys.executable, "-m", "w2v", *arguments], stdin=stdin).returncode
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(SystemExit) as ended:
            main(arguments)
    return ended.value.code


def examples_on(page):
    return [(language, code) for skip, language, code in EXAMPLE.findall(PAGES[page]) if not skip]


@pytest.mark.parametrize("page", list(filter(examples_on, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, among_files, monkeypatch, request):
    among_files(PAGES[page], request)
    names = {"w2v": w2v}
    for language, code in examples_on(page):
        if "--from gensim" in code and "gensim" in UNBUILT:
            continue
        if language == "python":
            exec(code, names)
        for line in re.findall("(?m)^[^#].*", code) if language == "sh" else ():
            assert run_command(line, monkeypatch) == 0, line


def test_the_examples_of_the_help_run(among_files, monkeypatch, request):
    among_files("", request)
    run_command("w2v train corpus.txt --runs 2 --epochs 1 -o runs.w2v", monkeypatch)
    for name in (each for each in COMMANDS if each != "demo"):  # which has its own test
        assert run_command(f"w2v {name} {COMMANDS[name].example}", monkeypatch) == 0, name


@pytest.mark.parametrize(
    "module", [m for m in MODULES if ">>> " in inspect.getsource(import_module(m))]
)
def test_docstrings_examples_run(module, among_files, request):
    among_files(inspect.getsource(import_module(module)), request)
    names = {name.rpartition(".")[2]: value for name, value in PUBLIC.items()}
    names |= dict.fromkeys(
        ["vectors", "old", "new", "english", "french"], w2v.load("wiki.w2v").vectors
    )
    names |= {"w2v": w2v, "sentences": list(w2v.compat.gensim.LineSentence("corpus.txt"))}
    failed, tried = doctest.testmod(
        import_module(module), globs=names | vars(import_module(module))
    )
    assert tried
    assert not failed


@pytest.mark.parametrize("name", [name for name, thing in PUBLIC.items() if callable(thing)])
def test_each_public_name_has_an_example(name):
    assert ">>> " in PUBLIC[name].__doc__


def test_the_reference_is_that_of_the_docstrings():
    assert PAGES[reference.PAGE] == reference.up_to_date(), "run: python -m tests.reference"


def test_each_name_in_the_reference_has_a_meaning():
    assert re.findall(r"^\| (`[^`]+`) \|  \|$", reference.up_to_date(), re.MULTILINE) == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", PAGES[page]):
        target = (page.parent / name).resolve() if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for name in re.findall(r"`((?:csrc|w2v|tests|scripts|benchmarks|\.ci)/[\w./-]+)", PAGES[page]):
        assert (ROOT / name).exists()


def test_the_source_points_to_pages_that_exist():
    sources = [
        *ROOT.glob("w2v/**/*.py"),
        *ROOT.glob("benchmarks/**/*.py"),
        *ROOT.glob("csrc/**/*.h"),
    ]
    named = {
        name for path in sources for name in re.findall(r"docs/[\w-]+\.md", path.read_text("utf-8"))
    }
    assert named
    assert {ROOT / name for name in named} <= set(PAGES)


def test_the_map_of_the_algorithm_names_real_functions():
    rows = re.findall(r"\| `(\S+/\S+)` \| (.+) \|$", PAGES[ROOT / "docs/word2vec.md"], re.MULTILINE)
    assert len(rows) > 10
    for file, names in rows:
        for name in re.findall(r"\w+", names):
            assert f" {name}(" in (ROOT / file).read_text("utf-8")


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.+\]\((.+\.md)\) \|", PAGES[ROOT / "README.md"], re.MULTILINE))
    assert {ROOT / name for name in listed} == set(PAGES) - {ROOT / "README.md"}
