"""Take a runtime's trace out of a program's output, for runtimes that cannot write it to a file."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from viewer.recording.recorder import StreamFilter

_DESCRIPTORS = {"stdout": 1, "stderr": 2}
_BLOCK = 1 << 16
_LONGEST_LINE = 1 << 14  # of any trace
_LAST_OUTPUT_SECONDS = 2.0  # A child of the program may keep the stream open for ever.


@contextmanager
def filtered_streams(filters: Sequence[StreamFilter]) -> Iterator[dict[str, int]]:
    """Yield the program's pipe for each filtered stream. Afterwards, wait for what is left in them."""
    pipes: dict[str, int] = {}
    with ExitStack() as afterwards:
        for stream_filter in filters:
            # Where two runtimes share a stream, the later filter passes on to the earlier.
            onward = pipes.get(stream_filter.stream, _DESCRIPTORS[stream_filter.stream])
            read_end, pipes[stream_filter.stream] = os.pipe()
            file = stream_filter.file.open("ab", buffering=0)
            thread = threading.Thread(target=_sift, args=[read_end, stream_filter, file, onward], daemon=True)
            thread.start()
            afterwards.callback(thread.join, _LAST_OUTPUT_SECONDS)
            afterwards.callback(os.close, pipes[stream_filter.stream])
        yield pipes


def pipe_identities(pipes: dict[str, int]) -> dict[str, str]:
    """Return settings by which a probe tells whether its process still writes to the filter, or has been redirected."""
    states = {stream: os.fstat(pipe) for stream, pipe in pipes.items()}
    return {f"HEAPGLASS_{stream.upper()}": f"{state.st_dev}:{state.st_ino}" for stream, state in states.items()}


def _sift(pipe: int, stream_filter: StreamFilter, file: BinaryIO, onward: int) -> None:
    """Write the trace's lines to the file, and pass on all else as soon as it comes."""
    unfinished = b""
    # If nobody reads the output any more, closing the pipe tells the program so.
    with suppress(OSError), file, open(pipe, "rb", buffering=0) as stream:
        while block := stream.read(_BLOCK):
            traced, output, unfinished = split(unfinished + block, stream_filter)
            file.write(traced)
            _pass_on(output, onward)
        file.write(unfinished)
        _pass_on(unfinished, onward)


def split(text: bytes, stream_filter: StreamFilter) -> tuple[bytes, bytes, bytes]:
    """Return the trace's lines, the program's output, and a last line of the trace that is still being written."""
    traced, output, at = list[bytes](), list[bytes](), 0
    while start := stream_filter.start.search(text, at):
        output.append(text[at : start.start()])
        at = text.find(b"\n", start.start()) + 1
        if not at and len(text) - start.start() < _LONGEST_LINE:
            return b"".join(traced), b"".join(output), text[start.start() :]
        line, at = text[start.start() : at or None], at or len(text)
        traced.append(line)
        if not (stream_filter.whole_line and stream_filter.whole_line.fullmatch(line.rstrip())):
            output.append(line)
    return b"".join(traced), b"".join([*output, text[at:]]), b""


def _pass_on(output: bytes, onward: int) -> None:
    while output:
        output = output[os.write(onward, output) :]
