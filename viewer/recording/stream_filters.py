"""Take a runtime's trace out of a program's output, for runtimes that cannot write it to a file."""

import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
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
            sift, pipes[stream_filter.stream] = _open_pipe(stream_filter)
            file = stream_filter.file.open("ab", buffering=0)
            thread = threading.Thread(target=sift, args=[stream_filter, file, onward], daemon=True)
            thread.start()
            afterwards.callback(thread.join, _LAST_OUTPUT_SECONDS)
            afterwards.callback(os.close, pipes[stream_filter.stream])
        yield pipes


def pipe_identities(pipes: dict[str, int]) -> dict[str, str]:
    """Return settings by which a probe tells whether its process still writes to the filter, or has been redirected."""
    states = {stream: os.fstat(pipe) for stream, pipe in pipes.items()}
    return {f"HEAPGLASS_{stream.upper()}": f"{state.st_dev}:{state.st_ino}" for stream, state in states.items()}


def _open_pipe(stream_filter: StreamFilter) -> tuple[Callable[[StreamFilter, BinaryIO, int], None], int]:
    """Return what reads a new pipe to its end, and the descriptor for the program."""
    if sys.platform == "win32" and stream_filter.buffered_ending:
        from viewer.recording.message_pipe import message_pipe

        writes, write_end = message_pipe()
        return partial(sift_writes, writes), write_end
    read_end, write_end = os.pipe()
    return partial(_sift, read_end), write_end


def sift_writes(writes: Generator[bytes, None, None], stream_filter: StreamFilter, file: BinaryIO, onward: int) -> None:
    """Do as `_sift`, where each write is either a block of the trace or the program's, which may come within a line."""
    ending, unfinished = stream_filter.buffered_ending, b""
    with suppress(OSError), file, closing(writes):
        for written in writes:
            finishes_a_line = unfinished and ending and ending.search(unfinished + written)
            if finishes_a_line or stream_filter.start.search(written):
                file.write(written)
                unfinished = written.rpartition(b"\n")[2]
            else:
                _pass_on(written, onward)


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
