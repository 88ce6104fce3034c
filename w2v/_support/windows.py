"""Replacing and removing a file that is mapped, which Windows refuses.

It does let such a file be renamed, if all who opened it allow that. So the file makes way under
another name, and goes when its last map does.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

_READ, _SHARE_ALL, _EXISTING = 0x8000_0000, 7, 3


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    def open_movable(path: Path) -> int:
        """A descriptor for reading. Python's `open` would bar renaming."""
        create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create_file.argtypes = LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE
        create_file.restype = HANDLE
        handle = create_file(str(path), _READ, _SHARE_ALL, None, _EXISTING, 0, None)
        if handle == HANDLE(-1).value:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code), str(path), code)
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

    def replace_mapped(path: Path, new: Path | None, aside: Path) -> None:
        """With no `new` file, it is only removed. On any error, `path` is as it was."""
        path.rename(aside)
        try:
            if new:
                new.rename(path)
        except BaseException:
            aside.rename(path)
            raise
        with suppress(OSError):  # the work is done, even if the old file stays
            os.close(os.open(aside, os.O_RDONLY | os.O_TEMPORARY))
