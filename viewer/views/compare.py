"""Two runs side by side: their charts on equal scales, and tables of old, new and difference."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.compare import Matched, by_path, by_procedure, by_type
from viewer.data.analysis.database import cached
from viewer.data.analysis.focus import main_grouping
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.losses import all_losses
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Scope, Selection, displaying
from viewer.data.arrays import Array, ratio
from viewer.data.model.runtime import Advice
from viewer.data.model.tree import children_finder, path_to
from viewer.data.run import Run
from viewer.views.code.common import code_title
from viewer.views.colours import colours, free_colours
from viewer.views.content import (
    NO_MATCH,
    SCOPE_LABELS,
    Choice,
    Column,
    Content,
    Lazy,
    LegendEntry,
    Outline,
    Switch,
    Table,
    Target,
)
from viewer.views.cost_columns import row_tip
from viewer.views.heap.census import heap
from viewer.views.overview import metric_title
from viewer.views.pauses.timeline import timeline


def warnings(old: Run, new: Run) -> list[str]:
    """Return why two runs may not be comparable."""
    lines = [
        f"In the {side} run, {why}. Its sums and peaks may be too low, so a change may not be real."
        for side, run in (("old", old), ("new", new))
        for why in all_losses(run)
    ]
    for name, what in (("runtime", "runtimes"), ("time_basis", "times and allocation totals")):
        before, after = (metadata(run).values.get(name) for run in (old, new))
        if before and after and before != after:
            lines.append(f"The {what} differ in kind: {before} against {after}.")
    censuses = [groups.census for groups in map(main_grouping, (old, new)) if groups]
    for attribute in ("breakdown", "filter", "unit") if len(censuses) == 2 else ():
        before, after = (getattr(recorded, attribute) or "none" for recorded in censuses)
        if before != after:
            lines.append(f"The censuses differ in {attribute}: {before} against {after}.")
    if len(censuses) == 1:
        lines.append(
            f"Only the {'old' if main_grouping(old) else 'new'} run has a census, which also lengthens its pauses."
        )
    for key in ("allocated", "pause_time", "peak_residency"):
        one, other = (key_metrics(run).get(key) for run in (old, new))
        if one and other and one.unit != other.unit:
            lines.append(f"{metric_title(old, one)} is in {one.unit} against {other.unit}, and is left out.")
    return lines


def _difference(old: Array, new: Array, unit: str, scope: Scope | None = None) -> list[Column]:
    """Return the columns old, new, change and relative change. A row that a run lacks is NaN there."""
    change = np.nan_to_num(new) - np.nan_to_num(old)
    changed = Column("change", "Change", unit, change, scope, signed=True, verdict=True, rank=lambda: np.abs(change))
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
    return [Column("old", "Old", unit, old, scope), Column("new", "New", unit, new, scope), changed, share]


def figures_table(old: Run, new: Run) -> Table:
    before, after = key_metrics(old), key_metrics(new)
    shared = {key: metric for key, metric in (before | after).items() if before.get(key, metric).unit == metric.unit}
    old_values, new_values = (
        np.array([side[k].value if k in side else np.nan for k in shared]) for side in (before, after)
    )
    *amounts, change, share = columns = _difference(old_values, new_values, "mixed")
    for column in amounts:
        column.units = [metric.unit for metric in shared.values()]
    change.units = ["points" if metric.unit == "share" else metric.unit for metric in shared.values()]
    # A figure that one run did not record has not changed to nothing.
    change.values, share.missing = new_values - old_values, None
    titles = [metric_title(new if key in after else old, metric) for key, metric in shared.items()]
    table = Table([Column("figure", "Figure", "text", titles), *columns], sortable=False)
    table.target = lambda row: Target(row_tip(old, table, row))
    return table


def matched_table(run: Run, matched: Matched, measure: str, search: str = "") -> Table:
    """Return a table that shows one measure, and exports all."""
    noun = {"procedure": metadata(run).term("procedure"), "path": "name"}.get(matched.by, matched.by).capitalize()
    title = noun + {"procedure": " (self)", "path": " (total)"}.get(matched.by, "")
    table = Table([Column("name", title, "text", matched.names, header=noun)], sort="change")
    table.columns[0].shorten = metadata(run).runtime.shorten
    for key in matched.measures:
        for column in _difference(matched.old[key].values, matched.new[key].values, matched.old[key].unit, Scope(key)):
            column.shown = key == measure
            table.columns.append(column)
    table.zero_cost = ~((matched.old[measure].values > 0) | (matched.new[measure].values > 0))
    if search:
        table.included, table.zero_cost = matches(matched.names, search), None
    if (parent := matched.parent) is not None:
        paths = Lazy(len(parent), lambda row: " > ".join(matched.names[step] for step in path_to(parent, row)))
        table.columns.insert(1, Column("path", "Path", "text", paths, shown=False))
        self_change = matched.change(measure) - np.bincount(parent + 1, matched.change(measure), len(parent) + 1)[1:]
        table.outline = Outline(parent, children_finder(parent), [int(np.abs(self_change).argmax())])
        if table.included is not None:  # The way to a match is shown too.
            table.included[
                [step for row in np.flatnonzero(table.included).tolist() for step in path_to(parent, row)]
            ] = True
    table.target = lambda row: Target(row_tip(run, table, row, matched.names[row]))
    return table


@cached
def _share_colours(old: Run, new: Run) -> None:
    """Give names in the new run the colours that they have in the old."""
    taken, own = colours(old), colours(new)
    newcomers = [name for name, colour in own.items() if name not in taken and isinstance(colour, int)]
    for name in newcomers:
        del own[name]
    own |= dict(zip(newcomers, free_colours(taken.values()), strict=False)) | taken


def _put_on_equal_scales(old: Content, new: Content) -> None:
    for side, label, content in (("old", "Old", old), ("new", "New", new)):
        if content.chart and (bands := content.side) is not None and content.view in ("heap", "memory"):
            # With two charts abreast, the legend moves into the header.
            content.legend = [LegendEntry(bands.columns[0].text(row), bands.colour(row)) for row in range(len(bands))]
        content.view, content.title = f"{side}-{content.view}", f"{label}: {content.title.lower().replace('gc', 'GC')}"
        content.switches, content.toggle, content.side = [], None, None
        content.legend = [entry._replace(change=None) for entry in content.legend if entry.on]
        if content.chart:
            content.chart.track, content.chart.markers, content.hint = None, [], None
    for one, other in ((old.chart.x, new.chart.x), (old.chart.y, new.chart.y)) if old.chart and new.chart else ():
        if one.unit == other.unit:
            one.low = other.low = min(one.low, other.low)
            one.high = other.high = max(one.high, other.high)


def _matched_content(run: Run, view: str, title: str, matched: Matched, selection: Selection) -> Content:
    if not matched.measures:
        return Content(view, title, hint=Advice(f"To compare {title.lower()}, both runs must record them."))
    measure = selection.display.measure if selection.display.measure in matched.measures else matched.measures[0]
    table, palette = matched_table(run, matched, measure, selection.search), colours(run)
    table.colour = lambda row: palette.get(matched.names[row])
    choices = [Choice(SCOPE_LABELS[key], key == measure, displaying(measure=key)) for key in matched.measures]
    switches = [Switch("Measure", choices, inline_limit=0)] * (len(choices) > 1)
    return Content(view, title, table=table, switches=switches, hint=None if len(table.rows()) else NO_MATCH)


def comparison(old: Run, new: Run, selection: Selection) -> dict[str, Content]:
    """Return every pane of the comparison window, by name."""
    _share_colours(old, new)
    panes = {}
    for name, view in (("heap", heap), ("pauses", timeline)):
        panes[f"old_{name}"], panes[f"new_{name}"] = (
            view(run, Selection(search=selection.search)) for run in (old, new)
        )
        _put_on_equal_scales(panes[f"old_{name}"], panes[f"new_{name}"])
    doubts = " ".join(warnings(old, new))
    panes["figures"] = Content(
        "figures", "Key figures", table=figures_table(old, new), hint=Advice(doubts) if doubts else None
    )
    paths, types = by_path(old, new) if selection.display.code == "tree" else None, by_type(old, new)
    code = _matched_content(
        old, "tree" if paths else "flat", code_title(old), paths or by_procedure(old, new), selection
    )
    choices = [Choice(name.capitalize(), name == code.view, displaying(code=name)) for name in ("flat", "tree")]
    code.switches += [Switch("View", choices)] * bool(code.table)
    panes["code"] = code
    panes["types"] = _matched_content(old, "types", units.plural_of(types.by.capitalize()), types, selection)
    if all_losses(old) or all_losses(new):  # A change may be only what is missing, so none is coloured as good or bad.
        for column in (column for pane in panes.values() if pane.table is not None for column in pane.table.columns):
            column.verdict = False
    return panes
