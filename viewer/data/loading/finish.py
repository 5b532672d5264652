"""Write what linking left of the recordings, and drop the rows of all else."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from viewer.data.loading.assume import apply_assumptions
from viewer.data.loading.options import Options
from viewer.data.model.formats import Runtime
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band, Series
from viewer.data.model.store import Store

_TRACK_TABLES = ("pauses", "census_pauses", "heap", "phases", "counters", "markers", "messages", "spans", "closures")


def write_tables(store: Store, runtime: Runtime, recordings: list[Recording], options: Options) -> None:
    for recording in recordings:
        recording.flush()
    _write_tracks(store, recordings)
    _write_series(store, [series for recording in recordings for series in recording.series if series.times])
    _write_tree(store, recordings)
    _write_dictionaries(store)
    _write_about(store, runtime, recordings, options)
    apply_assumptions(store, options)


def _add_rows(store: Store, table: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    if values := list(zip(*rows, strict=True)):
        store.add(table, **dict(zip(columns.split(), values, strict=True)))


def _add_objects(store: Store, table: str, names: Iterable[str], objects: Sequence[Any], **more: Any) -> None:
    store.add(table, **{name: [getattr(item, name) for item in objects] for name in names}, **more)


def _write_tracks(store: Store, recordings: list[Recording]) -> None:
    tracks = [track for recording in recordings for track in recording.tracks]
    names = ("name", "clock", "counts", "stop", "pause_unit", "size_unit", "note", "coarse")
    _add_objects(store, "tracks", names, tracks, track=[track.id for track in tracks])
    _add_rows(store, "totals", "track name value", ((t.id, *total) for t in tracks for total in t.totals.items()))
    if len(tracks) < next(store.track_ids):
        for table in (*_TRACK_TABLES, "periods"):
            store.execute(f"DELETE FROM private.{table} WHERE track NOT IN (SELECT track FROM private.tracks)")
        store.execute("DELETE FROM private.period_costs WHERE period NOT IN (SELECT period FROM private.periods)")


def _write_series(store: Store, kept: list[Series]) -> None:
    names = ("path", "breakdown", "filter", "unit", "estimated", "live", "ordering", "note", "advice")
    _add_objects(store, "series", names, kept, series=[s.id for s in kept], track=[s.track.id for s in kept])
    procedures = list(store.procedures)
    for band in (band for series in kept for band in series.bands):
        band.label = band.label or band.name
        if band.procedure is not None:
            band.module = band.module or procedures[band.procedure].module
            band.src = band.src or procedures[band.procedure].src
    bands = [band for series in kept for band in series.bands]
    _add_objects(
        store,
        "bands",
        (field.name for field in fields(Band)),
        bands,
        series=[series.id for series in kept for _ in series.bands],
        slot=[slot for series in kept for slot in range(len(series.bands))],
        band=range(len(bands)),
    )
    store.add(
        "samples",
        series=[series.id for series in kept for _ in series.times],
        sample=[sample for series in kept for sample in range(len(series.times))],
        time=[time for series in kept for time in series.times],
        label=[label for series in kept for label in series.labels],
    )
    if len(kept) < next(store.series_ids):
        store.execute("DELETE FROM private.sizes WHERE series NOT IN (SELECT series FROM private.series)")


def _write_tree(store: Store, recordings: list[Recording]) -> None:
    """A run has one tree: the first that linking left."""
    trees = [recording for recording in recordings if recording.tree]
    for other in trees[1:]:
        other.problem("Its tree is left out, since another file of this run has one. Use compare to see both.")
        for series in other.series:
            store.execute("UPDATE private.bands SET node = NULL WHERE series = ?", series.id)
    if trees and (tree := trees[0].tree):
        store.add(
            "nodes",
            id=np.arange(len(tree)),
            parent=np.where(tree.parent < 0, np.nan, tree.parent),
            last=tree.last,
            procedure=tree.procedure,
            estimated=tree.estimated,
            **tree.costs,
        )
    for ticks in (recording.ticks for recording in recordings if recording.ticks):
        known = ticks.nodes >= 0
        store.add(
            "ticks", track=ticks.track.id, time=ticks.times[known], node=ticks.nodes[known], seconds=ticks.seconds
        )


def _write_dictionaries(store: Store) -> None:
    _add_rows(store, "strings", "text id", store.strings.items())
    _add_rows(store, "counter_kinds", "name unit topic adds counter", ((*k, i) for k, i in store.counter_kinds.items()))
    _add_rows(store, "procedures", "name label module src procedure", ((*p, i) for p, i in store.procedures.items()))
    if store.procedures:
        store.execute(
            """DELETE FROM private.procedures p WHERE NOT EXISTS (FROM (
                SELECT procedure FROM private.nodes UNION ALL SELECT procedure FROM private.bands
                UNION ALL SELECT procedure FROM private.procedure_costs
                UNION ALL SELECT procedure FROM private.period_costs
                UNION ALL SELECT unnest([caller, callee]) FROM private.calls
            ) used WHERE used.procedure = p.procedure)"""
        )


def _write_about(store: Store, runtime: Runtime, recordings: list[Recording], options: Options) -> None:
    sources = [source for recording in recordings for source in recording.sources]
    _add_rows(store, "sources", "path format", sources)
    problems = (
        (problem.path, problem.place, message if problem.count == 1 else f"{message} ({problem.count:,} times)")
        for recording in recordings
        for message, problem in recording.problems.items()
        if not (problem.unfinished and options.following)
    )
    _add_rows(store, "problems", "path place message", problems)
    store.add("notes", text=list(dict.fromkeys(note for recording in recordings for note in recording.notes)))
    facts = {"runtime": runtime.name, "procedure_word": runtime.procedure_word}
    facts |= {f"{measure}_word": word for measure, word in runtime.measures.items()}
    for recording in recordings:
        facts = recording.metadata | facts
    facts.setdefault("program", Path(sources[0][0]).name)
    _add_rows(store, "metadata", "name value", facts.items())
    advice = dict(chain(runtime.advice.items(), *(recording.advice.items() for recording in recordings)))
    _add_rows(store, "advice", "topic text flags", ((topic, *words) for topic, words in advice.items()))
    _add_rows(store, "glossary", "term meaning", runtime.glossary.items())
