"""A pipe of Windows that keeps one write apart from the next, so that two writers who share it can be told apart."""

import _winapi
import os
import secrets
import sys
from collections.abc import Generator
from contextlib import suppress

assert sys.platform == "win32"  # Type checkers on other systems stop here.

_BUFFER = 1 << 16  # bytes; a longer write is read in pieces


def message_pipe() -> tuple[Generator[bytes, None, None], int]:
    """Return what is written, a write at a time, and the descriptor to write to."""
    name = rf"\\.\pipe\heapglass-{secrets.token_hex(16)}"
    access = _winapi.PIPE_ACCESS_INBOUND | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
    mode = _winapi.PIPE_TYPE_MESSAGE | _winapi.PIPE_READMODE_MESSAGE
    only_one_writer, usual_timeout = 1, 0
    handle = _winapi.CreateNamedPipe(name, access, mode, only_one_writer, _BUFFER, _BUFFER, usual_timeout, _winapi.NULL)
    return _messages(handle), os.open(name, os.O_WRONLY | os.O_BINARY)


def _messages(handle: int) -> Generator[bytes, None, None]:
    try:
        with suppress(BrokenPipeError):  # The last writer has closed it.
            while True:
                yield _winapi.ReadFile(handle, _BUFFER)[0]
    finally:
        _winapi.CloseHandle(handle)
