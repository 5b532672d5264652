"""The panes of a comparison."""

from viewer.data import units
from viewer.data.compare.matching import Matched, by_path, by_procedure, by_type
from viewer.data.compare.tables import figures_table, matched_table
from viewer.data.compare.warnings import warnings
from viewer.data.content import NO_MATCH, Choice, Content, Key, Switch
from viewer.data.index.cache import cached
from viewer.data.index.colours import colours
from viewer.data.model.formats import Advice
from viewer.data.queries.heap import heap
from viewer.data.queries.pauses import timeline
from viewer.data.queries.shared.code import code_title
from viewer.data.run import Run
from viewer.data.selection import Selection, displaying


@cached
def _share_colours(old: Run, new: Run) -> None:
    """Names keep the colours they have in the old run."""
    taken, own = colours(old), colours(new)
    own |= {
        name: len(taken) + rank for rank, name in enumerate(own) if name not in taken and isinstance(own[name], int)
    }
    own |= taken


def _on_equal_scales(old: Content, new: Content) -> None:
    for label, content in (("Old", old), ("New", new)):
        if content.chart and (legend := content.side) is not None and content.view in ("heap", "memory"):
            # With two charts abreast, the legend moves into the header.
            content.keys = [Key(legend.columns[0].values[row], legend.colour(row)) for row in range(len(legend))]
        content.view = f"{label.lower()}-{content.view}"
        content.title = f"{label}: {content.title.lower().replace('gc', 'GC')}"
        content.switches, content.toggle, content.side = [], None, None
        content.keys = [key._replace(change=None) for key in content.keys if key.on]
        if content.chart:
            content.chart.track, content.chart.markers, content.hint = None, [], None
    if old.chart and new.chart:
        for one, other in ((old.chart.x, new.chart.x), (old.chart.y, new.chart.y)):
            if one.unit == other.unit:
                one.low = other.low = min(one.low, other.low)
                one.high = other.high = max(one.high, other.high)


def _matched_content(run: Run, view: str, title: str, matched: Matched | None, selection: Selection) -> Content:
    if not (matched and matched.measures):
        return Content(view, title, hint=Advice(f"To compare {title.lower()}, both runs must record them."))
    measure = selection.display.measure if selection.display.measure in matched.measures else matched.measures[0]
    table, palette = matched_table(run, matched, measure, selection.search), colours(run)
    table.colour = lambda row: palette.get(matched.names[row])
    choices = [Choice(name, name == measure, displaying(measure=name)) for name in matched.measures]
    switches = [Switch("Measure", choices, seats=0)] if len(choices) > 1 else []
    hint = None if len(table.rows()) else NO_MATCH
    return Content(view, title, table=table, switches=switches, hint=hint)


def comparison(old: Run, new: Run, selection: Selection) -> dict[str, Content]:
    _share_colours(old, new)
    found = {}
    for name, query in (("heap", heap), ("pauses", timeline)):
        found[f"old {name}"], found[f"new {name}"] = pair = [
            query(run, Selection(search=selection.search)) for run in (old, new)
        ]
        _on_equal_scales(*pair)
    doubts = warnings(old, new)
    found["figures"] = Content(
        "figures", "Key figures", table=figures_table(old, new), hint=Advice(" ".join(doubts)) if doubts else None
    )
    paths = by_path(old, new) if selection.display.code == "tree" else None
    found["code"] = _matched_content(
        old, "tree" if paths else "flat", code_title(old), paths or by_procedure(old, new), selection
    )
    if found["code"].table:
        views = [
            Choice(view.capitalize(), view == found["code"].view, displaying(code=view)) for view in ("flat", "tree")
        ]
        found["code"].switches.append(Switch("View", views))
    types = by_type(old, new)
    found["types"] = _matched_content(old, "types", units.plural_of(types.title), types, selection)
    return found
