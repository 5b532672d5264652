"""Hold runs to budgets. Exit status: 0 within all of them, 1 over one, 2 if the files cannot settle one."""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from viewer.cli.every_run import NamedRun, every_run
from viewer.cli.opening import add_files, typed
from viewer.cli.terminal import Terminal, print_json
from viewer.complaints import complain, while_anyone_reads
from viewer.data import units
from viewer.data.analysis.executions import (
    execution_alone,
    execution_ids,
    execution_name,
    files_of_executions,
    has_several_executions,
)
from viewer.data.analysis.losses import uncovered_files
from viewer.data.analysis.metadata import metadata
from viewer.data.comparing.budgets.verdicts import (
    FIGURES,
    BudgetOutcome,
    Verdict,
    judge_growth,
    judge_leak,
    judge_limit,
    worst,
)
from viewer.data.comparing.changes import setup_mismatches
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
_STATUS = {BudgetOutcome.WITHIN: 0, BudgetOutcome.OVER: 1, BudgetOutcome.CANNOT_TELL: 2}
_LABELS = {
    BudgetOutcome.WITHIN: ("ok  ", ""),
    BudgetOutcome.OVER: ("OVER", "bold red"),
    BudgetOutcome.CANNOT_TELL: ("CANNOT TELL", "bold yellow"),
    BudgetOutcome.NOT_RECORDED: ("skip", "dim"),
}


class Budgets(NamedTuple):
    """What the user asks of every execution."""

    limits: dict[str, float]  # by flag
    growths: dict[str, float]
    no_leak: bool
    allow_partial: bool


class InFolder(NamedTuple):
    """A run that was found in a named folder or archive."""

    named: str
    folder: Path
    runtime: str
    program: str
    formats: frozenset[str]

    def is_peer_of(self, other: "InFolder") -> bool:
        """Return whether both may record one program in different ways, as `record` does for each breakdown."""
        is_beside = (self.named, self.folder, self.runtime) == (other.named, other.folder, other.runtime)
        return is_beside and (self.program == other.program or self.formats.isdisjoint(other.formats))


class CheckLine(NamedTuple):
    """One budget on one execution; or with no flag, a named file that cannot be read."""

    flag: str | None
    answer: BudgetOutcome
    text: str
    verdict: Verdict | None = None
    run: str = ""  # the execution's first file
    execution: str | None = None  # its name, if that file has several
    placed: InFolder | None = None  # if it was not named itself, and is the only execution of its run

    @property
    def subject(self) -> str:
        return f"{self.run}, {self.execution}" if self.execution else self.run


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
    budgets = Budgets(limits=limits, growths=growths, no_leak=arguments.no_leak, allow_partial=arguments.allow_partial)
    with ExitStack() as keep_open:
        baselines = list(every_run([arguments.baseline], arguments, keep_open)) if growths else []
        if baselines and not any(baseline.run for baseline in baselines):
            raise ProfileError("\n".join(baseline.error for baseline in baselines))
        lines: list[CheckLine] = []
        for named in every_run(arguments.files, arguments, keep_open):
            lines += _judge_run(named, _baseline_for(named.name, baselines), budgets)
    if not any(line.flag for line in lines):
        raise ProfileError("\n".join(line.text for line in lines))
    lines = _with_unrecorded_budgets_failing(lines)
    answer = worst([line.answer for line in lines])
    with while_anyone_reads(sys.stdout):  # The status must not depend on who reads the lines.
        _print(lines, answer, as_json=arguments.json)
    return _STATUS[answer]


def _baseline_for(name: str, baselines: list[NamedRun]) -> NamedRun | None:
    """Return the baseline's run whose path ends most like this one's, or else its first that can be read."""

    def closeness(baseline: NamedRun) -> tuple[int, bool]:
        pairs = zip(*(reversed(Path(path).with_suffix("").parts) for path in (name, baseline.name)), strict=False)
        shared_parts = next((count for count, (one, other) in enumerate(pairs) if one != other), len(name))
        return shared_parts, baseline.run is not None

    return max(baselines, key=closeness, default=None)


def _judge_run(named: NamedRun, baseline: NamedRun | None, budgets: Budgets) -> Iterator[CheckLine]:
    """Yield a line for each budget on each of the run's executions, and close the run."""
    if named.run is None:
        yield CheckLine(flag=None, run=named.name, answer=BudgetOutcome.CANNOT_TELL, text=named.error)
        return
    with named.run as whole:
        _warn_of_own_problems(named, whole)
        if baseline and baseline.run:
            for mismatch in mismatch_lines(setup_mismatches(baseline.run, whole)):
                complain(f"{named.name}, against its baseline: {mismatch}")
        placed = _in_folder(named, whole)
        for number, (file, execution) in _execution_names(named, whole).items():
            with execution_alone(whole, number) as alone:
                for line in _judge_execution(alone, baseline, budgets):
                    yield line._replace(run=file, execution=execution, text=named.shown(line.text), placed=placed)


