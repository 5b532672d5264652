"""Messages on standard error, for the commands and for a recording in progress."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from viewer.data import units


@contextmanager
def while_anyone_reads(stream: TextIO) -> Iterator[None]:
    """Stop writing, and go on, if the stream is a pipe that its reader has closed."""
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(message: str) -> None:
    with while_anyone_reads(sys.stderr):
        for line in filter(None, message.split("\n")):
            print(f"heapglass: {units.printable(line)}", file=sys.stderr)
