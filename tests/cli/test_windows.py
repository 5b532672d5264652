"""What differs on Windows: wildcards, and the encoding of a pipe."""

import sys

import pytest

from tests.support import EXAMPLES, alone


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the shell expands wildcards")
def test_wildcards_are_expanded(heapglass):
    status, output, _ = heapglass("summary", EXAMPLES / "ghc" / "t*.hp")
    assert (status, "tally-json.hp" in output) == (0, True)


def test_a_path_that_the_encoding_lacks_is_spelled_out(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = alone("dump", EXAMPLES / "xsb", "-o", tmp_path / "日本語")
    assert (done.returncode, done.stdout.rstrip().endswith(rb"\u65e5\u672c\u8a9e")) == (0, True)
