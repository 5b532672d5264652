"""What differs on Windows: wildcards, and the encoding of a pipe."""

from tests.support import EXAMPLES, alone
from tests.systems import needs_windows


@needs_windows
def test_wildcards_are_expanded(heapglass):
    status, output, _ = heapglass("summary", EXAMPLES / "ghc" / "t*.hp")
    assert (status, "tally-json.hp" in output) == (0, True)


@needs_windows
def test_a_pipe_gets_utf_8(tmp_path):
    assert "日本語".encode() in alone("dump", EXAMPLES / "xsb", "-o", tmp_path / "日本語").stdout


def test_a_path_that_the_encoding_lacks_is_spelled_out(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = alone("dump", EXAMPLES / "xsb", "-o", tmp_path / "日本語")
    assert (done.returncode, done.stdout.rstrip().endswith(rb"\u65e5\u672c\u8a9e")) == (0, True)
