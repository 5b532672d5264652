"""Everything that the window shows of a difference."""

from dataclasses import dataclass, replace

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Change, Selection, displaying
from viewer.data.analysis.stacks.folding import knows_callers_of_libraries
from viewer.data.comparing.matching import (
    Matched,
    by_cause,
    by_own_procedure,
    by_owner,
    by_procedure,
    by_shown_path,
    by_type,
)
from viewer.data.run import Run
from viewer.views.code.common import code_title
from viewer.views.colours import colours
from viewer.views.content import NO_MATCH, Choice, Content, Switch, Tile
from viewer.views.content.tables import SCOPE_LABELS
from viewer.views.difference.charts import charts, is_side_by_side
from viewer.views.difference.fates import FateLine, fate_lines
from viewer.views.difference.flame import differential_flame
from viewer.views.difference.tables import figures_table, matched_table
from viewer.views.difference.verdict import tiles, verdict, warnings

_FRAMES = {False: "Own code", True: "All frames"}
_CODE_VIEWS = {"flat": "Flat", "tree": "Tree", "flame": "Flame"}


@dataclass
class Difference:
    """The words, tiles and panes that compare two runs under one selection."""

    verdict: str
    fates: list[FateLine]
    tiles: list[Tile]
    warnings: list[str]
    panes: dict[str, Content]  # the six charts, `code` and `data`; an empty one takes no room
    is_side_by_side: bool  # The window has each run's own charts in place of those of both.


def difference(old: Run, new: Run, selection: Selection) -> Difference:
    all_frames = selection.display.all_frames or _selects_library(old, new, selection)
    panes = charts(old, new, selection.showing(all_frames=all_frames))
    others = {
        "owners": _matched_content(old, new, "owners", by_owner(old, new), selection),
        "types": _matched_content(old, new, "types", by_type(old, new), selection),
        "reasons": _matched_content(old, new, "reasons", by_cause(old, new), selection),
        "figures": Content("figures", "Key figures", table=figures_table(old, new)),
    }
    others = {view: content for view, content in others.items() if not content.empty}
    panes["code"] = code_content(old, new, selection)
    if panes["code"].empty and len(others) > 1:
        panes["code"] = others.pop(next(iter(others)))
    panes["data"] = shown = others.get(selection.display.data or "") or next(iter(others.values()))
    choices = [Choice(content.title, content is shown, displaying(data=view)) for view, content in others.items()]
    shown.switches += [Switch("Table", choices)] * (len(choices) > 1)
    return Difference(
        verdict=verdict(old, new),
        fates=fate_lines(old, new),
        tiles=tiles(old, new),
        warnings=warnings(old, new),
        panes=panes,
        is_side_by_side=is_side_by_side(panes, selection),
    )


def code_content(old: Run, new: Run, selection: Selection) -> Content:
    """Return the procedures as a list, a tree or a flame graph, whichever is asked for and recorded."""
    has_paths = all("nodes" in metadata(run).filled for run in (old, new))
    wanted = selection.display.code or "flat"
    all_frames = selection.display.all_frames or (wanted == "flat" and _selects_library(old, new, selection))
    paths = by_shown_path(old, new, all_frames=all_frames) if has_paths and wanted != "flat" else None
    listed = by_procedure if all_frames else by_own_procedure
    view, matched = (wanted, paths) if paths and paths.measures else ("flat", listed(old, new))
    content = _matched_content(old, new, view, matched, selection)
    if has_paths and not content.empty and any(map(knows_callers_of_libraries, (old, new))):
        frames = [Choice(label, on == all_frames, _showing_frames(every=on)) for on, label in _FRAMES.items()]
        content.switches.append(Switch("Frames", frames, inline_limit=0))
    choices = [Choice(label, key == view, displaying(code=key)) for key, label in _CODE_VIEWS.items()]
    content.switches += [Switch("View", choices)] * (has_paths and not content.empty)
    return content


def _showing_frames(*, every: bool) -> Change:
    """Return the change between own code and all frames. It drops the selected row, which may be a library's."""
    return lambda selection: replace(selection, subjects=()).showing(all_frames=every)


def _selects_library(old: Run, new: Run, selection: Selection) -> bool:
    """Return whether the selected row has figures only among all frames, as that of an older bookmark may."""
    subject, own = selection.code, by_own_procedure(old, new)
    if not subject or subject.dimension != "procedure" or subject.id is None:
        return False
    return not any(amounts.values[subject.id] > 0 for side in (own.old, own.new) for amounts in side.values())


def _matched_content(old: Run, new: Run, view: str, matched: Matched, selection: Selection) -> Content:
    rows = units.plural_of(matched.by.capitalize())
    titles = {"owners": rows, "types": rows, "reasons": f"Pauses by {matched.by}"}
    title = titles.get(view) or code_title(old)
    if not matched.measures:
        return Content(view, title)
    measure = selection.display.measure if selection.display.measure in matched.measures else matched.measures[0]
    table, palette = matched_table(old, new, matched, measure, selection), colours(old)
    content = Content(view, title, matched.note, table, hint=None if len(table.rows()) else NO_MATCH)
    if view == "flame":
        content = differential_flame(title, matched, measure, table, selection)
    elif view != "reasons":
        table.colour = lambda row: palette.get(matched.names[row], colours(new).get(matched.names[row]))
    choices = [Choice(SCOPE_LABELS[key], key == measure, displaying(measure=key)) for key in matched.measures]
    content.switches += [Switch("Measure", choices, inline_limit=0)] * (len(choices) > 1)
    return content
