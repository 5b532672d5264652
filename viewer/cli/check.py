"""Hold a run to a budget. Exit status: 0 within it, 1 over it, 2 if the files do not record what is asked."""

import argparse

from viewer.cli.opening import add_files, opened, typed
from viewer.cli.terminal import Terminal, warn_of_problems
from viewer.data import units
from viewer.data.analysis import budgets
from viewer.data.errors import UsageError

EXAMPLES = """examples:
  heapglass check tally.eventlog --max-live 50MB --max-pause 100ms
  heapglass check new/tally.eventlog --baseline old/tally.eventlog --max-growth 10"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    size = typed(units.parse_size)
    parser.add_argument("--max-live", type=size, metavar="SIZE", help="peak of the census, or else residency")
    parser.add_argument(
        "--max-pause", type=typed(units.parse_time), metavar="TIME", help="longest pause without a census"
    )
    parser.add_argument("--max-alloc", type=size, metavar="SIZE", help="all that was allocated")
    parser.add_argument("--baseline", metavar="OLD", help="the run that --max-growth is measured from")
    percent = typed(lambda text: float(text.removesuffix("%")))
    parser.add_argument("--max-growth", type=percent, metavar="PCT", help="growth of peak live size and of allocation")
    add_files(parser)


def run(arguments: argparse.Namespace) -> int:
    limits = [
        (budgets.live, arguments.max_live, "--max-live", "bytes"),
        (budgets.longest_pause, arguments.max_pause, "--max-pause", "seconds"),
        (budgets.allocation, arguments.max_alloc, "--max-alloc", "bytes"),
    ]
    if (arguments.baseline is None) != (arguments.max_growth is None):
        raise UsageError("--baseline and --max-growth go together.")
    if arguments.baseline is None and all(limit is None for _, limit, *_ in limits):
        raise UsageError("Give a budget: --max-live, --max-pause, --max-alloc, or --baseline with --max-growth.")
    with opened(arguments.files, arguments) as profile:
        warn_of_problems(profile)
        verdicts = [
            budgets.within(measure(profile), limit, flag, unit)
            for measure, limit, flag, unit in limits
            if limit is not None
        ]
        if arguments.baseline is not None:
            with opened([arguments.baseline], arguments) as baseline:
                warn_of_problems(baseline)
                verdicts += budgets.growth(baseline, profile, arguments.max_growth)
    terminal = Terminal()
    for passed, text in verdicts:
        terminal.line(f"{'ok  ' if passed else 'OVER'}  {text}.", "" if passed else "bold red")
    return int(not all(verdict.passed for verdict in verdicts))
