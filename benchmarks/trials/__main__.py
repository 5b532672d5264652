"""Record each trial with one plain command, and score the first finding. docs/figures.md explains the marks."""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.trials.scoring import Score, score
from benchmarks.trials.trial import Trial

_PROGRAMS = Path(__file__).with_name("programs")
_SHARE_NEEDED = 0.9
_TRIALS_FOR_EACH_CORE = 2  # The programs mostly sleep.


def scores(trial: Trial) -> list[Score]:
    if not trial.build():
        return [Score(trial.name, mode, ["skipped"], f"See {trial.folder}/build.err.") for mode in trial.modes]
    return [score(trial, mode, trial.folder.parent / "runs" / f"{trial.name}-{mode}") for mode in trial.modes]


def passes(results: list[Score]) -> bool:
    """Print the totals, and return whether they are good enough."""
    earned = Counter(mark for result in results for mark in result.marks)
    leaks = sum(result.mode == "leak" for result in results)
    sound = len(results) - leaks
    totals = [f"{mark} {earned[mark]}/{leaks}" for mark in ("found", "named", "located")]
    totals += [f"{mark} {earned[mark]}/{sound}" for mark in ("clean", "cleared")]
    totals += [f"{mark} {earned[mark]}" for mark in ("wrong", "skipped")]
    print(", ".join(totals))
    if earned["wrong"] or earned["skipped"] or earned["named"] < leaks:
        return False
    return earned["located"] >= _SHARE_NEEDED * leaks and earned["cleared"] >= _SHARE_NEEDED * sound


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.trials", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the builds and the recordings are kept")
    parser.add_argument("parts", nargs="*", default=[""], metavar="PART", help="run the trials with this in their name")
    arguments = parser.parse_args()
    sources = [path for path in sorted(_PROGRAMS.iterdir()) if any(part in path.name for part in arguments.parts)]
    if not sources:
        parser.error("no trial has such a name")
    trials = [Trial(source, arguments.folder.absolute()) for source in sources]
    results = []
    with ThreadPoolExecutor(_TRIALS_FOR_EACH_CORE * (os.cpu_count() or 1)) as pool:
        for result in (result for of_trial in pool.map(scores, trials) for result in of_trial):
            results.append(result)
            best = result.marks[-1] if result.marks else "missed" if result.mode == "leak" else "alarm"
            print(f"{result.trial:16} {result.mode:8} {best:8} {' '.join(result.said.split())[:110]}", flush=True)
    return 0 if passes(results) else 1


sys.exit(main())