def _in_folder(named: NamedRun, whole: Run) -> InFolder | None:
    if named.found_in is None or has_several_executions(whole):
        return None
    about = metadata(whole)
    return InFolder(
        named=named.found_in,
        folder=Path(named.name).parent,
        runtime=about.runtime.name,
        program=about.values["program"],
        formats=frozenset(name for _, name in about.sources),
    )


def _warn_of_own_problems(named: NamedRun, profile: Run) -> None:
    """Print the run's problems, but not those of files that it leaves out, since each gets its own line."""
    about, left_out = metadata(profile), uncovered_files(profile)
    for (path, *_), line in zip(about.problems, about.problem_lines, strict=True):
        if path not in left_out:
            complain(named.shown(line))


def _execution_names(named: NamedRun, whole: Run) -> dict[int, tuple[str, str | None]]:
    """Return the first file of each execution, and its own name if that file has others too."""
    if not has_several_executions(whole):
        return {0: (named.name, None)}
    first_files = {number: named.shown(paths[0]) for number, paths in files_of_executions(whole).items()}
    sharing = Counter(first_files.values())
    names: dict[int, tuple[str, str | None]] = {}
    for number in execution_ids(whole):
        file = first_files.get(number, named.name)
        own_name = execution_name(whole, number).removeprefix(f"{Path(file).name}: ")
        names[number] = file, None if sharing[file] == 1 else own_name
    return names


def _judge_execution(execution: Run, baseline: NamedRun | None, budgets: Budgets) -> Iterator[CheckLine]:
    partial = budgets.allow_partial

    def line(flag: str, verdict: Verdict) -> CheckLine:
        text = verdict_text(execution, verdict, against_baseline=flag in _GROWTHS, allow_partial=partial)
        return CheckLine(flag=flag, answer=verdict.answer, text=text, verdict=verdict)

    for flag, limit in budgets.limits.items():
        yield line(flag, judge_limit(execution, _LIMITS[flag][0], limit, allow_partial=partial))
    if budgets.no_leak:
        yield line("--no-leak", judge_leak(execution, allow_partial=partial))
    for flag, share in budgets.growths.items():
        if baseline and baseline.run:
            for key in _GROWTHS[flag][0]:
                yield line(flag, judge_growth(baseline.run, execution, key, share, allow_partial=partial))
        elif baseline:
            yield CheckLine(
                flag=flag, answer=BudgetOutcome.CANNOT_TELL, text=f"Its baseline cannot be read: {baseline.error}"
            )


def _with_unrecorded_budgets_failing(lines: list[CheckLine]) -> list[CheckLine]:
    """Return the lines, with "cannot tell" for each budget that neither its execution nor a peer records."""
    recorded = [line for line in lines if line.answer is not BudgetOutcome.NOT_RECORDED]
    own = {(line.flag, line.subject) for line in recorded}
    in_folders = {(line.flag, line.placed) for line in recorded if line.placed}

    def is_recorded(line: CheckLine) -> bool:
        by_peers = (flag == line.flag and line.placed and line.placed.is_peer_of(other) for flag, other in in_folders)
        return (line.flag, line.subject) in own or any(by_peers)

    return [line if is_recorded(line) else line._replace(answer=BudgetOutcome.CANNOT_TELL) for line in lines]


def _print(lines: list[CheckLine], answer: BudgetOutcome, *, as_json: bool) -> None:
    if as_json:
        print_json({"answer": answer, "budgets": [_as_json(line) for line in lines]})
        return
    terminal, several = Terminal(), len({line.subject for line in lines}) > 1
    for line in lines:
        label, style = _LABELS[line.answer]
        terminal.line(f"{label}  {f'{line.subject}: ' if several and line.flag else ''}{line.text}", style)


def _as_json(line: CheckLine) -> dict[str, Any]:
    verdict = line.verdict
    figure, baseline = (verdict.figure, verdict.baseline) if verdict else (None, None)
    return {
        "flag": line.flag,
        "run": line.run,
        "execution": line.execution,
        "answer": line.answer,
        "figure": verdict and verdict.key,
        "value": figure and figure.metric.value,
        "unit": figure and figure.metric.unit,
        "quality": figure and figure.metric.quality,
        "baseline": baseline and baseline.metric.value,
        "limit": verdict.limit if verdict and not math.isnan(verdict.limit) else None,
        "text": line.text,
    }
