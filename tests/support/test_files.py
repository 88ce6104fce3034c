"""Writing a file whole, beside other writers and on mounts that can do less than a disk."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from w2v._support import files
from w2v._support.files import DraftKeptError, check_writable, whole_file


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "my file").write_text("old")
    return path


def refuse(*_, **__):
    raise OSError(errno.ENOTSUP, "Operation not supported")


def write(path):
    with whole_file(path) as draft:
        draft.write_text("new")


def texts_beside(path):
    return sorted(file.read_text() for file in path.parent.iterdir())


@pytest.mark.unix
@pytest.mark.parametrize("has_locks", [True, False])
def test_a_live_draft_is_left_alone(path, monkeypatch, has_locks):
    with monkeypatch.context() as patch:
        if not has_locks:
            patch.setattr("fcntl.flock", refuse)
        with whole_file(path) as draft:
            draft.write_text("new")
            patch.undo()
            check_writable(path)
    assert path.read_text() == "new"


def test_a_dead_draft_is_removed_by_the_machine_that_left_it(path, monkeypatch):
    code = (
        "import os, runpy, sys\n"
        "with runpy.run_path(sys.argv[1])['whole_file'](sys.argv[2]) as draft:\n"
        "    draft.write_text('half'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code, files.__file__, path], check=True)
    with monkeypatch.context() as patch:
        patch.setattr("platform.node", lambda: "another machine")
        check_writable(path)
    assert "half" in texts_beside(path)
    check_writable(path)
    assert texts_beside(path) == ["old"]


@pytest.mark.parametrize("step", ["replace", "fsync"])
def test_the_check_tries_each_step(path, monkeypatch, step):
    monkeypatch.setattr(os, step, refuse)
    with pytest.raises(OSError, match=r"cannot write .*my file: Operation not supported"):
        check_writable(path)
    assert texts_beside(path) == ["old"]


def test_a_mount_point_cannot_be_replaced(path, monkeypatch):
    escaped = str(path).replace(" ", r"\040")
    (mounts := path.with_name("mounts")).write_text(f"36 35 98:0 /source {escaped} rw\n")
    monkeypatch.setattr(files, "_MOUNTS", mounts)
    with pytest.raises(PermissionError, match="it is a mount point"):
        check_writable(path)


@pytest.mark.unix
def test_nor_can_the_file_of_another_user_in_a_shared_folder(path, monkeypatch):
    path.parent.chmod(0o1777)
    check_writable(path)
    monkeypatch.setattr(os, "geteuid", lambda: path.stat().st_uid + 1)
    with pytest.raises(PermissionError, match="it is another user's"):
        check_writable(path)


def test_a_draft_that_cannot_be_renamed_is_kept_for_good(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse)
        with pytest.raises(DraftKeptError) as error:
            write(path)
    check_writable(path)
    assert f"kept as {error.value.draft}," in str(error.value)
    assert (error.value.draft.read_text(), texts_beside(path)) == ("new", ["new", "old"])


@pytest.mark.unix
def test_a_private_file_stays_private_with_no_chmod(path, monkeypatch):
    path.chmod(0o600)
    monkeypatch.setattr(os, "chmod", refuse)
    write(path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.unix
def test_a_private_file_is_never_exposed(path, monkeypatch):
    def touch_for_all(file, *_, **__):
        with file.open("x") as new:
            os.fchmod(new.fileno(), 0o666)

    path.chmod(0o600)
    monkeypatch.setattr(os, "chmod", refuse)
    monkeypatch.setattr(Path, "touch", touch_for_all)
    for attempt in check_writable, write:
        with pytest.raises(PermissionError, match="cannot be made as private"):
            attempt(path)
    assert texts_beside(path) == ["old"]


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file can be replaced")
def test_a_file_that_another_program_holds_open_is_refused_before_the_work(tmp_path):
    (path := tmp_path / "table.csv").write_text("kept")
    with path.open(), pytest.raises(PermissionError, match="another program has it open"):
        files.check_writable(path)
    files.check_writable(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["kept"]


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere these are names")
@pytest.mark.parametrize("name", ["run-12:30.w2v", "why?.w2v"])
def test_a_name_that_windows_lacks_is_refused_before_the_work(tmp_path, name):
    with pytest.raises(OSError, match="a name may have none of"):
        files.check_writable(tmp_path / name)
