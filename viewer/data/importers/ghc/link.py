"""Join GHC files into one run, in which nothing counts twice."""

from pathlib import Path

import numpy as np

from viewer.data.importers.ghc import clocks
from viewer.data.importers.ghc.eventlog.framing import TORN
from viewer.data.importers.ghc.evidence import GhcCollections, GhcFile
from viewer.data.importers.ghc.info_tables import name_info_tables
from viewer.data.importers.ghc.same_execution import census_of, contradiction
from viewer.data.importers.ghc.siblings import stem
from viewer.data.importers.ghc.stacks import link_eventlog, link_hp
from viewer.data.model.series import Series
from viewer.data.model.track import Track

_ENOUGH_EVENTS = 0.9  # of a log's rows: with fewer, the eventlog has lost too much to be the better source


class _ExecutionFiles:
    """The files of one execution, at most one of each kind."""

    def __init__(self, first: GhcFile, difference: str | None) -> None:
        self.files = {first.evidence.kind: first}
        self.difference = difference  # why it is not the run's first execution
        self.census: Series | None = None
        self.mutator_times: list[float] = []

    def mismatch(self, recording: GhcFile) -> str | None:
        """Return why a file cannot be of this execution, if anything shows it."""
        for member in self.files.values():
            if reason := contradiction(member, recording):
                return f"it is from another execution than {_short_path(member, beside=recording)} ({reason})."
        return None

    def join(self) -> None:
        eventlog, hp, prof, log = (self.files.get(kind) for kind in ("eventlog", "hp", "prof", "log"))
        track, collections = self._join_pauses(eventlog, log)
        if eventlog and prof:
            link_eventlog(eventlog, prof)
        self._choose_census(eventlog, hp, prof)
        if hp and track:
            self._onto_wall_clock(hp, eventlog, track, collections)
        track = track or (hp.tracks[0] if hp else None)
        if prof and prof.tracks and track:
            track.totals |= prof.tracks.pop().totals
        if self.census and collections and self.census.track is track and (owner := eventlog or log):
            numbers = clocks.pauses_holding(self.census.times, collections)
            owner.store.add("census_pauses", track=track.id, number=numbers)

    def explain_gaps(self) -> None:
        """Note how many censuses a .hp without any band has, since a filter may have left them all empty."""
        if (hp := self.files.get("hp")) and not self.census and not hp.problems:
            hp.metadata["censuses"] = str(max(hp.evidence.censuses, 0))
            for recording in self.files.values() if hp.evidence.censuses <= 0 else ():
                recording.metadata.pop("takes_censuses", None)

    def _join_pauses(self, eventlog: GhcFile | None, log: GhcFile | None) -> tuple[Track | None, GhcCollections | None]:
        logged = eventlog.evidence.collections if eventlog else None
        track, collections = eventlog.tracks[0] if eventlog else None, logged
        if log:
            printed, rows = log.tracks.pop() if track else log.tracks[-1], log.evidence.collections
            track = track or printed
            track.totals |= printed.totals
            if rows and not (logged and len(logged.columns) >= _ENOUGH_EVENTS * len(rows.columns)):
                collections, track.note, track.coarse = rows, printed.note, printed.coarse
        if track and collections:
            collections.write(track)
        return track, collections

    def _choose_census(self, eventlog: GhcFile | None, hp: GhcFile | None, prof: GhcFile | None) -> None:
        """Keep the eventlog's census, which has wall times and whole stacks, unless the .hp's knows more."""
        logged, written = (census_of(recording) if recording else None for recording in (eventlog, hp))
        self.census = logged or written
        self.mutator_times = list(written.times if written else logged.times if logged else [])
        if eventlog and hp and logged and written:
            hp_knows_more = len(written.times) > len(logged.times) or written.breakdown == "retainer"
            hp_knows_more |= bool(eventlog.problems and not hp.problems and written.totals != logged.totals)
            if hp_knows_more or eventlog.evidence.timeless:
                self.census, eventlog.series = written, []
                del eventlog.tracks[1:]
                if len(logged.times) >= len(written.times) and not eventlog.evidence.timeless:
                    written.times, written.track = logged.times[: len(written.times)], eventlog.tracks[0]
            else:
                hp.series = []
                if len(written.times) < len(logged.times):
                    self.mutator_times = list(logged.times)
            if TORN in eventlog.problems and not hp.problems:
                del eventlog.problems[TORN]
                eventlog.notes.append("GHC's timer tore an event of the eventlog. The .hp shows the census whole.")
        if hp and written and self.census is written:
            link_hp(hp, written, prof)
            if eventlog:
                name_info_tables(hp, written, eventlog.evidence.info_tables)

    def _onto_wall_clock(
        self, hp: GhcFile, eventlog: GhcFile | None, track: Track, collections: GhcCollections | None
    ) -> None:
        census, own = self.census, hp.tracks[0]
        if census and census.track is own:
            if not collections:
                if not eventlog:  # Only a summary: its totals go with the census.
                    own.totals |= track.totals
                    self.files["log"].tracks.remove(track)
                return
            total = track.totals.get("mut_cpu_seconds", hp.evidence.exit_time)
            census.times, census.track = clocks.wall_times(census, collections, total), track
            census.estimated = True
            census.note = "A .hp has no wall time, so each census is put in the major collection that fits it best."
        if census and len(census.times) == len(self.mutator_times):
            hp.flush()
            marks = [time for (time,) in hp.store.rows("SELECT time FROM private.markers WHERE track = ?", own.id)]
            times = np.interp(marks, [0, *self.mutator_times], [0, *census.times])
            hp.store.add("markers", track=track.id, time=times, text="mark")
        hp.tracks = []


