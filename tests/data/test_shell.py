"""Commands are written and read as the user's own shell has them."""

import sys
from pathlib import Path

import pytest

from viewer.data import shell


@pytest.mark.parametrize(
    ("platform", "command"),
    [
        ("linux", r"""GODEBUG='a b' app 'C:\my runs\' 'say "hi"' -Xmx1g"""),
        ("win32", r'''set "GODEBUG=a b" && app "C:\my runs\\" "say ""hi""" -Xmx1g'''),
    ],
)
def test_a_printed_command_can_be_pasted(monkeypatch, platform, command):
    monkeypatch.setattr(sys, "platform", platform)
    assert (
        shell.with_variables(["GODEBUG=a b"], shell.joined(["app", "C:\\my runs\\", 'say "hi"', "-Xmx1g"])) == command
    )


@pytest.mark.parametrize(("platform", "path"), [("linux", "C:tuw.txt"), ("win32", r"C:\tu\w.txt")])
def test_a_backslash_escapes_nothing_on_windows(monkeypatch, platform, path):
    monkeypatch.setattr(sys, "platform", platform)
    assert shell.split_words(r'-o C:\tu\w.txt "a #b"') == ["-o", path, "a #b"]


def test_quotes_in_a_value_do_not_lay_it_open_to_cmd(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.with_variables([r'A=x&y "C:\R&D"'], "app") == r'set "A=x&y "C:\R^&D"" && app'


@pytest.mark.parametrize(
    ("name", "found"),
    [("./tally", "tally.exe"), ("./gradlew", "gradlew.bat"), ("npm", "bin/npm.cmd"), ("./npm", None)],
)
def test_windows_finds_a_program_without_its_suffix(write, tmp_path, monkeypatch, name, found):
    for file in ("tally.exe", "gradlew", "gradlew.bat", "bin/npm", "bin/npm.cmd"):
        write(file, "").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "bin")
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.find_program(name) == (found and Path(found))
