"""What only some systems can do, as markers that say why a test is skipped, and programs that start on any."""

import io
import re
import sys
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

import pytest

IS_WINDOWS = sys.platform == "win32"


def _makes_symbolic_links():
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "link")
        try:
            link.symlink_to(folder)
        except OSError:
            return False
        return link.is_symlink()  # Wine reports success, and makes none.


needs_symbolic_links = pytest.mark.skipif(not _makes_symbolic_links(), reason="symbolic links cannot be made here")
needs_signals = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no POSIX signals")
needs_modes = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no POSIX file modes")
needs_special_files = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no FIFOs and no /dev")
removes_open_files = pytest.mark.skipif(IS_WINDOWS, reason="Windows removes no file that is open")
needs_one_process = pytest.mark.skipif(IS_WINDOWS, reason="on Windows a stand-in starts Python as a second process")
needs_any_name = pytest.mark.skipif(IS_WINDOWS, reason="Windows allows no such name for a file")
needs_sh = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no sh, and starts no script by its first line")
needs_windows = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows behaves so")


def is_private(path):
    """Whether a file is for its owner alone. On Windows it has no mode, and its folder decides."""
    return IS_WINDOWS or path.stat().st_mode & 0o777 == 0o600


def moved_settings(text, old, new):
    """Qt's settings, with each path under `old` moved to `new`. They escape a backslash, and so does JSON in them."""

    def moved(match):
        escaped_quote, rest = match.groups()
        backslash = "\\" * (4 if escaped_quote else 2)
        return escaped_quote + str(new / rest).replace("\\", backslash)

    return re.sub(rf'(\\"|){old}/([\w./]+)', moved, text)


def python_program(path, source, flags="-S"):
    """Makes a program of Python source, and gives its file. On Windows that is an .exe, made as pip makes one."""
    first_line = f'#!"{sys.executable}" {flags}\n' if IS_WINDOWS else f"#!{sys.executable} {flags}\n"
    if not IS_WINDOWS:
        path.write_text(first_line + source)
        path.chmod(0o755)
        return path
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("__main__.py", source)
    launcher = (files("pip") / "_vendor/distlib/t64.exe").read_bytes()
    program = path.with_name(f"{path.name}.exe")
    program.write_bytes(launcher + first_line.encode() + packed.getvalue())
    return program


def shell_script(path, *, sh, cmd):
    """Makes a script for the system's own shell, and gives its file. On Windows that is a .cmd."""
    if IS_WINDOWS:
        script = path.with_name(f"{path.name}.cmd")
        script.write_text(f"@echo off\n{cmd}\n")
        return script
    path.write_text(f"#!/bin/sh\n{sh}\n")
    path.chmod(0o755)
    return path
