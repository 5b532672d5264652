"""Time `summary` on JVM heap dumps of several sizes, and print CPU time and peak memory as Markdown.

`benchmarks/recipes/time-hprof-peer` times VisualVM on any of the dumps, which stay in the folder.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.measure import cpu_of_children, once

_RECIPE = Path(__file__).with_name("recipes") / "make-hprof-inputs"


def _row(folder: Path, scale: str, *, has_chains: bool) -> str:
    """Return the figures of one dump, which is made unless it is there."""
    folder /= f"dump-{scale}" + "-chains" * has_chains
    once(["env", f"CHAINS={int(has_chains)}", _RECIPE, folder, scale])
    dump, before = folder / "big.hprof", cpu_of_children()
    cost = once([sys.executable, "-m", "viewer", "summary", dump])
    cells = (
        f"scale {scale}" + ", with long chains" * has_chains,
        f"{dump.stat().st_size / 1e6:,.0f} MB",
        f"{cpu_of_children() - before:.1f} s",
        f"{cost.megabytes:,.0f} MB",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.heap_dumps", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the dumps are made and kept")
    parser.add_argument("--scales", nargs="+", default=["0.2", "1", "3"], help="making one takes 1 GB for each unit")
    arguments = parser.parse_args()
    print("| dump | file | CPU time | peak memory |\n|---|---|---|---|")
    for scale in arguments.scales:
        print(_row(arguments.folder, scale, has_chains=False), flush=True)
        if scale == "1":
            print(_row(arguments.folder, scale, has_chains=True), flush=True)


if __name__ == "__main__":
    main()
