"""The selection in words: one chip for each part, with the change that takes it away."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from viewer.data import time_of_day, units
from viewer.data.analysis.metadata import metadata, thread_names, tracks
from viewer.data.analysis.selection import Change, Folding, Range, Selection, Subject, displaying, folding, setting
from viewer.data.analysis.stacks.folding import folded
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.colours import colours
from viewer.views.content.common import Colour
from viewer.views.pauses.picking import pause_word, phase_name
from viewer.views.time_axis import shows_time_of_day

_LONG_RANGE = 60  # seconds


class Chip(NamedTuple):
    """One part of the selection, such as the range or a subject, as the top bar shows it."""

    kind: str
    text: str
    remove: Change
    colour: Colour | None = None
    click: Change | None = None


def range_text(track: Track, span: Range, *, as_time_of_day: bool = False) -> str:
    if as_time_of_day:
        return _clock_range_text(track, span)
    if track.clock == "count":
        return f"{units.plural_of(track.counts)} {max(span.start, 0):.0f} – {span.stop:.0f}"
    places = _decimal_places(span)
    return f"{span.start:.{places}f} – {span.stop:.{places}f} {'s' if track.time_unit == 'seconds' else 'Mc'}"


def _decimal_places(span: Range) -> int:
    """Return as many decimals as it takes to tell a range's ends apart, and no more than they have."""
    length = span.stop - span.start
    enough = next((places for places in range(1, 9) if length * 10**places >= 30), 6)
    for fewer in range(1, enough):
        if all(round(end, fewer) == round(end, enough) for end in (span.start, span.stop)):
            return fewer
    return enough


def _clock_range_text(track: Track, span: Range) -> str:
    """Return two times of day, with milliseconds unless both are whole seconds or the range is long."""
    start, stop = (track.time_of_day(bound, 3) for bound in (span.start, span.stop))
    if span.stop - span.start >= _LONG_RANGE or (start.endswith(".000") and stop.endswith(".000")):
        start, stop = start[:-4], stop[:-4]
    return f"{start} – {stop}"


def moment_text(track: Track, time: float) -> str:
    """Return a moment so that it cannot be taken for a length."""
    return track.when(time) if track.clock == "count" else f"t = {track.when(time, 3)}"


def parse_range(track: Track, text: str) -> Range:
    """Return the range of `1 - 4.6`, `200ms to 1.5s` or `14:05 - 14:10`. A unit on the second bound holds for both."""
    if len(clocks := time_of_day.typed_times(text)) == 2:
        return typed_bounds(track, *clocks)
    parts = re.split(r"\s*(?:–|-|\.\.|\bto\b)\s*|\s+(?=[\d.])", re.sub(r"^\D*?(?=[\d.])|Mc$", "", text.strip()))
    if len(parts) != 2:
        raise ValueError("Type two times, such as 1.0 - 4.6 s.")
    unit = "" if re.search(r"[^\d.\s]", parts[0]) else re.sub(r"[\d.\s]", "", parts[1])
    start, stop = sorted((units.parse_time(parts[0] + unit), units.parse_time(parts[1])))
    return checked_range(track, start, stop)


def typed_bounds(track: Track, first: str | None, last: str | None) -> Range:
    """Return the range between two times on the track's clock or of the day. None is the start, or the end."""
    start = track.start if first is None else _parse_bound(track, first, track.start)
    return checked_range(track, start, track.stop if last is None else _parse_bound(track, last, start))


def _parse_bound(track: Track, text: str, earliest: float) -> float:
    if not time_of_day.is_time_of_day(text):
        return units.parse_time(text)
    if track.zero_date is None:
        raise ValueError(f"These files have no dates, so {text} cannot be placed. Give the time since the start.")
    return time_of_day.parse(text, track.zero_date, earliest, max(track.stop, earliest))


def checked_range(track: Track, start: float, stop: float) -> Range:
    if start > stop or start > track.stop or stop < 0:
        raise ValueError(
            f"The range is empty: the run goes from {track.when(track.start)} to {track.when(track.stop)}."
        )
    return Range(track.id, start, stop)


def chips(run: Run, selection: Selection) -> list[Chip]:
    shown, shorten = [], metadata(run).vocabulary.shorten
    for depth, subject in enumerate(selection.drill):
        back, here = (setting(drill=selection.drill[:end]) for end in (depth, depth + 1))
        shown.append(Chip("drill", f"› {shorten(subject.name)}", back, click=here))
    if (span := selection.range) and span.track in tracks(run):
        track = tracks(run)[span.track]
        text = range_text(track, span, as_time_of_day=shows_time_of_day(track, selection))
        shown.append(Chip("range", f"{span.name}: {text}" if span.name else text, setting(range=None)))
    if (moment := selection.moment) and moment.track in tracks(run):
        when = moment_text(tracks(run)[moment.track], moment.time)
        shown.append(Chip("moment", f"{'At' if moment.pause is None else 'Pause at'} {when}", setting(moment=None)))
    palette = colours(folded(run, selection.folding), selection.measure)
    shown += [Chip("subject", shorten(s.name), _dropping(s), palette.get(s.name)) for s in selection.subjects]
    shown += _folding_chips(selection.folding, shorten)
    if selection.thread is not None:
        shown.append(Chip("thread", thread_names(run).get(selection.thread, "a thread"), setting(thread=None)))
    if selection.pause_filter:
        shown.append(Chip("filter", f"only {pause_word(run, selection.pause_filter.name)}", setting(pause_filter=None)))
    if selection.phase:
        shown.append(Chip("filter", f"phase {phase_name(selection.phase)}", setting(phase=None)))
    if not selection.census_pauses:
        shown.append(Chip("filter", "without census pauses", setting(census_pauses=True)))
    if selection.hidden:
        shown.append(
            Chip("filter", f"{units.plural(len(selection.hidden), 'band')} hidden", setting(hidden=frozenset()))
        )
    if selection.shaped_like:
        shown.append(Chip("filter", f"shaped like {shorten(selection.shaped_like.name)}", setting(shaped_like=None)))
    if selection.display.zoom:
        shown.append(Chip("zoom", "zoomed", displaying(zoom=None)))
    return shown


def _folding_chips(folds: Folding, shorten: Callable[[str], str]) -> list[Chip]:
    shown = []
    for field, state in (("procedures", "charged to callers"), ("modules", "charged to callers"), ("opened", "opened")):
        names = getattr(folds, field)
        for name in names:
            remove = folding(**{field: tuple(other for other in names if other != name)})
            shown.append(Chip("fold", f"{shorten(name)} {state}", remove))
    shown += [Chip("frames", "own code", folding(library=False))] * folds.library
    return shown + [Chip("fold", "recursion folded", folding(recursion=False))] * folds.recursion


def _dropping(subject: Subject) -> Change:
    return lambda selection: replace(selection, subjects=tuple(s for s in selection.subjects if s != subject))
