"""Print how often the leak rule misses a leak, and how often it raises a false alarm, on the model-labelled set.

python -m benchmarks.leaks
"""

import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.leaks.curves import HELD_OUT, TUNING, Shapes, curves
from viewer.data import load
from viewer.data.findings.growth import leak_growth
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict

RECORDED = Path(__file__).with_name("recorded.tar.xz")
_SEEDS = range(100, 120)  # None of these was used for tuning.


class Outcome(NamedTuple):
    kind: str
    is_leak: bool
    is_suspect: bool | None  # None if the answer is "cannot tell"


def on_curves(shapes: Shapes, seeds: range) -> Iterator[Outcome]:
    for curve in curves(shapes, seeds):
        growth = leak_growth(np.arange(len(curve.sizes)), curve.sizes, may_drain=True)
        yield Outcome(curve.kind, curve.is_leak, growth is not None)


def on_programs() -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as folder, tarfile.open(RECORDED) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # It came with Python 3.11.4.
        archive.extractall(folder)
        for path in sorted(Path(folder).glob("*/*")):
            with load(path, siblings=False) as run:
                is_suspect = {LeakOutcome.LEAK: True, LeakOutcome.NONE: False}.get(leak_verdict(run).answer)
            yield Outcome(path.name, path.parent.name == "leak", is_suspect)


def error_rates(outcomes: list[Outcome]) -> tuple[float, float]:
    """Return the share of leaks that are missed, and of healthy runs that are suspected."""
    missed = [not outcome.is_suspect for outcome in outcomes if outcome.is_leak]
    false_alarms = [bool(outcome.is_suspect) for outcome in outcomes if not outcome.is_leak]
    return float(np.mean(missed)), float(np.mean(false_alarms))


def _report(title: str, results: Iterable[Outcome]) -> None:
    every, errors = list(results), defaultdict(list)
    outcomes = [outcome for outcome in every if outcome.is_suspect is not None]
    missed, false_alarms = error_rates(outcomes)
    print(f"{title} ({len(outcomes):,}): {missed:.1%} missed, {false_alarms:.1%} false alarms")
    if len(outcomes) < len(every):
        print(f"  and {len(every) - len(outcomes)} more with too few samples, of which it cannot tell")
    for outcome in outcomes:
        errors[outcome.kind].append(outcome.is_leak != outcome.is_suspect)
    for kind, wrong in errors.items():
        if any(wrong):
            print(f"  {kind}: {sum(wrong)} of {len(wrong)} wrong")


if __name__ == "__main__":
    _report("Curves of the formulas that the rule was tuned on", on_curves(TUNING, _SEEDS))
    _report("Curves of other formulas", on_curves(HELD_OUT, _SEEDS))
    _report("Recorded programs", on_programs())