def _short_path(recording: GhcFile, *, beside: GhcFile) -> str:
    """Return a file's name, with its folder if another file of the same stem lies elsewhere."""
    path, other = Path(recording.path), Path(beside.path)
    needs_folder = path.parent != other.parent and path.name.split(".")[0] == other.name.split(".")[0]
    return str(Path(path.parent.name, path.name)) if needs_folder else path.name


def link(recordings: list[GhcFile]) -> None:
    if not recordings:
        return
    first, *others = executions = _executions(recordings)
    for execution in executions:
        execution.join()
    first.explain_gaps()
    for other in others:
        _take_census(other, first)


def _executions(recordings: list[GhcFile]) -> list[_ExecutionFiles]:
    """Return the files by execution. A named file joins the first that it fits, with its siblings that fit too."""
    executions: list[_ExecutionFiles] = []
    siblings = [recording for recording in recordings if not recording.named]
    for recording in (recording for recording in recordings if recording.named):
        execution = next((known for known in executions if not known.mismatch(recording)), None)
        if execution is None:
            execution = _ExecutionFiles(recording, executions[0].mismatch(recording) if executions else None)
            executions.append(execution)
        execution.files[recording.evidence.kind] = recording
        for sibling in [other for other in siblings if stem(Path(other.path)) == stem(Path(recording.path))]:
            siblings.remove(sibling)
            if sibling.evidence.kind in execution.files:  # such as a compressed copy
                sibling.leave_out(None)
            elif reason := execution.mismatch(sibling):
                sibling.leave_out(reason)
            else:
                execution.files[sibling.evidence.kind] = sibling
    for orphan in siblings:
        orphan.leave_out(None)
    return executions


def _take_census(other: _ExecutionFiles, first: _ExecutionFiles) -> None:
    """Add another execution's census to the first as a further series, and leave out the rest of it."""
    census, base = other.census, first.census
    if census and base and (census.totals, census.breakdown) == (base.totals, base.breakdown):
        census = None
    for recording in other.files.values():
        recording.another_run = True
        if not (census and census in recording.series):
            helped = census is not None or not recording.named
            reason = f"{other.difference} These are two runs; `heapglass compare` shows both."
            recording.leave_out(None if helped else reason)
            continue
        recording.tree, recording.profiles, recording.tracks = None, [], []
        census.estimated, name = True, _short_path(recording, beside=next(iter(first.files.values())))
        if base and (census.breakdown, census.filter) == (base.breakdown, base.filter):
            notice = f"Only its census is shown: {other.difference} These are two runs; `heapglass compare` shows both."
            recording.notes.append(f"{name}: {notice}")
        for band in census.bands:
            band.node = None
        times = clocks.aligned_times(census, other.mutator_times, base, first.mutator_times) if base else None
        if base and base.times and census.filter and not base.filter:  # Its size is only a part of the heap's.
            times = clocks.times_by_progress(other.mutator_times, base, first.mutator_times)
            census.times, census.track = times, base.track
            census.note = "From another execution, aligned by its share of the program's time."
        elif base and times:
            census.times, census.track = times, base.track
            census.note = "From another execution, aligned by heap size."
        else:
            clock, counts = census.track.clock, census.track.counts
            census.track = recording.track(Path(recording.path).name, clock, counts=counts)
            why = "its heap size does not match this run's" if base else "this run has no census to align it with"
            census.note = f"From another execution, on its own clock: {why}."
            recording.notes.append(f"{name} is on its own clock, since {why}.")
