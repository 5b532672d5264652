"""Compare an old run with a new one: key figures, and the procedures and types that changed most."""

import argparse

from viewer.cli.opening import add_reading_flags, opened, options_of
from viewer.cli.terminal import Terminal, complain, print_json, warn_of_problems
from viewer.data.compare.matching import by_procedure, by_type
from viewer.data.compare.tables import figures_table, matched_table
from viewer.data.compare.warnings import warnings
from viewer.data.export.summary import TOP_ROWS, Section
from viewer.data.export.tables import records
from viewer.data.queries.overview import key_figures
from viewer.data.run import Run
from viewer.ui.startup import why_no_window

EXAMPLES = """examples:
  heapglass compare before/tally.eventlog after/tally.eventlog
  heapglass compare before after --window"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a file or folder; its siblings come along")
    parser.add_argument("new", metavar="NEW")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--window", action="store_true", help="open both in a window")
    form.add_argument("--json", action="store_true", help="print JSON, with exact figures")
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.window:
        if not (reason := why_no_window()):
            from viewer.ui.startup import open_window

            return open_window([arguments.old], options_of(arguments), compare_with=[arguments.new])
        complain(f"{reason} Here is the comparison as text.")
    with opened([arguments.old], arguments) as old, opened([arguments.new], arguments) as new:
        warn_of_problems(old)
        warn_of_problems(new)
        if arguments.json:
            print_json(_as_json(old, new))
            return 0
        terminal, figures = Terminal(), figures_table(old, new)
        terminal.line(f"old: {arguments.old}")
        terminal.line(f"new: {arguments.new}")
        terminal.lines("Not quite comparable", warnings(old, new))
        for section in (Section("figures", "Key figures", figures, figures.rows()), *_changes(old, new)):
            terminal.section(section)
    return 0


def _changes(old: Run, new: Run) -> list[Section]:
    sections = []
    for name, matched in (("procedures", by_procedure(old, new)), ("types", by_type(old, new))):
        for measure in matched.measures[:2]:
            table = matched_table(old, matched, measure)
            rows, change = table.rows(idle=False), table.column("Change")
            if change and len(rows := rows[change.numbers[rows] != 0]):
                sections.append(Section(name, f"{measure}, largest changes", table, rows[:TOP_ROWS]))
    return sections


def _as_json(old: Run, new: Run) -> dict[str, object]:
    before, after = key_figures(old), key_figures(new)
    figures = {
        name: {"old": before[name].value, "new": after[name].value, "unit": before[name].unit}
        for name in before
        if name in after and before[name].unit == after[name].unit
    }
    changes = {section.name: records(section.table, section.rows) for section in reversed(_changes(old, new))}
    return {"figures": figures, "procedures": [], "types": [], **changes, "warnings": warnings(old, new)}
