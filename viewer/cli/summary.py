"""Print a run's key figures, findings, top rows and problems."""

import argparse
import sys
from typing import TextIO

from viewer.cli.opening import add_files, opened
from viewer.cli.terminal import Terminal, print_json
from viewer.data.analysis.executions import main_execution
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.folding import on_own_code
from viewer.data.findings.ranking import findings
from viewer.data.run import Run
from viewer.export.markdown import markdown
from viewer.export.summary import figures_section, summary_json, top_sections
from viewer.views.bookmarks import saved_marks
from viewer.views.code.own_code import taken_as_own
from viewer.views.overview import headline, inventory, remarks

EXAMPLES = """examples:
  heapglass summary tally.eventlog
  ./program +RTS -S 2>&1 | heapglass summary - --json"""
_WIDEST_TABLE = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON, with exact figures")
    form.add_argument("--markdown", action="store_true", help="print findings and key figures for an issue or a CI job")
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments.files, arguments, in_memory=True) as profile:
        if arguments.json:
            print_json(summary_json(profile))
        elif arguments.markdown:
            sys.stdout.flush()  # Its reader expects UTF-8, whatever the locale is.
            sys.stdout.buffer.write(markdown(profile, saved_marks(profile)).encode(errors="replace"))
        else:
            print_summary(profile)


def print_summary(profile: Run, file: TextIO | None = None) -> None:
    terminal = Terminal(file, widest=_WIDEST_TABLE)
    terminal.line("  ".join(headline(profile)), "bold")
    terminal.line("  ".join(filter(None, inventory(profile))), "dim")
    for line in taken_as_own(profile):
        terminal.line(line, "dim")
    for finding in findings(profile):
        terminal.line()
        terminal.line(finding.title, "bold")
        terminal.line(f"  {finding.text}")
        if step := finding.next_step.in_one_line:
            terminal.line(f"  {step}", "dim")
    for section in (figures_section(profile), *top_sections(on_own_code(main_execution(profile)))):
        if len(section.rows):
            terminal.section(section)
    terminal.lines("Bookmarks", [mark.in_one_line for mark in saved_marks(profile)])
    terminal.lines("Notes", remarks(profile))
    terminal.lines("Problems", metadata(profile).problem_lines)
