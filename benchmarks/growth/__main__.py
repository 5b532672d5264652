"""Run `summary` on a tiny input, a small one and one ten times as large, and print how its costs grow, as Markdown.

A cost's growth is counted beyond the cost of the tiny input. The exit status is 1 if one clearly outgrows the file.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.growth.cases import CASES, Case
from benchmarks.measure import cpu_of_children, once

_MEGABYTE = 1_000_000
_TIMES_LARGER = 10
_CLEARLY_FASTER = 1.5  # times the growth of the file
# Two runs of one input differ by about this much, so a smaller cost is counted as this.
_NOISE_SECONDS = 0.15
_NOISE_MEGABYTES = 10
_REFUSED = 2
_HEADING = """| format | MB | CPU seconds | peak MB | growth of the file | of time | of memory | MB a second | |
|---|---|---|---|---|---|---|---|---|"""


class Measured(NamedTuple):
    """One figure for each of the three inputs."""

    tiny: float
    small: float
    large: float

    def growth(self, noise: float = 0) -> float:
        return max(self.large - self.tiny, noise) / max(self.small - self.tiny, noise)

    def cell(self, decimals: int) -> str:
        return ", ".join(f"{figure:.{decimals}f}" for figure in self)


def summary_cost(case: Case, file: Path) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of `summary`, which must read the file as its format and in full."""
    before = cpu_of_children()
    cost = once([sys.executable, "-m", "viewer", "summary", "--json", file], statuses=[_REFUSED * case.is_refused])
    if not case.is_refused:
        summary = json.loads(cost.output)
        formats = {source["format"] for source in summary["sources"]}
        if formats != {case.format} or summary["problems"]:
            raise SystemExit(f"{case.name}: {file} was read as {formats}, with the problems {summary['problems']}")
    return cpu_of_children() - before, cost.megabytes


def grows_with_its_file(case: Case, files: list[Path]) -> bool:
    """Print the row of a case, and return whether neither cost clearly outgrows the file."""
    size = Measured(*(sum(part.stat().st_size for part in file.parent.iterdir()) / _MEGABYTE for file in files))
    costs = [summary_cost(case, file) for file in files]
    seconds, memory = (Measured(*figures) for figures in zip(*costs, strict=True))
    growths = [size.growth(), seconds.growth(_NOISE_SECONDS), memory.growth(_NOISE_MEGABYTES)]
    holds = max(growths) <= _CLEARLY_FASTER * size.growth()
    speed = (size.large - size.tiny) / max(seconds.large - seconds.tiny, _NOISE_SECONDS)
    cells = [case.name, size.cell(1), seconds.cell(2), memory.cell(0), *(f"{each:.1f}" for each in [*growths, speed])]
    print("|", " | ".join([*cells, "ok" if holds else "too fast"]), "|", flush=True)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("parts", nargs="*", default=[""], metavar="PART", help="run the cases with this in their name")
    parser.add_argument("--megabytes", type=float, default=1, help="the size of the small input (default: 1)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs here")
    arguments = parser.parse_args()
    cases = [case for case in CASES if any(part in case.name for part in arguments.parts)]
    if not cases:
        parser.error("no case has such a name")
    small = int(arguments.megabytes * _MEGABYTE)
    sizes = [0, small, _TIMES_LARGER * small]
    print(_HEADING)
    verdicts = []
    # A child's peak memory starts at its parent's, so another process makes the inputs.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
        for case in cases:
            folder = (arguments.keep or Path(scratch)) / f"{case.format}-{case.more}"
            files = list(writer.map(case.write, sizes, [folder / str(size) for size in sizes]))
            verdicts.append(grows_with_its_file(case, files))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
