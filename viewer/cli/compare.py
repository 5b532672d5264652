"""Compare an old run with a new one: key figures, and the procedures and types that changed most."""

import argparse

from viewer.cli.opening import add_reading_flags, opened, options_of
from viewer.cli.terminal import Terminal, complain, print_json, warn_of_problems
from viewer.export.summary import Section, change_sections, comparison_json
from viewer.ui.startup import why_no_window
from viewer.views.compare import figures_table, warnings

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
            print_json(comparison_json(old, new))
            return 0
        terminal, figures = Terminal(), figures_table(old, new)
        terminal.line(f"old: {arguments.old}")
        terminal.line(f"new: {arguments.new}")
        terminal.lines("Not quite comparable", warnings(old, new))
        for section in (Section("figures", "Key figures", figures, figures.rows()), *change_sections(old, new)):
            terminal.section(section)
    return 0
