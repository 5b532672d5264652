"""A run as one page to attach to a bug. Its template is resources/pages/report.html."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.sources import is_in_saved_file
from viewer.data.findings.measures import with_measure
from viewer.data.run import Run
from viewer.data.saved.origin import origin
from viewer.export.comparison import difference_panels, difference_sections
from viewer.export.pages import render
from viewer.export.panels import MarkedView, Panel, marked_view, panel, section_panel
from viewer.export.summary import figures_section
from viewer.views.bookmarks import Mark, add_pins, saved_marks
from viewer.views.content import Content
from viewer.views.difference import verdict
from viewer.views.difference.fates import fate_lines
from viewer.views.findings.cards import FindingCard, finding_cards
from viewer.views.overview import caption, command_line, figure_tiles, headline, inventory, remarks
from viewer.views.panes import PANES, panes
from viewer.views.registry import VIEWS


def report_html(
    run: Run,
    selection: Selection,
    marks: Sequence[Mark] = (),
    baseline: Run | None = None,
    *,
    with_sources: bool = False,
) -> str:
    """Return the page. Only `with_sources` does a finding or a bookmark on Source show a file of this computer."""
    facts = command_line(run) | {"Files": inventory(run)[0]} | ({"Baseline": _described(baseline)} if baseline else {})
    if baseline and (earlier := saved_marks(baseline)):
        facts["Baseline's bookmarks"] = "; ".join(mark.in_one_line for mark in earlier)
    selection = with_measure(run, selection)
    against_baseline = baseline and {
        "verdict": verdict.verdict(baseline, run),
        "fates": fate_lines(baseline, run),
        "warnings": verdict.warnings(baseline, run),
        "tiles": verdict.tiles(baseline, run),
        "charts": difference_panels(baseline, run, Selection()),
        "sections": [section_panel(section) for section in difference_sections(baseline, run)],
    }
    return render(
        "report.html",
        name=headline(run)[0],
        about=headline(run)[1],
        cards=_cards(run, selection, with_sources=with_sources),
        tiles=figure_tiles(run),
        facts=facts,
        baseline=against_baseline,
        bookmarks=[_marked_view(run, mark, with_sources=with_sources) for mark in marks],
        selection=caption(run, selection)[1],
        panels=_panels(run, selection, marks),
        figures=section_panel(figures_section(run)),
        notes=remarks(run),
        problems=metadata(run).problem_lines,
    )


def _cards(run: Run, selection: Selection, *, with_sources: bool) -> list[FindingCard]:
    """Return the findings as their column has them, less the source lines that may not be shown."""
    return [
        card if with_sources or (card.excerpt and card.excerpt.is_shared) else replace(card, excerpt=None)
        for card in finding_cards(run, selection.display.source_root)
    ]


def _described(run: Run) -> str:
    folder = Path(metadata(run).paths[0]).absolute().parent.name
    name, about = headline(run)
    return " · ".join(dict.fromkeys(filter(None, [folder, metadata(run).values.get("command") or name, about])))


def _panels(run: Run, selection: Selection, marks: Sequence[Mark]) -> list[Panel]:
    """Return the two charts as the selection shows them, then the flame graph, the tree and the top rows."""
    shown = panes(run, selection)
    add_pins(shown, marks)
    contents = [shown[name] for name in ("heap", "pauses") if name in shown]
    if not selection.measures_live and VIEWS["heap"].offered(run, live := selection.measuring("live")):
        contents.insert(1, VIEWS["heap"].content(run, live))
    views = "flame", "tree", "flat", "holders", "types", "goroutines"
    offered = [view for view in views if VIEWS[view].offered(run, selection)]
    # The tree gives way to the flat list where it cannot follow the selection.
    contents += {
        content.view: content for content in (VIEWS[view].content(run, selection) for view in offered)
    }.values()
    return [panel(c, height=190 if c.view == "pauses" else 280, folding=True) for c in contents if not c.empty]


def _marked_view(run: Run, mark: Mark, *, with_sources: bool) -> MarkedView:
    shown = panes(run, with_measure(run, mark.selection))
    contents = [shown[name] for name in PANES if name in shown]
    return marked_view(mark, [content for content in contents if with_sources or not _lists_local_file(run, content)])


def _lists_local_file(run: Run, content: Content) -> bool:
    return content.view == "source" and not is_in_saved_file(origin(run), content.subtitle.rpartition(":")[0])
