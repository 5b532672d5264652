"""Import a flight recording, .jfr, with no JDK: a series of chunks, each of which describes its own events."""

from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.jfr.chunks import MAGIC, chunks
from viewer.data.importers.jvm.jfr.contents import JfrContents, read_contents
from viewer.data.importers.jvm.jfr.cursor import Damaged
from viewer.data.importers.jvm.runtime import JVM
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.prefetch import prefetched
from viewer.data.reading.source import Source

_CONFIDENTIAL = (
    "A flight recording holds the whole command line, with the values of -D. Unless they are switched off, as `record` "
    "does from JDK 17 on, it also holds the environment variables, the system and security properties, and the command "
    "lines of other processes."
)
_NOTHING_KNOWN = (
    "None of its events is a known one of collections, allocation or running code, so any that happened are missing. "
    "Record with settings=profile, or open it in Mission Control."
)


def read(source: Source, recording: Recording[list[JfrContents]]) -> None:
    recording.evidence = []
    for chunk in prefetched(chunks(source.blocks(), recording)):
        try:
            recording.evidence.append(contents := read_contents(chunk, recording.store.strings))
        except Damaged:
            recording.problem("A chunk is damaged, so its events are lost.", f"offset {chunk.offset}")
            continue
        if chunk.is_damaged:
            recording.problem("A chunk is damaged, so some of its events or names are lost.", f"offset {chunk.offset}")
        if len(contents.events["DataLoss"]["start"]):
            recording.problem("The JVM dropped events that it could not write in time.", f"offset {chunk.offset}")
    if not recording.evidence:
        is_cut = any(problem.unfinished for problem in recording.problems.values())
        cause = "is cut off in its first chunk, whose names come last" if is_cut else "is damaged in every chunk"
        raise Unreadable(f"this flight recording {cause}. Fetch the file again.")
    if not any(contents.has_known_events for contents in recording.evidence):
        recording.problem(_NOTHING_KNOWN)


FORMAT = Format(
    "jvm-jfr",
    JVM,
    lambda start: start.startswith(MAGIC),
    read,
    has_kernel=True,
    is_written_whole=True,
    confidential=_CONFIDENTIAL,
)
