"""Hold runs to budgets. Exit status: 0 within all of them, 1 over one, 2 if the files cannot settle one."""

import argparse
import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from viewer.cli.every_run import NamedRun, every_run
from viewer.cli.opening import add_files, typed
from viewer.cli.terminal import Terminal, complain, print_json, while_anyone_reads
from viewer.data import units
from viewer.data.analysis.budgets.verdicts import FIGURES, Answer, Verdict, judge_growth, judge_leak, judge_limit, worst
from viewer.data.analysis.changes import setup_mismatches
from viewer.data.analysis.losses import uncovered_files
from viewer.data.analysis.metadata import metadata
from viewer.data.errors import ProfileError, UsageError
from viewer.data.run import Run
from viewer.views.budgets import verdict_text
from viewer.views.setups import mismatch_lines

EXAMPLES = """examples:
  heapglass check tally.eventlog --max-live 50MB --max-pause 100ms --no-leak
  heapglass check gc.log --max-p99 20ms --max-gc-share 5% --allow-partial
  heapglass check new/ --baseline old/ --max-growth 10 --max-pause-growth 25"""

#: The flags that set a limit: the figure that each limits, and its help.
_LIMITS = {
    "--max-live": ("peak_live", "peak of the census, or else residency"),
    "--max-memory": ("peak_memory", "memory that the runtime held, and resident size"),
    "--max-alloc": ("allocated", "all that was allocated"),
    "--max-pause": ("pause_max", "longest pause without a census"),
    "--max-p99": ("pause_p99", "99th percentile of those pauses"),
    "--max-gc-share": ("pause_share", "share of the run's time in those pauses"),
}
#: The flags that limit growth from a baseline, with their figures.
_GROWTHS = {
    "--max-growth": (("peak_live", "allocated"), "growth of peak live size and of allocation"),
    "--max-pause-growth": (("pause_max", "pause_p99"), "growth of the longest pause and the 99th percentile"),
}
_STATUS = {Answer.WITHIN: 0, Answer.OVER: 1, Answer.CANNOT_TELL: 2}
_LABELS = {
    Answer.WITHIN: ("ok  ", ""),
    Answer.OVER: ("OVER", "bold red"),
    Answer.CANNOT_TELL: ("CANNOT TELL", "bold yellow"),
    Answer.NOT_RECORDED: ("skip", "dim"),
}


class Line(NamedTuple):
    """One budget on one run; or with no flag, a named file that cannot be read."""

    flag: str | None
    run: str
    answer: Answer
    text: str
    verdict: Verdict | None = None


def _share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / 100
    except ValueError:
        raise ValueError(f"{text!r} is not a percentage") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    forms = {"bytes": (units.parse_size, "SIZE"), "seconds": (units.parse_time, "TIME"), "share": (_share, "PCT")}
    for flag, (key, meaning) in _LIMITS.items():
        parse, form = forms[FIGURES[key].unit]
        parser.add_argument(flag, dest=flag, type=typed(parse), metavar=form, help=meaning)
    parser.add_argument("--no-leak", action="store_true", help="nothing may keep growing")
    parser.add_argument("--baseline", metavar="OLD", help="the run that growth is measured from")
    for flag, (_, meaning) in _GROWTHS.items():
        parser.add_argument(flag, dest=flag, type=typed(_share), metavar="PCT", help=meaning)
    partial = "judge a cut or damaged file by the part that was read, as for a service that a signal stops"
    parser.add_argument("--allow-partial", action="store_true", help=partial)
    parser.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    add_files(parser)


def run(arguments: argparse.Namespace) -> int:
    limits, growths = (
        {flag: limit for flag in flags if (limit := vars(arguments)[flag]) is not None} for flags in (_LIMITS, _GROWTHS)
    )
    if (arguments.baseline is not None) != bool(growths):
        raise UsageError("--baseline goes together with --max-growth or --max-pause-growth.")
    if not (limits or growths or arguments.no_leak):
        raise UsageError(f"Give a budget: {', '.join(_LIMITS)}, --no-leak, or --baseline with --max-growth.")
    with ExitStack() as keep_open:
        runs = _readable(every_run(arguments.files, arguments, keep_open))
        baselines = _readable(every_run([arguments.baseline], arguments, keep_open)) if growths else []
        lines: list[Line] = []
        for name, profile, error in runs:
            if profile:
                _warn_of_own_problems(profile)
                lines += _judge(name, profile, _baseline_for(name, baselines), limits, growths, arguments)
            else:
                lines.append(Line(None, name, Answer.CANNOT_TELL, error))
    lines = _with_unrecorded_budgets_failing(lines)
    answer = worst([line.answer for line in lines])
    with while_anyone_reads(sys.stdout):  # The status must not depend on who reads the lines.
        _print(lines, answer, as_json=arguments.json)
    return _STATUS[answer]


