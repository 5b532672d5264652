"""The list of every pause, with its cause, its sizes and a column for each phase."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, strings
from viewer.data.analysis.metadata import current_track, metadata, tracks
from viewer.data.analysis.names import matches
from viewer.data.analysis.pauses.steps import selecting_pause
from viewer.data.analysis.pauses.stops import (
    PAUSE_DIMENSIONS,
    PauseFilter,
    counted_pauses,
    pauses,
    phases,
    shown_pauses,
)
from viewer.data.analysis.selection import Change, Moment, Selection, Subject, setting
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.arrays import Array, pick, with_last
from viewer.data.findings.advice import advise
from viewer.data.run import Run
from viewer.views.chips import moment_text
from viewer.views.content import Content
from viewer.views.content.common import Colour, Lazy, Target, coded
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import row_tip
from viewer.views.details import selected_pause, size_titles
from viewer.views.pauses.bars import colouring, top_phases
from viewer.views.pauses.picking import pause_word, phase_name
from viewer.views.time_axis import shows_time_of_day

_CAUSES = ("reason", "scope", "collector")
_FLAGS = {"census": " with census", "nested": ", nested", "aborted": ", aborted"}


@dataclass
class _PhaseTimes:
    """One phase's time in each pause. Most pauses lack most phases, so only those that have it are stored."""

    size: int
    rows: Array  # rising
    times: Array

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, row: int, /) -> float:
        first, stop = np.searchsorted(self.rows, [row, row + 1])
        return float(self.times[first:stop].sum()) if stop > first else np.nan

    def __array__(self, *_: Any, **__: Any) -> Array:
        dense = np.full(self.size, np.nan)
        dense[self.rows] = np.bincount(self.rows, self.times)[self.rows]
        return dense


def _text_column(key: str, title: str, codes: Array, texts: list[str]) -> Column:
    """Return a column of few different texts. `codes` are indices into them, and -1 is unknown."""

    def rank() -> Array:
        return pick(np.argsort(np.argsort([text.lower() for text in texts])), codes, missing=np.nan)

    return Column(key, title, "text", coded(texts, codes), rank=rank)


def _kind_column(run: Run, track: int) -> Column:
    """Return each pause's kind with its flags, such as `major with census`."""
    stops = pauses(run, track)
    combined = (stops["kind"] + 1).astype(np.int64) << len(_FLAGS)
    for bit, flag in enumerate(_FLAGS):
        combined = combined | stops[flag].astype(np.int64) << bit
    present, kinds = np.flatnonzero(np.bincount(combined)), ["pause", *strings(run)]
    shown_as = {}
    for code in present.tolist():
        kind = kinds[code >> len(_FLAGS)]
        flags = "".join(words for bit, words in enumerate(_FLAGS.values()) if code >> bit & 1)
        shown_as[kind + flags] = pause_word(run, kind) + flags
    column = _text_column("kind", "Kind", np.searchsorted(present, combined), list(shown_as))
    column.shorten = shown_as.__getitem__
    return column


def phase_columns(run: Run, track: int) -> list[Column]:
    """Return the phases, the longest first. Those that are a part of another are only exported."""
    parts, count, unit = phases(run, track), len(pauses(run, track)), tracks(run)[track].pause_unit
    order, outermost = np.lexsort((parts.pause, parts.phase)), top_phases(run, track)
    phase, columns = parts.phase[order], []
    for id_ in dict.fromkeys([*outermost, *np.unique(phase).tolist()]):
        own, name = order[slice(*np.searchsorted(phase, [id_, id_ + 1]))], strings(run)[id_]
        times = _PhaseTimes(count, parts.pause[own], parts.duration[own])
        about = metadata(run).explain(name)
        columns.append(Column(f"phase/{name}", name, unit, times, shown=id_ in outermost, help=about, header=name))
    return columns


