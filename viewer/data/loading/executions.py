"""Decide which execution each track, profile and file of a run is of.

An execution is one process from its start to its end. A run holds several if a log goes on after a restart, if it has
the lines of several pods or pids, or if the files of several were opened together.
"""

from collections.abc import Hashable
from typing import Any

from viewer.data.arrays import Interner
from viewer.data.model import caveats
from viewer.data.model.recording import Recording
from viewer.data.model.store import Store
from viewer.data.model.track import Track
from viewer.data.shown.command_lines import shown_metadata

_UNPLACED = object()  # the key of the tracks that may be of any of several executions


def write_executions(store: Store, recordings: list[Recording[Any]]) -> None:
    """Write the parts of each execution, if there are several. The profiles must have their ids."""
    tracks = [track for recording in recordings for track in recording.tracks]
    _write_track_metadata(store, tracks)
    if len(tracks) < 2:
        return
    execution_of_track = _executions_of_tracks(store, tracks)
    if not any(execution_of_track.values()):
        return
    parts = [(execution, "track", track) for track, execution in execution_of_track.items()]
    files: list[tuple[int, str]] = []
    # A file with the lines of several processes has a recording for each, and only one lists it.
    sources = {recording.path: recording.sources for recording in recordings if recording.sources}
    for number, recording in enumerate(recordings):
        own = [execution_of_track[track.id] for track in _tracks_of(recording) if track.id in execution_of_track] or [0]
        files += [(execution, path) for execution in dict.fromkeys(own) for path, _ in sources.get(recording.path, ())]
        for profile in (profile for profile in recording.profiles if profile.columns):
            track = profile.process_track if profile.track is None else profile.track
            # Costs with no clock are printed at the end, so they are those of the file's last execution.
            parts.append((own[-1] if track is None else execution_of_track[track], "profile", profile.id))
        if recording.holding_paths:
            parts.append((own[0], "holding_paths", number))
    executions, kinds, ids = zip(*parts, strict=True)
    store.add("execution_parts", execution=executions, part=kinds, id=ids)
    store.add("execution_files", execution=[execution for execution, _ in files], path=[path for _, path in files])


def _write_track_metadata(store: Store, tracks: list[Track]) -> None:
    of_track = {track.id: shown_metadata(track.metadata) | caveats.as_rows(track.caveats) for track in tracks}
    if facts := [(track, name, value) for track, values in of_track.items() for name, value in values.items()]:
        ids, names, values = zip(*facts, strict=True)
        store.add("track_metadata", track=ids, name=names, value=values)


def _tracks_of(recording: Recording[Any]) -> list[Track]:
    return recording.joined_tracks or [*recording.tracks, *(series.track for series in recording.series)]


def _executions_of_tracks(store: Store, tracks: list[Track]) -> dict[int, int]:
    """Return the execution of each track, numbered from 0.

    Unless its importer knows better, a track of collections is an execution. Any other, such as that of a census
    with an axis of its own, is of the run's only execution. Beside several it is not taken for any of them.
    """
    collecting = _tracks_with_collections(store)
    keys: dict[int, Hashable] = {}
    for track in tracks:
        if track.process is not None:
            keys[track.id] = track.process
        elif track.id in collecting or "allocated_bytes" in track.totals:
            keys[track.id] = track
    known = set(keys.values())
    key_of_the_rest = known.pop() if len(known) == 1 else _UNPLACED
    numbers = Interner[Hashable]()
    return {track.id: numbers[keys.get(track.id, key_of_the_rest)] for track in tracks}


def _tracks_with_collections(store: Store) -> set[int]:
    """Return the tracks that have pauses or periods; or if none has, those on which the runtime read its heap."""
    timed = store.rows("SELECT track FROM private.pauses UNION SELECT track FROM private.periods")
    found = timed or store.rows("SELECT DISTINCT track FROM private.heap WHERE resident IS NULL")
    return {track for (track,) in found}