def _warn_of_own_problems(profile: Run) -> None:
    """Print the run's problems, but not that it leaves out another run's files, since that run is judged too."""
    about, is_of_another_run = metadata(profile), uncovered_files(profile)
    for (path, *_), line in zip(about.problems, about.problem_lines, strict=True):
        if not is_of_another_run.get(path):
            complain(line)


def _readable(runs: list[NamedRun]) -> list[NamedRun]:
    if not any(named.run for named in runs):
        raise ProfileError("\n".join(named.error for named in runs))
    return runs


def _baseline_for(name: str, baselines: list[NamedRun]) -> Run | None:
    """Return the baseline's run whose path ends most like this one's, or else its first."""

    def shared_parts(baseline: NamedRun) -> int:
        pairs = zip(*(reversed(Path(path).with_suffix("").parts) for path in (name, baseline.name)), strict=False)
        return next((count for count, (one, other) in enumerate(pairs) if one != other), len(name))

    readable = [baseline for baseline in baselines if baseline.run]
    return max(readable, key=shared_parts).run if readable else None


def _judge(
    name: str,
    profile: Run,
    baseline: Run | None,
    limits: dict[str, float],
    growths: dict[str, float],
    arguments: argparse.Namespace,
) -> Iterator[Line]:
    partial = arguments.allow_partial
    verdicts = [
        (flag, judge_limit(profile, _LIMITS[flag][0], limit, allow_partial=partial)) for flag, limit in limits.items()
    ]
    if arguments.no_leak:
        verdicts.append(("--no-leak", judge_leak(profile, allow_partial=partial)))
    if baseline:
        complain(
            "\n".join(
                f"{name}, against its baseline: {line}" for line in mismatch_lines(setup_mismatches(baseline, profile))
            )
        )
        verdicts += [
            (flag, judge_growth(baseline, profile, key, share, allow_partial=partial))
            for flag, share in growths.items()
            for key in _GROWTHS[flag][0]
        ]
    for flag, verdict in verdicts:
        text = verdict_text(profile, verdict, against_baseline=flag in growths, allow_partial=partial)
        yield Line(flag, name, verdict.answer, text, verdict)


def _with_unrecorded_budgets_failing(lines: list[Line]) -> list[Line]:
    """Return the lines, with "cannot tell" for each budget that no run records."""
    recorded = {line.flag for line in lines if line.answer is not Answer.NOT_RECORDED}
    return [line if line.flag in recorded else line._replace(answer=Answer.CANNOT_TELL) for line in lines]


def _print(lines: list[Line], answer: Answer, *, as_json: bool) -> None:
    if as_json:
        print_json({"answer": answer, "budgets": [_as_json(line) for line in lines]})
        return
    terminal, several = Terminal(), len({line.run for line in lines if line.flag}) > 1
    for line in lines:
        label, style = _LABELS[line.answer]
        terminal.line(f"{label}  {f'{line.run}: ' if several and line.flag else ''}{line.text}", style)


def _as_json(line: Line) -> dict[str, Any]:
    verdict = line.verdict
    figure, baseline = (verdict.figure, verdict.baseline) if verdict else (None, None)
    return {
        "flag": line.flag,
        "run": line.run,
        "answer": line.answer,
        "figure": verdict and verdict.key,
        "value": figure and figure.metric.value,
        "unit": figure and figure.metric.unit,
        "quality": figure and figure.metric.quality,
        "baseline": baseline and baseline.metric.value,
        "limit": verdict.limit if verdict and not math.isnan(verdict.limit) else None,
        "text": line.text,
    }
