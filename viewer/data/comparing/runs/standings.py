"""The figures of a table of runs: medians and ranges, changes from a baseline, the best rows and the trade-offs."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.metric import Metric, Quality
from viewer.data.analysis.pauses.stalls import DELAY_KEYS, with_delays
from viewer.data.analysis.work_metrics import with_peak_memory
from viewer.data.array_types import Amounts, Mask, Rows, Shares
from viewer.data.arrays import ratio
from viewer.data.comparing.runs.digest import Digest
from viewer.data.comparing.runs.rows import RunGroup, rows_of
from viewer.data.comparing.setups import TUNING, Mismatch, mismatches
from viewer.data.errors import ProfileError, UsageError
from viewer.data.reading.text import path_text

#: The columns. Each shows the one of its key metrics that most rows have.
_COLUMNS = (
    ("wall_time", "mutator_time"),
    ("cpu_time",),
    ("gc_cpu_time", "pause_time"),
    ("pause_share",),
    ("pause_p99",),
    ("pause_max",),
    ("copied", "allocated"),
    ("peak_live", "peak_residency"),
    ("peak_memory",),
    ("peak_rss",),
)
#: What a run can be best at, with the columns that can settle it.
GOALS = {
    "latency": ("pause_max",),
    "cpu": ("cpu_time", "wall_time"),
    "memory": ("peak_memory", "peak_live"),
}
_NEGLIGIBLE = 0.01  # A smaller difference makes no run the better one.


@dataclass
class FigureColumn:
    """One column: a key metric of each row. A row that lacks it has NaN."""

    key: str
    example: Metric  # gives the unit, and which figure of the runtime it is
    median: Amounts
    low: Amounts
    high: Amounts
    quality: list[Quality]
    ranked: Mask  # which rows can be set against each other

    @property
    def best(self) -> int | None:
        return int(np.where(self.ranked, self.median, np.inf).argmin()) if self.ranked.sum() > 1 else None

    def change(self, baseline: int) -> Shares:
        """Return each row's relative change from the baseline, or NaN where there can be no word of one."""
        comparable = self.ranked & self.ranked[baseline]
        return np.where(comparable, ratio(self.median - self.median[baseline], float(self.median[baseline])), np.nan)

    def within_spread(self, row: int) -> Mask:
        """Return which rows have a range of repeats that overlaps this one's."""
        has_spread, overlaps = self.high > self.low, (self.low <= self.high[row]) & (self.high >= self.low[row])
        return np.asarray(self.ranked & self.ranked[row] & overlaps & (has_spread | has_spread[row]))

    def ties(self, row: int) -> Mask:
        """Return which rows do not clearly differ from this one, itself among them."""
        is_as_good_as_equal = np.abs(self.median - self.median[row]) <= _NEGLIGIBLE * self.median[row]
        return np.asarray(self.within_spread(row) | (self.ranked & is_as_good_as_equal))


class Winner(NamedTuple):
    """The row that is best for one goal, and what it pays for that."""

    goal: str
    figure: FigureColumn
    row: int
    tied: list[int]  # the other rows that are not clearly worse, the nearest first
    cost: FigureColumn | None  # that of another goal, in which it is clearly and most above the baseline
    doubt: Mismatch | None  # that leaves the figure unfit to compare


