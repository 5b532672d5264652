"""See what holds a program's memory, who allocated it and what it costs in pauses.

Opens the files of one run in a window; with no display, prints their summary."""

import argparse
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from viewer.bundled import EXAMPLE_RUNS, copy_examples, examples_by_name
from viewer.cli import COMMANDS
from viewer.cli.completion import SHELLS, PrintScript
from viewer.cli.opening import add_reading_flags, opened, options_of
from viewer.complaints import complain
from viewer.data.errors import UsageError
from viewer.data.importers import ENTRIES
from viewer.data.loading.run_folders import is_folder_of_runs, runs_in
from viewer.data.loading.saved_archive import saved_set
from viewer.ui.startup import open_runs, open_saved_set, open_window, why_no_window

_HELP_WIDTH = 116
EXAMPLES = "\n".join(
    [
        "commands (each has --help):",
        *(f"  {name:<16} {purpose}" for name, purpose in COMMANDS.items()),
        "\nexamples:",
        "  heapglass --demo",
        "  heapglass --example jvm",
        "  heapglass tally.eventlog",
        "  heapglass record -- java -jar app.jar",
        "  heapglass check tally.eventlog --max-live 50MB",
        '  eval "$(heapglass --completion bash)"',
    ]
)


class _PrintVersion(argparse.Action):
    """`--version`, which also says whether the kernels are compiled. It imports them only when it is given."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        from viewer.data.kernels import all_compiled

        print(f"heapglass {version('heapglass')} ({'compiled' if all_compiled() else 'interpreted'} kernels)")
        parser.exit()


def _what_is_read() -> str:
    *others, last = [entry.reads for entry in ENTRIES if entry.reads]
    sentence = f"Reads {', '.join(others)} and {last}, also compressed; and the .heapglass files that it saves."
    return textwrap.fill(sentence, _HELP_WIDTH, break_on_hyphens=False)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = f"{__doc__}\n\n{_what_is_read()}"
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or a folder of one run; - is standard input")
    demo, names = EXAMPLE_RUNS[0].name, list(examples_by_name())
    parser.add_argument("--demo", dest="example", action="store_const", const=demo, help="open an example of a leak")
    parser.add_argument("--example", choices=names, metavar="NAME", help=f"open an example: {', '.join(names)}")
    parser.add_argument("--copy-examples", type=Path, metavar="FOLDER", help="copy them all into a new folder")
    parser.add_argument("--follow", action="store_true", help="read the files again as they grow")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version")
    parser.add_argument(
        "--completion", action=PrintScript, choices=SHELLS, help="print the script that completes commands in a shell"
    )
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.copy_examples:
        if arguments.example or arguments.files:
            raise UsageError("--copy-examples takes only the folder to write.")
        copy_examples(arguments.copy_examples)
        print(f"The examples are in {arguments.copy_examples}")
        return 0
    if arguments.example and arguments.files:
        raise UsageError("--demo and --example take no files.")
    paths = examples_by_name()[arguments.example] if arguments.example else arguments.files
    saved = saved_set(paths)
    is_comparison = saved or (len(paths) == 1 and is_folder_of_runs(Path(paths[0])))
    if not is_comparison:
        return show(paths, arguments, sys.stdout)
    if reason := why_no_window():
        return _print_comparison(paths, arguments, reason)
    if saved:
        return open_saved_set(paths[0], saved, options_of(arguments))
    return open_runs(runs_in(paths), options_of(arguments))


def _print_comparison(paths: list[str], arguments: argparse.Namespace, reason: str) -> int:
    """Print what the window would show of several runs."""
    from viewer.cli.compare import print_or_write

    status = print_or_write(paths, arguments)
    sys.stdout.flush()
    complain(f"{reason} This is the comparison as text; `heapglass compare -o FILE.html` adds charts.")
    return status


def show(paths: list[str], arguments: argparse.Namespace, fallback: TextIO) -> int:
    if not (reason := why_no_window()):
        return open_window(paths, replace(options_of(arguments), following=arguments.follow))
    if not paths:
        raise UsageError(f"{reason} Name a file for its summary, or try --demo or --help.")
    from viewer.cli.summary import print_summary

    with opened(paths, arguments) as profile:
        print_summary(profile, fallback)
    fallback.flush()
    complain(f"{reason} This is the summary; `heapglass report` adds charts.")
    return 0
