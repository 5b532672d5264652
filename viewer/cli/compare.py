"""Compare runs. Two give what became of each finding, and their difference; more give a table of which is best."""

import argparse
import sys
from pathlib import Path
from typing import TextIO

from viewer.cli.opening import add_reading_flags, digests, opened, options_of
from viewer.cli.terminal import Terminal, print_json, warn_of_problems
from viewer.complaints import complain
from viewer.data.analysis.selection import Selection
from viewer.data.comparing.runs.digest import Digest, digest
from viewer.data.comparing.runs.standings import Standings
from viewer.data.errors import UsageError
from viewer.data.loading.run_folders import runs_in
from viewer.data.loading.saved_archive import saved_set
from viewer.data.reading.text import path_text
from viewer.data.run import Run
from viewer.data.saved.comparisons import restore_comparison
from viewer.export.comparison import difference_html, difference_json, difference_sections, runs_html, runs_json
from viewer.export.files import inputs_of
from viewer.export.pages import save_page
from viewer.export.summary import Section
from viewer.export.tables import save_csv
from viewer.ui.startup import open_difference, open_runs, open_saved_set, start_qt, why_no_window
from viewer.views.bookmarks import Mark, mark_of_comparison
from viewer.views.difference.fates import fate_lines
from viewer.views.difference.verdict import verdict, warnings
from viewer.views.runs.page import RunsPage, runs_page

EXAMPLES = """examples:
  heapglass compare before/tally.eventlog after/tally.eventlog
  heapglass compare before after --window
  heapglass compare runs/*/ --baseline=-A8m -o runs.html"""
_FORMS = (".csv", ".png", ".html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    meaning = "a file with its siblings, a folder, or a folder of runs; of two, the old one first"
    parser.add_argument("runs", nargs="+", metavar="RUN", help=meaning)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--window", action="store_true", help="open them in a window")
    form.add_argument("--json", action="store_true", help="print JSON, with exact figures")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="write a .csv, .png or .html file")
    baseline = "the name or path of the row that changes are measured from; default: the one with no flags of its own"
    parser.add_argument("--baseline", metavar="RUN", help=baseline)
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.output and arguments.output.suffix.lower() not in _FORMS:
        raise UsageError(f"{arguments.output}: the name must end in .csv, .png or .html.")
    if arguments.output and arguments.window:
        raise UsageError("--window takes no -o: use Export in the window.")
    paths = runs_in(arguments.runs)
    if len(paths) < 2:
        raise UsageError("Name two runs or more, or a folder that holds several.")
    saved = saved_set(arguments.runs)
    is_a_pair = len(paths) == 2 and (saved.shows == "difference" if saved else paths == arguments.runs)
    is_a_pair &= arguments.baseline is None
    if arguments.window:
        if not (reason := why_no_window()):
            if saved and arguments.baseline is None:
                return open_saved_set(arguments.runs[0], saved, options_of(arguments))
            if is_a_pair:
                return open_difference(paths[:1], paths[1:], options_of(arguments))
            return open_runs(paths, options_of(arguments), arguments.baseline)
        complain(f"{reason} Here is the comparison as text.")
    bookmarks = saved.bookmarks if saved else []
    if is_a_pair:
        is_text = arguments.output is None  # A picture needs a database on disk.
        with (
            opened(paths[:1], arguments, in_memory=is_text) as old,
            opened(paths[1:], arguments, in_memory=is_text) as new,
        ):
            _show_difference(old, new, paths, [mark_of_comparison(each, (old, new)) for each in bookmarks], arguments)
    else:
        page = _page(
            digests(paths, arguments), arguments.baseline, restore_comparison(saved.view if saved else {}, None)
        )
        _show_table(page, [mark_of_comparison(each, None) for each in bookmarks], arguments)
    return 0