class Standings:
    """Raises `ProfileError` if none of the runs could be read."""

    def __init__(self, runs: Sequence[Digest]) -> None:
        if all(run.error for run in runs):
            raise ProfileError("\n".join(f"{run.path}: {run.cause}" for run in runs))
        self.runs, self.rows = list(runs), rows_of(runs)
        compared = iter(with_delays([with_peak_memory(run.metrics) for row in self.rows for run in row.runs]))
        metrics = [[_counting_stalls(next(compared)) for _ in row.runs] for row in self.rows]
        figures = filter(None, (_figure(keys, self.rows, metrics) for keys in _COLUMNS))
        self.figures = {figure.key: figure for figure in figures}

    @cached_property
    def mismatches(self) -> list[Mismatch]:
        """How the runs differ in more than their tuning."""
        setups = [row.runs[0].about for row in self.rows if not row.problem]
        return [mismatch for mismatch in mismatches(setups) if mismatch.key not in TUNING]

    @property
    def files(self) -> list[str]:
        return [file for run in self.runs for file in run.files]

    def row_of(self, run: Digest) -> RunGroup:
        return next(row for row in self.rows if any(own.identity == run.identity for own in row.runs))

    def name_of_row(self, typed: str) -> str:
        """Return the name of the row that a user means by a name or by the path of one of its runs."""
        if self.row_named(typed) is not None:
            return typed
        path = os.path.realpath(path_text(typed))
        for run in self.runs:
            if path in (os.path.realpath(run.path), *run.files):
                return self.row_of(run).name
        raise UsageError(f"No row is named {typed}. There are: {', '.join(row.name for row in self.rows[:20])}.")

    def row_named(self, name: str | None) -> int | None:
        return next((at for at, row in enumerate(self.rows) if row.name == name), None)

    def baseline(self, name: str | None) -> int:
        """Return the row of this name, or else one without flags of its own, or else the earliest."""
        flags_vary = any(row.own_flags for row in self.rows)

        def rank_as_baseline(at: int) -> tuple[bool, bool, str]:
            row = self.rows[at]
            return bool(row.problem), bool(row.own_flags), row.runs[0].about.get("recorded", "") * flags_vary

        named = self.row_named(name)
        return min(range(len(self.rows)), key=rank_as_baseline) if named is None else named

    def goal_figures(self) -> dict[str, FigureColumn]:
        """Return the figure that settles each goal, if two rows or more have one."""
        candidates = {goal: [self.figures[key] for key in keys if key in self.figures] for goal, keys in GOALS.items()}
        usable = {goal: [f for f in figures if f.best is not None] for goal, figures in candidates.items()}
        return {goal: figures[0] for goal, figures in usable.items() if figures}

    def winners(self, baseline: int) -> list[Winner]:
        goals, winners = self.goal_figures(), []
        for goal, figure in goals.items():
            best = figure.best
            assert best is not None
            tied = [row for row in np.argsort(figure.median).tolist() if figure.ties(best)[row] and row != best]
            worse = [f for f in goals.values() if f.change(baseline)[best] > 0 and not f.ties(baseline)[best]]
            cost = max(worse, key=lambda other: other.change(baseline)[best], default=None)
            doubt = next((mismatch for mismatch in self.mismatches if mismatch.affects(figure.key)), None)
            winners.append(Winner(goal, figure, best, tied, cost, doubt))
        return winners


def _counting_stalls(metrics: dict[str, Metric]) -> dict[str, Metric]:
    """Return the metrics with delays, where there are any, in the columns of pauses."""
    return metrics | {key: metrics[delay] for key, delay in DELAY_KEYS.items() if delay in metrics}


def _figure(keys: Sequence[str], rows: list[RunGroup], metrics: list[list[dict[str, Metric]]]) -> FigureColumn | None:
    """Return the column of the key that most rows have, for those rows that measure it in the most usual way."""
    key = max(keys, key=lambda key: sum(key in repeats[0] for repeats in metrics))
    recorded = [[run[key] for run in repeats if key in run] for repeats in metrics]
    if not (kinds := Counter((own[0].key, own[0].unit) for own in recorded if own)):
        return None
    [(kind, _)] = kinds.most_common(1)
    alike = [[metric for metric in own if (metric.key, metric.unit) == kind] for own in recorded]
    values = [[metric.value for metric in own] or [np.nan] for own in alike]
    median, low, high = (np.array([summary(own) for own in values], float) for summary in (np.median, min, max))
    quality = [max((m.quality for m in own), key=list(Quality).index, default=Quality.EXACT) for own in alike]
    ranked = ~np.isnan(median) & np.array([not row.problem for row in rows])
    # A bound can be set against others of its kind, but beats known figures only if it is certain to.
    is_bound = np.array([own.is_bound for own in quality])
    if (is_known := ranked & ~is_bound).any():
        is_upper_bound = np.array([own is Quality.UPPER_BOUND for own in quality])
        ranked &= is_known | (is_upper_bound & (median <= median[is_known].min()))
    example = next(own[0] for own in alike if own)
    return FigureColumn(key=key, example=example, median=median, low=low, high=high, quality=quality, ranked=ranked)


def unbeaten(x: FigureColumn, y: FigureColumn) -> Rows:
    """Return the rows that no other beats on both figures, by rising `x`: the Pareto front."""
    rows = np.flatnonzero(x.ranked & y.ranked)
    xs, ys = x.median[rows], y.median[rows]
    no_worse = (xs[:, None] <= xs) & (ys[:, None] <= ys)
    front = rows[~(no_worse & ~no_worse.T).any(axis=0)]
    return np.asarray(front[np.argsort(x.median[front], kind="stable")])
