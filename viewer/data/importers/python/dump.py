"""Import what `tracemalloc.Snapshot.dump` writes: each block that was in use, with the stack that allocated it.

It is a pickle, and loading one can run any code. Here the two classes that it may name are empty stand-ins, and any
other name is refused. A trace is (domain, size, frames), and from Python 3.9 on also has the stack's whole depth.
"""

import io
import pickle
import pickletools
import re
from collections import defaultdict
from functools import cache

import msgspec

from viewer.data.errors import Unreadable
from viewer.data.importers.python.link import TracemallocDump
from viewer.data.importers.python.records import Bytes, LineNumber
from viewer.data.importers.python.runtime import PYTHON
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source

_SIGN = re.compile(rb"(?s)\A\x80[\x02-\x05].{0,16}tracemalloc.{1,8}Snapshot")
_DAMAGED = "this tracemalloc dump is cut off or damaged. Dump the snapshot again."
_NEVER_IN_A_SNAPSHOT = ("EXT1", "EXT2", "EXT4", "ADDITEMS", "FROZENSET", "BYTEARRAY8")
_Frame = tuple[str, LineNumber]


class _StandIn:
    """Takes the attributes of a `Snapshot`, or of its `_Traces`."""


class _DataOnlyUnpickler(pickle.Unpickler):
    """Builds tuples, numbers, strings and stand-ins, and imports nothing."""

    def find_class(self, module: str, name: str) -> type:
        if module == "tracemalloc" and name in ("Snapshot", "_Traces"):
            return type(name, (_StandIn,), {})  # A class of its own, since a pickle can also change one.
        raise Unreadable("this pickle holds more than a tracemalloc snapshot, and loading it could run code.")


def read(source: Source, recording: Recording[TracemallocDump]) -> None:
    data = source.whole_binary()
    sizes, blocks = defaultdict[int, int](int), defaultdict[int, int](int)  # by the id of the frames
    try:
        _check_claims(data)
        snapshot = _DataOnlyUnpickler(io.BytesIO(data)).load()
        traces = snapshot.traces._traces
        for trace in traces:
            sizes[id(trace[2])] += trace[1]
            blocks[id(trace[2])] += 1
        live, printable = [], cache(_printable)
        for key, frames in {id(trace[2]): trace[2] for trace in traces}.items():
            stack = tuple(map(printable, msgspec.convert(frames, tuple[_Frame, ...])))
            live.append((stack, msgspec.convert(sizes[key], Bytes), blocks[key]))
        depth = msgspec.convert(snapshot.traceback_limit, int)
    except Unreadable:
        raise
    except Exception as error:  # The unpickler may raise any error on bad data.
        raise Unreadable(_DAMAGED) from error
    if not live:
        raise Unreadable("this tracemalloc dump is empty. Start tracing before the program allocates.")
    recording.evidence = TracemallocDump(live=live, depth=depth)


def _check_claims(data: bytes) -> None:
    """Refuse what no snapshot has, and what would let a few bytes take gigabytes."""
    stream, harmless = io.BytesIO(data), _harmless_opcodes()
    for opcode, argument, _ in pickletools.genops(stream):
        if opcode.name in _NEVER_IN_A_SNAPSHOT or (opcode.name.endswith("PUT") and int(argument or 0) > len(data)):
            raise Unreadable(_DAMAGED)
        if opcode.name != "STOP" and (run := harmless.match(data, stream.tell())):
            stream.seek(run.end())


def _harmless_opcodes() -> re.Pattern[bytes]:
    """Return a pattern for a run of opcodes that have a fixed length and need no check, as nearly all in a dump do."""
    by_length = defaultdict[int, bytes](bytes)
    for opcode in pickletools.opcodes:
        length = opcode.arg.n if opcode.arg else 0
        if length >= 0 and not opcode.name.endswith((*_NEVER_IN_A_SNAPSHOT, "PUT", "STOP")):
            by_length[length] += re.escape(opcode.code.encode("latin-1"))
    choices = b"|".join(b"[%b]%b" % (codes, b"." * length) for length, codes in sorted(by_length.items()))
    return re.compile(b"(?>%b)++" % choices, re.DOTALL)


def _printable(frame: _Frame) -> _Frame:
    file, line = frame
    return file.encode(errors="replace").decode(), line


FORMAT = Format("python-tracemalloc", PYTHON, _SIGN.search, read, snapshot=True)
