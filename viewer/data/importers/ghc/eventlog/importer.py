"""Hand each batch of events to the readers. The environment (event 31) may hold secrets, and nothing reads it."""

from collections.abc import Iterator

from viewer.data.arrays import Array
from viewer.data.importers.ghc.command import note_command
from viewer.data.importers.ghc.eventlog import payloads
from viewer.data.importers.ghc.eventlog.activity import ActivityReader
from viewer.data.importers.ghc.eventlog.collections import CollectionReader
from viewer.data.importers.ghc.eventlog.events import Event, Events
from viewer.data.importers.ghc.eventlog.framing import EventFramer
from viewer.data.importers.ghc.eventlog.header import HEADER_START
from viewer.data.importers.ghc.eventlog.samples import SampleReader
from viewer.data.importers.ghc.eventlog.scheduler import SchedulerReader
from viewer.data.importers.ghc.evidence import GhcEvidence, GhcFile
from viewer.data.importers.ghc.runtime import GHC
from viewer.data.model.formats import Format
from viewer.data.reading.prefetch import prefetched
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_RARE = (
    Event.CREATE_THREAD,
    Event.THREAD_LABEL,
    Event.HEAP_INFO,
    Event.MESSAGE,
    Event.RUNTIME,
    Event.ARGUMENTS,
    Event.MARKER,
    *range(Event.HEAP_PROFILE, Event.TICKY_SAMPLE + 1),
)


def read(source: Source, recording: GhcFile) -> None:
    recording.evidence = GhcEvidence("eventlog")
    framer = EventFramer(recording, source.blocks())
    track = recording.track("run", "wall")
    collections = CollectionReader(framer.size_table, recording.store)
    samples, activity = SampleReader(recording, track), ActivityReader(recording, track)
    scheduler, stop = SchedulerReader(framer.size_table), 0.0
    has_known_events = False
    for events, rare, authors in prefetched(_framed_and_scheduled(framer, scheduler)):
        collections.read(events, rare)
        _note_program(recording, rare)
        samples.read(rare)
        activity.read(rare, authors)
        stop = max(stop, events.latest())
        has_known_events = has_known_events or len(rare) > 0 or len(events.only(Event.GC_START)) > 0
    track.stop = stop
    scheduler.finish(recording, track, exited=framer.finished)
    # Before 8.10 nothing ends a sample, so only a finished file shows the last one to be whole.
    samples.finish(last_is_whole=framer.finished and Event.SAMPLE_END not in framer.sizes)
    recording.evidence.collections = collections.finish(recording, track, activity.finish(stop), framer.finished)
    if not (has_known_events or recording.problems):
        recording.problem("None of its events is a known one, so any collections and samples are missing.")
    recording.evidence.finished = framer.finished
    if collections.nursery:
        track.totals["nursery_bytes"] = float(collections.nursery)


def _framed_and_scheduled(framer: EventFramer, scheduler: SchedulerReader) -> Iterator[tuple[Events, Events, Array]]:
    """Yield each batch, its rare events, and the thread of each message and marker. This runs on the second core."""
    for events in framer.batches():
        rare = events.only(*_RARE)
        yield events, rare, scheduler.read(events, rare)


def _note_program(recording: GhcFile, events: Events) -> None:
    for _, payload in events.each(Event.RUNTIME):
        version, _, way = decode(payload[payloads.PROGRAM.rest]).removeprefix("GHC-").partition(" ")
        recording.metadata |= {"version": version, "way": way}
    for _, payload in events.each(Event.ARGUMENTS):
        words = payload[payloads.PROGRAM.rest].rstrip(b"\0").split(b"\0")
        note_command(recording, [decode(word) for word in words])


_CONFIDENTIAL = "An eventlog holds the program's messages, and an old one its environment variables."
FORMAT = Format("ghc-eventlog", GHC, HEADER_START.match, read, has_kernel=True, confidential=_CONFIDENTIAL)
