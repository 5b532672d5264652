"""Time a busy program of each runtime alone and under `heapglass record`, and print the slowdown as Markdown.

Each program keeps a cache of about 40 MB and replaces its entries without rest, for as many rounds as it is told.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from viewer.data.importers.process import decode

PROGRAMS = Path(__file__).with_name("programs")
_MOST_SLOWDOWN, _MOST_FOR_PYTHON = 1.15, 1.5


class Runtime(NamedTuple):
    """How to build and run one of the programs, in a copy of their folder."""

    tool: str  # without which it is skipped
    build: str
    run: str
    most_slowdown: float | None = None


RUNTIMES = {
    "jvm": Runtime("javac", "javac Busy.java", "java -cp . Busy", _MOST_SLOWDOWN),
    "go": Runtime("go", "go build -o busy-go busy.go", "./busy-go", _MOST_SLOWDOWN),
    "node": Runtime("node", "", "node busy.js", _MOST_SLOWDOWN),
    "python": Runtime("python3", "", "python3 busy.py", _MOST_FOR_PYTHON),
    "ghc": Runtime("ghc", "ghc -v0 -O -prof -fprof-auto -rtsopts Busy.hs -o busy-ghc", "./busy-ghc"),
    "c++": Runtime("g++", "g++ -O2 -g busy.cpp -o busy-cpp", "./busy-cpp"),
}


def seconds_alone(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def seconds_recorded(command: list[str]) -> float:
    """Return the time from the program's start to its exit. Each recording is a first one, and learns from none."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "out")
        record = [sys.executable, "-m", "viewer", "record", "-o", str(folder), "--no-open", "--", *command]
        done = subprocess.run(record, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return decode(next(folder.glob("*.process")).read_bytes()).wall_seconds


def command_that_takes(seconds: float, runtime: Runtime) -> list[str]:
    """Return the command, with as many rounds as take about that long."""
    rounds = 1
    while (taken := seconds_alone([*runtime.run.split(), str(rounds)])) < seconds / 3:
        rounds *= 4
    return [*runtime.run.split(), str(max(round(rounds * seconds / taken), 1))]


def measure(name: str, runtime: Runtime, seconds: float, runs: int) -> bool:
    """Print a runtime's row, and return whether it is within its limit. The two take turns, as the machine varies."""
    subprocess.run(runtime.build, shell=True, check=True)
    command = command_that_takes(seconds, runtime)
    pairs = [(seconds_alone(command), seconds_recorded(command)) for _ in range(runs)]
    alone, recorded = (statistics.median(times) for times in zip(*pairs, strict=True))
    ratios = [under_record / plain for plain, under_record in pairs]
    slowdown = statistics.median(ratios)
    cells = [name, f"{alone:.1f} s", f"{recorded:.1f} s", f"{slowdown:.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}"]
    print(f"| {' | '.join(cells)} | {runtime.most_slowdown or '–'} |", flush=True)
    return runtime.most_slowdown is None or slowdown <= runtime.most_slowdown


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recording", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RUNTIMES, default=list(RUNTIMES))
    parser.add_argument("--seconds", type=float, default=20, help="that each program takes alone")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("| runtime | alone | recorded | slowdown | its range | limit |\n|---|---|---|---|---|---|")
    are_within = []
    with tempfile.TemporaryDirectory() as scratch, chdir(shutil.copytree(PROGRAMS, Path(scratch, "programs"))):
        for name in arguments.only:
            if shutil.which(RUNTIMES[name].tool):
                are_within.append(measure(name, RUNTIMES[name], arguments.seconds, arguments.runs))
            else:
                print(f"| {name} | needs {RUNTIMES[name].tool} | | | | |")
    return 0 if all(are_within) else 1


if __name__ == "__main__":
    sys.exit(main())