@cached
def _columns(run: Run, track_id: int) -> list[Column]:
    """Return the columns of all of a track's pauses. They outlast the selection, which only picks rows."""
    track, stops = tracks(run)[track_id], pauses(run, track_id)
    start = units.sentence_case(track.counts) if track.clock == "count" else "Start"
    columns = [_kind_column(run, track_id), Column("start", start, track.time_unit, stops.start.astype(float))]
    if stops.records("duration"):
        columns.append(Column("length", "Length", track.pause_unit, stops["duration"], bar="time"))
    for name in filter(stops.records, _CAUSES):
        columns.append(_text_column(name, units.sentence_case(metadata(run).term(name)), stops[name], strings(run)))
        columns[-1].shorten = metadata(run).vocabulary.shorten
    for name in filter(stops.records, size_titles(run)):
        columns.append(Column(name, size_titles(run)[name], track.size_unit, stops[name].astype(float)))
    if stops.records("wait"):
        about = "For the other threads to stop, before the pause."
        columns.append(Column("wait", "Wait", track.pause_unit, stops["wait"], help=about))
    columns += phase_columns(run, track_id)
    for column in columns:
        column.keeps_order = True
        column.missing = (lambda _: "") if not column.is_text and column.key != "length" else None
        if column.shown and not column.is_text:
            column.text(0)  # This finds its largest value now, and not on the window's thread.
    return columns


@cached
def _time_of_day_column(run: Run, track_id: int) -> Column:
    track, starts = tracks(run)[track_id], pauses(run, track_id).start
    texts = Lazy(len(starts), lambda row: track.time_of_day(starts[row], 3))
    return Column("time_of_day", "Start", "text", texts, rank=lambda: starts, header="time_of_day", keeps_order=True)


def pause_list(run: Run, selection: Selection) -> Content:
    run = unfolded(run)  # Pauses have no stacks, so their sorted columns outlast a change of folding too.
    track = current_track(run, selection)
    if not (track and track.pauses):
        return Content("pause-list", "Pauses", hint=advise(run, "no_pauses", fallback="No pauses were recorded."))
    stops, wanted = pauses(run, track.id), PauseFilter.of(selection, track.id)
    columns = _columns(run, track.id)
    if shows_time_of_day(track, selection):
        columns = [columns[0], _time_of_day_column(run, track.id), replace(columns[1], shown=False), *columns[2:]]
    table = Table(columns, shown_pauses(run, wanted), selected=selected_pause(run, track, selection))
    table.sort = "length" if stops.records("duration") else None
    if of_phase := next((column for column in columns if column.key == f"phase/{selection.phase}"), None):
        first = replace(of_phase, title=phase_name(of_phase.title), shown=True, bar="time")
        rest = [column for column in columns[1:] if column is not of_phase]
        table.columns, table.sort = [columns[0], first, *rest], first.key
    if selection.search:
        hits = with_last(matches(strings(run), selection.search), False)
        table.included = table.included & np.any([hits[stops[name]] for name in PAUSE_DIMENSIONS], axis=0)
    table.rows()  # Sorting is slow, so it is done here and not by the window.
    numbers, kinds, census, texts = stops["number"], stops["kind"], stops["census"], strings(run)

    def colour(row: int) -> Colour:
        return "census" if census[row] else texts[kinds[row]] if kinds[row] >= 0 else "major"

    causes = {name: stops[name] for name in PAUSE_DIMENSIONS}  # Fetched now, since a menu is made by the window.

    def causes_menu(row: int) -> list[tuple[str, Change]]:
        own = [Subject(name, texts[ids[row]]) for name, ids in causes.items() if ids[row] >= 0]
        return [(f"Show Only “{pause_word(run, cause.name)}”", setting(pause_filter=cause)) for cause in own]

    def target(row: int) -> Target:
        select = partial(selecting_pause, pause=Moment(track.id, float(stops.start[row]), int(numbers[row])))
        tip = row_tip(run, table, row, f"Pause at {moment_text(track, stops.start[row])}")

        def show_details(selection: Selection) -> Selection:
            return select(selection).showing(data="details")

        return Target(tip, select, show_details, [("Show Details", show_details), *causes_menu(row)])

    table.target, table.has_short_names = target, True
    if colouring(run, track.id, selection) == "kind":
        table.colour = colour
    listed = shown_pauses(run, wanted) if table.included is None else table.included
    counted = int((counted_pauses(run, wanted) & listed).sum())
    subtitle = f"{counted:,}" + " in range" * bool(wanted.range)
    if others := int(listed.sum()) - counted:
        subtitle += f", and {others:,} nested or sync stops that the statistics leave out"
    return Content("pause-list", "Pauses", subtitle, table)
