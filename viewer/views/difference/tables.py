"""The tables of a difference: old, new and change, of the key figures or of rows that both runs have."""

from functools import partial

import numpy as np

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.metric import Quality
from viewer.data.analysis.names import matches
from viewer.data.analysis.pauses.stops import PAUSE_DIMENSIONS
from viewer.data.analysis.selection import Scope, Selection, Subject, setting
from viewer.data.arrays import Array, ratio
from viewer.data.comparing.changes import compared_metrics, doubt, figure_changes, is_new
from viewer.data.comparing.matching import Matched
from viewer.data.model.tree import children_finder, path_to
from viewer.data.run import Run
from viewer.views.content.common import Lazy, Target
from viewer.views.content.tables import QUALITY_MARKS, Column, Outline, Table
from viewer.views.cost_columns import row_tip
from viewer.views.overview import metric_title, repeated_figures
from viewer.views.pauses.picking import pause_word

_TIE_BREAK = 1e-12  # Of equal changes, that of the larger row comes first.
_LEAST_IN_COLOUR = {"size": 0.01, "time": 0.2}  # Two runs of the same code differ by as much.
_NOTHING_SELECTED = Selection()


def _difference(old: Array, new: Array, unit: str, scope: Scope | None = None) -> list[Column]:
    """Return the columns old, new, change and relative change. A row that a run lacks is NaN there."""
    change = np.nan_to_num(new) - np.nan_to_num(old)
    changed = Column("change", "Change", unit, change, scope, signed=True, verdict=True)
    changed.rank = lambda: np.abs(change) + np.nan_to_num(new) * _TIE_BREAK
    share = Column(
        "relative",
        "Relative",
        "share",
        ratio(change, np.where(np.isnan(new), 0, old)),
        scope,
        signed=True,
        verdict=True,
    )
    share.missing = lambda row: "gone" if np.isnan(new[row]) and old[row] > 0 else "new" if new[row] > 0 else ""
    share.in_words = lambda row: "new" if is_new(old[row], new[row]) else None
    return [Column("old", "Old", unit, old, scope), Column("new", "New", unit, new, scope), changed, share]


def _matched_columns(matched: Matched, measure: str) -> list[Column]:
    """Return a measure's four columns. A sampled amount has its mark, and a change that may be noise has no colour."""
    old, new = matched.old[measure], matched.new[measure]
    before, after, change, share = columns = _difference(old.values, new.values, old.unit, Scope(measure))
    is_sampled = (old.step, new.step, old.step or new.step, old.step or new.step)
    for column, step in zip(columns, is_sampled, strict=True):
        column.marks = [QUALITY_MARKS[Quality.ESTIMATED]] * len(matched.names) if step else ()
    is_small = np.abs(share.numbers) < _LEAST_IN_COLOUR["time" if measure in ("time", "pause_time") else "size"]
    change.doubted = share.doubted = matched.is_chance(measure) | is_small
    if old.cutoff or new.cutoff:  # A row that a run does not list is neither new nor gone.
        for column, bounds in ((before, old.bounds), (after, new.bounds), (change, new.bounds - old.bounds)):
            column.set_bounds(bounds)
        is_known, missing = old.bounds.is_known & new.bounds.is_known, share.missing
        share.values = np.where(is_known, share.numbers, np.nan)
        share.missing = lambda row: missing(row) if missing and is_known[row] else ""
    return columns


def figures_table(old: Run, new: Run) -> Table:
    before, after = compared_metrics(old, new)
    shared = {key: metric for key, metric in (before | after).items() if before.get(key, metric).unit == metric.unit}
    for key in repeated_figures(old) & repeated_figures(new):
        shared.pop(key, None)
    old_values, new_values = (
        np.array([side[k].value if k in side else np.nan for k in shared]) for side in (before, after)
    )
    *amounts, change, share = columns = _difference(old_values, new_values, "mixed")
    for column, side in zip(amounts, (before, after), strict=True):
        column.units = [metric.unit for metric in shared.values()]
        column.marks = [QUALITY_MARKS[side.get(key, metric).quality] for key, metric in shared.items()]
    changes = figure_changes(old, new)
    change.doubted = share.doubted = np.array([not (key in changes and changes[key].is_clear) for key in shared])
    share.in_words = lambda row: units.change(share.values[row]) if is_new(old_values[row], new_values[row]) else None
    change.units = ["points" if metric.unit == "share" else metric.unit for metric in shared.values()]
    # A figure that one run did not record has not changed to nothing.
    change.values, share.missing = new_values - old_values, None
    titles = [metric_title(new if key in after else old, metric) for key, metric in shared.items()]
    table = Table([Column("figure", "Figure", "text", titles), *columns], sortable=False)
    table.target = lambda row: Target(row_tip(old, table, row))
    return table


def matched_table(
    old: Run, new: Run, matched: Matched, measure: str, selection: Selection = _NOTHING_SELECTED
) -> Table:
    """Return a table that shows one measure, and exports all."""
    noun = {"procedure": metadata(old).term("procedure"), "path": "name"}.get(matched.by, matched.by).capitalize()
    title = noun + {"procedure": " (self)", "path": " (total)"}.get(matched.by, "")
    table = Table([Column("name", title, "text", matched.names, header=noun)], sort="change")
    table.columns[0].shorten = metadata(old).vocabulary.shorten
    if matched.dimension in PAUSE_DIMENSIONS:
        table.columns[0].shorten = partial(pause_word, old)
    for key in matched.measures:
        for column in _matched_columns(matched, key):
            column.shown, column.brief = key == measure, column.unit == "seconds"
            column.verdict &= not doubt(old, new, key)
            table.columns.append(column)
    table.zero_cost = ~((matched.old[measure].values > 0) | (matched.new[measure].values > 0))
    if selection.search:
        table.included, table.zero_cost = matches(matched.names, selection.search), None
    if (parent := matched.parent) is not None:
        paths = Lazy(len(parent), lambda row: " > ".join(matched.names[step] for step in path_to(parent, row)))
        table.columns.insert(1, Column("path", "Path", "text", paths, shown=False))
        self_change = matched.change(measure) - np.bincount(parent + 1, matched.change(measure), len(parent) + 1)[1:]
        table.outline = Outline(
            parent, children_finder(parent), [int(np.abs(self_change).argmax())] if len(parent) else []
        )
        if table.included is not None:  # The way to a match is shown too.
            table.included[
                [step for row in np.flatnonzero(table.included).tolist() for step in path_to(parent, row)]
            ] = True
    _link_to_charts(old, table, matched, selection)
    return table


def _link_to_charts(run: Run, table: Table, matched: Matched, selection: Selection) -> None:
    """Make a click on a row highlight it in the charts of both runs, and mark the selected row."""
    is_of_pauses = matched.dimension in PAUSE_DIMENSIONS

    def target(row: int) -> Target:
        if is_of_pauses:
            assert matched.parent is not None
            cause = Subject(matched.dimension, matched.names[path_to(matched.parent, row)[0]], row)
            click = setting(pause_filter=cause, subjects=())
        else:
            subject = Subject(matched.dimension, matched.names[row], row if matched.row_of_id else None)
            click = setting(pause_filter=None, subjects=(subject,))
        return Target(row_tip(run, table, row, matched.names[row]), click)

    table.target = target
    highlighted = selection.pause_filter if is_of_pauses else next(iter(selection.subjects), None)
    if highlighted and highlighted.dimension == matched.dimension and highlighted.name in matched.names:
        table.selected = matched.names.index(highlighted.name) if highlighted.id is None else highlighted.id
