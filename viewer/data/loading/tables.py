"""Write what linking left of the recordings into the tables, and drop the rows of all else."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from viewer.data.model import caveats
from viewer.data.model.profile import public_views
from viewer.data.model.recording import Recording
from viewer.data.model.runtime import Runtime
from viewer.data.model.series import Band, Series
from viewer.data.model.store import Store
from viewer.data.model.tree import merge_trees
from viewer.data.shown.command_lines import shown_metadata

_TRACK_TABLES = "pauses census_pauses heap phases counters markers messages spans closures periods threads activity"


def write_tables(store: Store, runtime: Runtime, recordings: list[Recording], *, following: bool) -> None:
    """While `following` a running program, a file's unfinished end is not listed as a problem."""
    for recording in recordings:
        recording.flush()
    _write_tracks(store, recordings)
    _write_tree(store, [recording for recording in recordings if recording.tree])
    _write_rows_at_nodes(store, recordings)
    _write_series(store, [series for recording in recordings for series in recording.series if series.times])
    _write_profiles(store, recordings)
    _write_holding_paths(store, recordings)
    _write_losses(store, recordings)
    _write_dictionaries(store)
    _write_metadata(store, runtime, recordings, following)


def _add_rows(store: Store, table: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    if values := list(zip(*rows, strict=True)):
        store.add(table, **dict(zip(columns.split(), values, strict=True)))


def _add_objects(store: Store, table: str, attributes: str, objects: Sequence[Any], **more_columns: Any) -> None:
    columns = {name: list(map(attrgetter(name), objects)) for name in attributes.split()}
    filled = {name: values for name, values in columns.items() if values.count(None) < len(values)}
    store.add(table, **filled, **more_columns)


def _write_tracks(store: Store, recordings: list[Recording]) -> None:
    tracks = [track for recording in recordings for track in recording.tracks]
    attributes = "name clock counts stop pause_unit size_unit note coarse unlisted is_excerpt"
    dates = [track.zero_date.isoformat() if track.zero_date else None for track in tracks]
    _add_objects(store, "tracks", attributes, tracks, track=[track.id for track in tracks], zero_date=dates)
    _add_rows(store, "totals", "track name value", ((t.id, *total) for t in tracks for total in t.totals.items()))
    if len(tracks) < next(store.track_ids):
        for table in sorted(store.filled_tables.intersection(_TRACK_TABLES.split())):
            store.execute(f"DELETE FROM private.{table} WHERE track NOT IN (SELECT track FROM private.tracks)")


def _write_tree(store: Store, recordings: list[Recording]) -> None:
    """Write the stacks of all files as one tree, and point their bands and costs at its nodes."""
    trees = [recording.tree for recording in recordings if recording.tree]
    if not trees:
        return
    tree = trees[0]
    if len(trees) > 1:
        tree, moves = merge_trees(trees)
        for recording, moved in zip(recordings, moves, strict=True):
            recording.move_nodes(moved)
    parent = np.where(tree.parent < 0, np.nan, tree.parent)
    store.add("nodes", id=np.arange(len(tree), dtype=np.int32), parent=parent, last=tree.last, procedure=tree.procedure)


def _write_rows_at_nodes(store: Store, recordings: list[Recording]) -> None:
    for recording in recordings:
        for table, columns in recording.rows_at_nodes.items():
            store.add(table, **columns)


def _write_series(store: Store, kept: list[Series]) -> None:
    attributes = "path breakdown filter unit estimated sampling_step live of_holders of_stacks ordering note advice"
    _add_objects(store, "series", attributes, kept, series=[s.id for s in kept], track=[s.track.id for s in kept])
    procedures, bands = list(store.procedures), [band for series in kept for band in series.bands]
    for band in bands:
        band.label = band.label or band.name
        if band.procedure is not None:
            band.module = band.module or procedures[band.procedure].module
            band.src = band.src or procedures[band.procedure].src
    _add_objects(
        store,
        "bands",
        " ".join(field.name for field in fields(Band)),
        bands,
        series=[series.id for series in kept for _ in series.bands],
        band_index=[index for series in kept for index in range(len(series.bands))],
        band=range(len(bands)),
    )
    store.add(
        "samples",
        series=[series.id for series in kept for _ in series.times],
        sample=[sample for series in kept for sample in range(len(series.times))],
        time=[time for series in kept for time in series.times],
        label=[label for series in kept for label in series.labels],
    )
    graphs = ((series.id, sample, *graph) for series in kept for sample, graph in enumerate(series.graphs))
    _add_rows(store, "graphs", "series sample graph keeps_ids", graphs)
    if len(kept) < next(store.series_ids):
        store.execute("DELETE FROM private.sizes WHERE series NOT IN (SELECT series FROM private.series)")


def _write_profiles(store: Store, recordings: list[Recording]) -> None:
    profiles = [profile for recording in recordings for profile in recording.profiles]
    for profile in profiles:
        profile.describe()
    profiles = [profile for profile in profiles if profile.columns]
    views = public_views(profiles)
    for number, profile in enumerate(profiles):
        profile.id = number
        shown_in = [view for view, shown in views.items() if profile in shown]
        row = [number, profile.track, profile.dimensions, profile.columns, profile.estimated, profile.complete]
        store.execute("INSERT INTO private.profiles VALUES (?, ?, ?, ?, ?, ?, ?)", *row, shown_in)
    for number, profile in enumerate(profiles):  # With no statement in between, small ones are written together.
        recorded = {name: profile.rows[name] for name in (*profile.dimensions, *profile.columns)}
        add = store.add if profile.table == "costs" else store.add_in_any_order
        add(profile.table, profile=number, **recorded)


def _write_holding_paths(store: Store, recordings: list[Recording]) -> None:
    steps = (
        (number, depth, *step, *((path.objects, path.size) if depth == len(path.steps) - 1 else (None, None)))
        for number, recording in enumerate(recordings)
        for path in recording.holding_paths
        for depth, step in enumerate(path.steps)
    )
    _add_rows(store, "holding_paths", "recording depth field type objects size", steps)


def _write_losses(store: Store, recordings: list[Recording]) -> None:
    """Write which parts come from a file that has lost data, and which named files the run does not cover."""
    losses = []
    for recording in recordings:
        if harmful := [problem for problem in recording.problems.values() if not problem.harmless]:
            is_cut = any(problem.unfinished for problem in harmful)
            parts = [("track", track.id) for track in recording.tracks]
            parts += [("series", series.id) for series in recording.series]
            parts += [("profile", profile.id) for profile in recording.profiles if profile.columns]
            losses += [(*part, recording.path, is_cut) for part in parts]
    _add_rows(store, "losses", "part id path cut", losses)
    uncovered = (r for r in recordings if r.named and (r.another_run or (r.problems and not r.sources)))
    _add_rows(store, "uncovered", "path another_run", ((r.path, r.another_run) for r in uncovered))


def _write_dictionaries(store: Store) -> None:
    """Write what the ids stand for. A procedure that only a dropped file named is left out."""
    _add_rows(store, "strings", "text id", store.strings.items())
    _add_rows(store, "counter_kinds", "name unit topic adds counter", ((*k, i) for k, i in store.counter_kinds.items()))
    _add_rows(store, "procedures", "name label module src procedure", ((*p, i) for p, i in store.procedures.items()))
    _add_rows(store, "lines", "procedure file number id", ((*line, i) for line, i in store.lines.items()))
    if store.procedures:
        store.execute(
            """DELETE FROM private.procedures p WHERE NOT EXISTS (FROM (
                SELECT procedure FROM private.nodes UNION ALL SELECT procedure FROM private.bands
                UNION ALL SELECT procedure FROM private.costs
                UNION ALL SELECT unnest([caller, callee]) FROM private.calls
            ) used WHERE used.procedure = p.procedure)"""
        )


def _write_metadata(store: Store, runtime: Runtime, recordings: list[Recording], following: bool) -> None:
    """Write the files, problems, notes and the like. Where files disagree about the program, the first is right."""
    sources = list(dict.fromkeys(source for recording in recordings for source in recording.sources))
    _add_rows(store, "sources", "path format", sources)
    problems = (
        (problem.path, problem.place, message if problem.count == 1 else f"{message} ({problem.count:,} times)")
        for recording in recordings
        for message, problem in recording.problems.items()
        if not (problem.unfinished and following)
    )
    _add_rows(store, "problems", "path place message", problems)
    store.add("notes", text=list(dict.fromkeys(note for recording in recordings for note in recording.notes)))
    metadata: dict[str, str] = {}
    for recording in recordings:
        metadata = recording.metadata | caveats.as_rows(recording.caveats) | metadata
    metadata = {"runtime": runtime.name} | metadata
    metadata.setdefault("program", Path(sources[0][0]).name)
    _add_rows(store, "metadata", "name value", shown_metadata(metadata).items())
