"""The records of a .pyheap file. docs/recording-python.md describes the format, which is stored data."""

import zlib
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from viewer.data.array_types import ObjectIds, Rows, Sizes, TypeIds
from viewer.data.errors import Unreadable
from viewer.data.model.recording import Recording

VERSION = 1
_RECORD_START = b'{"record":"'
_MOST_UNPACKED = 2 << 30  # bytes of one graph
_MOST_EXPANSION = 300  # times
_CUT = "The file ends in the middle of a record, which is left out."
DAMAGED = "A record is damaged, and is left out."

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
LineNumber = Annotated[int, msgspec.Meta(ge=-1, lt=2**31)]
Bytes = Annotated[int, msgspec.Meta(ge=0, lt=2**50)]
Seconds = Annotated[float, msgspec.Meta(ge=-1, le=1e10)]


class _HeaderVersion(msgspec.Struct):
    """The one field that every version of the header has, so that a later version is not taken for damage."""

    version: int


class Header(msgspec.Struct):
    """The first line."""

    python: str
    pid: Count
    parent: Count
    date: Seconds  # since 1970, of the time 0
    mode: str
    byte_order: Literal["little", "big"]
    utc_offset: Annotated[int, msgspec.Meta(gt=-86_400, lt=86_400)] = 0  # seconds


class ProbeRecord(msgspec.Struct, tag_field="record", kw_only=True):
    """A line, after which come so many compressed `bytes`."""

    bytes: Count


class ProgramRecord(ProbeRecord, tag="program"):
    """The name of the script or module that is run."""

    name: str


class PausesRecord(ProbeRecord, tag="pauses"):
    """The start, duration and generation of some collections, and how many objects each freed."""

    pauses: list[tuple[Seconds, Seconds, Annotated[int, msgspec.Meta(ge=0, le=9)], Count]]


class BlocksRecord(ProbeRecord, tag="blocks"):
    """What `sys.getallocatedblocks` gave at one moment."""

    time: Seconds
    count: Count


class CensusRecord(ProbeRecord, tag="graph"):
    """A heap graph, for which the program stood still for `duration` seconds."""

    time: Seconds
    duration: Seconds
    objects: Count
    edges: Count


class SkippedRecord(ProbeRecord, tag="skipped"):
    """A census that was not taken."""

    time: Seconds
    why: str


class FailureRecord(ProbeRecord, tag="failure"):
    """The probe met an error of this class, and stopped."""

    time: Seconds
    error: str


class EndRecord(ProbeRecord, tag="end"):
    """The program is exiting. One that is killed leaves no such record."""

    time: Seconds


class Tables(msgspec.Struct):
    """What the columns of a graph refer to."""

    types: list[tuple[str, str, str | None, LineNumber]]  # name, module, file and line
    fields: list[str]
    labels: list[tuple[Count, str, str | None, LineNumber]]  # an object with its name, file and line
    stacks: list[list[Count]]  # indexes in `lines`, from the innermost
    lines: list[tuple[str, LineNumber]]
    functions: list[tuple[str, str, LineNumber, LineNumber]]  # file, name, first line and last line
    live: list[tuple[Bytes, Count]]  # bytes and blocks of the first stacks, if all allocation was traced


class ProbeGraph(NamedTuple):
    """A graph as the probe wrote it. Object 0 is the root."""

    tables: Tables
    # By object.
    size: Sizes
    type: TypeIds
    stack: Rows  # that made it, or -1
    # By edge.
    source: ObjectIds
    target: ObjectIds
    field: Rows


_DECODER = msgspec.json.Decoder(
    ProgramRecord | PausesRecord | BlocksRecord | CensusRecord | SkippedRecord | FailureRecord | EndRecord
)
_BAD_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def read_header(data: bytes) -> Header:
    line = data[: data.find(b"\n") + 1]
    try:
        if (version := msgspec.json.decode(line, type=_HeaderVersion).version) > VERSION:
            raise Unreadable(
                f"this Python recording has version {version}, from a later heapglass. Upgrade to read it."
            )
        return msgspec.json.decode(line, type=Header)
    except _BAD_JSON as error:
        raise Unreadable("the first line of this Python recording is cut off or damaged.") from error


def read_records(data: bytes, recording: Recording) -> Iterator[tuple[ProbeRecord, memoryview]]:
    """Yield each record after the header with its compressed bytes. After damage, go on at the next record."""
    at = data.find(b"\n") + 1
    while 0 <= at < len(data):
        line_end = data.find(b"\n", at) + 1
        if not line_end:
            recording.problem(_CUT, f"byte {at}", unfinished=True)
            return
        try:
            record = _DECODER.decode(memoryview(data)[at:line_end])
        except _BAD_JSON:
            recording.problem(DAMAGED, f"byte {at}")
            at = data.find(_RECORD_START, line_end)
            continue
        end = line_end + record.bytes
        if _RECORD_START.startswith(data[end : end + len(_RECORD_START)]) and end <= len(data):
            yield record, memoryview(data)[line_end:end]
            at = end
            continue
        following = data.find(_RECORD_START, line_end)
        is_cut = following < 0 and end > len(data)
        recording.problem(_CUT if is_cut else DAMAGED, f"byte {at}", unfinished=is_cut)
        at = following


def unpack_graph(header: Header, census: CensusRecord, packed: memoryview) -> ProbeGraph | None:
    """Return the graph of a census, or None if it is damaged."""
    order = "<" if header.byte_order == "little" else ">"
    layout = [("i8", census.objects), *[("i4", census.objects)] * 2, *[("i4", census.edges)] * 3]
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(packed, min(_MOST_EXPANSION * len(packed) + 1, _MOST_UNPACKED))
        at = data.index(b"\n") + 1
        tables = msgspec.json.decode(memoryview(data)[:at], type=Tables)
        columns = []
        for kind, count in layout:
            columns.append(np.frombuffer(data, order + kind, count, at).astype(kind))
            at += columns[-1].nbytes
    except (zlib.error, ValueError, *_BAD_JSON):
        return None
    graph = ProbeGraph(tables, *columns)
    return graph if unpacker.eof and at == len(data) and _is_consistent(graph) else None


def _is_consistent(graph: ProbeGraph) -> bool:
    tables, objects = graph.tables, len(graph.size)
    bounded = [
        (graph.size, 2**50),
        (graph.type, len(tables.types)),
        (graph.stack + 1, len(tables.stacks) + 1),
        (graph.source, objects),
        (graph.target, objects),
        (graph.field, len(tables.fields)),
        (np.array([label[0] for label in tables.labels]), objects),
        (np.array([line for stack in tables.stacks for line in stack]), len(tables.lines)),
    ]
    are_in_range = all(((values >= 0) & (values < limit)).all() for values, limit in bounded)
    return are_in_range and bool(graph.size.any()) and len(tables.live) <= len(tables.stacks)
