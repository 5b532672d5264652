"""Commands are written and read as the user's own shell has them."""

import sys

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
