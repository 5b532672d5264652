"""The selection in words: one chip for each part, with the change that takes it away."""

import re
from dataclasses import replace
from typing import NamedTuple

from viewer.data import units
from viewer.data.content import Colour
from viewer.data.index.colours import colours
from viewer.data.index.tracks import Track, tracks
from viewer.data.run import Run
from viewer.data.selection import Change, Range, Selection, Subject, displaying, setting


class Chip(NamedTuple):
    kind: str
    text: str
    remove: Change
    colour: Colour | None = None
    click: Change | None = None


def range_text(track: Track, chosen: Range) -> str:
    if track.clock == "count":
        return f"{units.plural_of(track.counts)} {max(chosen.start, 0):.0f} – {chosen.stop:.0f}"
    bounds = (chosen.start, chosen.stop)
    # As many decimals as it takes to tell the two apart, and no more than they have.
    places = next((n for n in range(1, 9) if (chosen.stop - chosen.start) * 10**n >= 30), 6)
    places = next(
        n for n in range(1, places + 1) if n == places or all(round(b, n) == round(b, places) for b in bounds)
    )
    return f"{chosen.start:.{places}f} – {chosen.stop:.{places}f} {'s' if track.time_unit == 'seconds' else 'Mc'}"


def parse_range(track: Track, text: str) -> Range:
    """`1 - 4.6`, `200ms to 1.5s`. A unit on the second bound holds for both."""
    parts = re.split(r"\s*(?:–|-|\.\.|\bto\b)\s*|\s+(?=[\d.])", re.sub(r"^\D*?(?=[\d.])|Mc$", "", text.strip()))
    if len(parts) != 2:
        raise ValueError("Type two times, such as 1.0 - 4.6 s.")
    unit = "" if re.search(r"[^\d.\s]", parts[0]) else re.sub(r"[\d.\s]", "", parts[1])
    start, stop = sorted((units.parse_time(parts[0] + unit), units.parse_time(parts[1])))
    return checked_range(track, start, stop)


def checked_range(track: Track, start: float, stop: float) -> Range:
    if start > stop or start > track.stop:
        raise ValueError(
            f"The range is empty: the run goes from {track.when(track.start)} to {track.when(track.stop)}."
        )
    return Range(track.id, start, stop)


def chips(run: Run, selection: Selection) -> list[Chip]:
    found = []
    for depth, subject in enumerate(selection.drill):
        back, here = (setting(drill=selection.drill[:end]) for end in (depth, depth + 1))
        found.append(Chip("drill", f"› {subject.name}", back, click=here))
    if (chosen := selection.range) and chosen.track in tracks(run):
        text = range_text(tracks(run)[chosen.track], chosen)
        found.append(Chip("range", f"{chosen.name}: {text}" if chosen.name else text, setting(range=None)))
    if (moment := selection.moment) and moment.track in tracks(run):
        when = tracks(run)[moment.track].when(moment.time)
        found.append(Chip("moment", f"{'at' if moment.pause is None else 'pause at'} {when}", setting(moment=None)))
    found += [Chip("subject", s.name, _dropping(s), colours(run).get(s.name)) for s in selection.subjects]
    if selection.pause_filter:
        found.append(Chip("filter", f"only {selection.pause_filter.name}", setting(pause_filter=None)))
    if not selection.census_pauses:
        found.append(Chip("filter", "without census pauses", setting(census_pauses=True)))
    if selection.hidden:
        found.append(
            Chip("filter", f"{units.plural(len(selection.hidden), 'band')} hidden", setting(hidden=frozenset()))
        )
    if selection.shaped_like:
        found.append(Chip("filter", f"shaped like {selection.shaped_like.name}", setting(shaped_like=None)))
    if selection.display.zoom:
        found.append(Chip("zoom", "zoomed", displaying(zoom=None)))
    return found


def _dropping(subject: Subject) -> Change:
    return lambda selection: replace(selection, subjects=tuple(s for s in selection.subjects if s != subject))
