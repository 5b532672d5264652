"""Join the V8 files of a run: its traces, and the series of its sampled profiles and of its snapshots."""

from typing import Any

from viewer.data.importers.v8.evidence import Isolates
from viewer.data.importers.v8.fatal_error import place_fatal_errors
from viewer.data.importers.v8.sampled_series import join_profiles, name_by_installed_tool
from viewer.data.importers.v8.snapshot.series import join_heap_snapshots
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import name_tracks_by_file


def link(recordings: list[Recording[Any]]) -> None:
    name_tracks_by_file([recording for recording in recordings if isinstance(recording.evidence, Isolates)])
    join_heap_snapshots(recordings)
    join_profiles(recordings)
    name_by_installed_tool(recordings)
    place_fatal_errors(recordings)
