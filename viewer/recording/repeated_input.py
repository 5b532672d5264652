"""Standard input, given to each of several executions from its start."""

import os
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_STDIN = 0
_BLOCK = 1 << 16


class RepeatedInput:
    """The standard input, as each of several executions gets it from its start.

    A file is rewound. A pipe is kept as far as it was read, since it may never end. A terminal is only shared.
    """

    def __init__(self, executions: int) -> None:
        self._mode = 0
        if executions > 1:
            with suppress(OSError):  # There is no standard input.
                self._mode = os.fstat(_STDIN).st_mode
        self._start = os.lseek(_STDIN, 0, os.SEEK_CUR) if stat.S_ISREG(self._mode) else None
        is_pipe = stat.S_ISFIFO(self._mode) or stat.S_ISSOCK(self._mode)
        self._kept = tempfile.TemporaryFile(buffering=0) if is_pipe else None  # noqa: SIM115
        self._kept_bytes = 0
        self._reading, self._seeking = threading.Lock(), threading.Lock()

    @contextmanager
    def from_the_start(self) -> Iterator[int | None]:
        """Yield what the next execution's `stdin` is to be."""
        if self._start is not None:
            os.lseek(_STDIN, self._start, os.SEEK_SET)
        if self._kept is None:
            yield None
            return
        read_end, write_end = os.pipe()
        threading.Thread(target=self._feed, args=[write_end], daemon=True).start()
        try:
            yield read_end
        finally:
            os.close(read_end)

    def _feed(self, pipe: int) -> None:
        offset = 0
        with suppress(OSError):  # The program has ended without reading it all.
            while block := self._block_at(offset):
                offset += os.write(pipe, block)
        os.close(pipe)

    def _block_at(self, offset: int) -> bytes:
        assert self._kept is not None
        if offset == self._kept_bytes:
            with self._reading:  # An earlier execution's thread may still wait here, and what it gets is kept too.
                if offset == self._kept_bytes and (block := os.read(_STDIN, _BLOCK)):
                    with self._seeking:
                        self._kept.seek(self._kept_bytes)
                        self._kept_bytes += self._kept.write(block)
        with self._seeking:
            self._kept.seek(offset)
            return self._kept.read(_BLOCK)
