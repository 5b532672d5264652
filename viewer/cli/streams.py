"""Make standard output and error behave alike on every system, whatever they are connected to."""

import errno
import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _WindowsPipe(io.FileIO):
    """Windows calls a write to a closed pipe an invalid argument."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError from error
            raise


def prepare_streams() -> None:
    """Have them spell out what they cannot encode, and on Windows too write UTF-8 and raise `BrokenPipeError`."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or stream is not getattr(sys, f"__{name}__"):
            continue
        if stream.errors == "strict":  # A path or a name may have letters that the encoding lacks.
            stream.reconfigure(errors="backslashreplace")
        if sys.platform == "win32" and not stream.isatty():
            pipe = io.BufferedWriter(_WindowsPipe(stream.fileno(), "w", closefd=False))
            # The system's code page lacks the arrows of a finding, and is not what a reader of Markdown expects.
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            setattr(sys, name, io.TextIOWrapper(pipe, encoding, stream.errors, line_buffering=name == "stderr"))