def print_or_write(paths: list[str], reading_flags: argparse.Namespace, output: Path | None = None) -> int:
    """Compare the runs that another command was given: as text, or into a file. Return the exit status."""
    own_flags = {"runs": paths, "output": output, "window": False, "json": False, "baseline": None}
    return run(argparse.Namespace(**vars(reading_flags) | own_flags))


def _show_difference(old: Run, new: Run, paths: list[str], marks: list[Mark], arguments: argparse.Namespace) -> None:
    warn_of_problems(old)
    warn_of_problems(new)
    page = _page([digest(old, path_text(paths[0])), digest(new, path_text(paths[1]))], paths[0])
    if target := arguments.output:
        about, inputs = f"old: {paths[0]}    new: {paths[1]}", inputs_of(old, new)
        if target.suffix.lower() == ".csv":
            save_csv(page.runs, target, inputs)
        elif target.suffix.lower() == ".html":
            save_page(difference_html(old, new, about, Selection(), marks), target, inputs)
        else:
            start_qt(offscreen=True)
            from viewer.ui import pictures

            pictures.save(pictures.of_difference(old, new, about), target, inputs)
    if arguments.json:
        print_json({"runs": runs_json(page)["runs"]} | difference_json(old, new))
    elif not arguments.output:
        terminal = Terminal()
        for side, path, own in zip(("old", "new"), paths, page.board.standings.runs, strict=True):
            terminal.line(f"{side}: {path}  {' '.join(own.flags)}".rstrip())
        terminal.line()
        terminal.line(verdict(old, new), "bold")
        if lines := fate_lines(old, new):
            terminal.line()
            terminal.line("What became of each finding", "bold")
            for line in lines:
                terminal.line(f"  {line.word}: {line.title}")
                if line.text:
                    terminal.line(f"    {line.text}", "dim")
        terminal.lines("Not quite comparable", warnings(old, new))
        for section in difference_sections(old, new):
            terminal.section(section)
        terminal.lines("Bookmarks", [mark.in_one_line for mark in marks])


def _page(runs: list[Digest], baseline: str | None, selection: Selection | None = None) -> RunsPage:
    standings, selection = Standings(runs), selection or Selection()
    return runs_page(standings, selection.showing(baseline=standings.name_of_row(baseline)) if baseline else selection)


def _show_table(page: RunsPage, marks: list[Mark], arguments: argparse.Namespace) -> None:
    if target := arguments.output:
        inputs = page.board.standings.files
        if target.suffix.lower() == ".csv":
            save_csv(page.runs, target, inputs)
        elif target.suffix.lower() == ".html":
            save_page(runs_html(page, marks), target, inputs)
        else:
            start_qt(offscreen=True)
            from viewer.ui import pictures

            pictures.save(pictures.of_runs(page), target, inputs)
    if arguments.json:
        print_json(runs_json(page))
    elif arguments.output:
        complain("\n".join([*page.warnings, *page.problems]))
    else:
        _print_table(page, sys.stdout)
        Terminal().lines("Bookmarks", [mark.in_one_line for mark in marks])


def _print_table(page: RunsPage, file: TextIO) -> None:
    terminal, table = Terminal(file), page.runs.table
    assert table is not None
    terminal.line(page.headline, "bold")
    terminal.lines("Not quite comparable", page.warnings)
    if page.cards:
        terminal.line()
        lines = [[card.title, card.headline, "; ".join(filter(None, (card.text, card.note)))] for card in page.cards]
        terminal.table(["", "", ""], [False] * 3, lines)
    terminal.wide_section(Section("runs", f"{page.runs.title}. {page.runs.subtitle}", table, table.rows()))
    terminal.lines("Problems", page.problems)


def show_runs(
    paths: list[str], failed: list[Digest], arguments: argparse.Namespace, file: TextIO, *, in_window: bool
) -> None:
    """Print the table of some runs that were just recorded, and open it if there is a display."""
    runs = [*digests(paths, arguments), *failed]
    _print_table(_page(runs, None), file)
    if in_window and not why_no_window():
        open_runs([], options_of(arguments), read=runs)
