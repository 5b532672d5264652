"""How much the default recording slows a JVM that is busy throughout: `python -m benchmarks.recording_jvm [TURNS]`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import cpu_of_children
from viewer.data.importers.process import decode

_PROGRAM = Path(__file__).with_name("recipes") / "BusyJvm.java"
_STEPS = 12_000_000
_MOST_SLOWDOWN = 1.15


class Times(NamedTuple):
    """The seconds that one execution took."""

    wall: float
    cpu: float


def _alone(command: list[str]) -> Times:
    started, cpu_before = time.monotonic(), cpu_of_children()
    subprocess.run(command, check=True, capture_output=True)
    return Times(wall=time.monotonic() - started, cpu=cpu_of_children() - cpu_before)


def _recorded(command: list[str], folder: Path) -> Times:
    record = [sys.executable, "-m", "viewer", "record", "--no-open", "-o", str(folder), "--"]
    subprocess.run([*record, *command], check=True, capture_output=True)
    process = decode((folder / "BusyJvm.process").read_bytes())
    return Times(wall=process.wall_seconds, cpu=process.cpu_seconds)


def main(turns: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["javac", "-d", folder, _PROGRAM], check=True)
        command = ["java", "-Xmx512m", "-cp", folder, "BusyJvm", str(_STEPS)]
        pairs = [(_alone(command), _recorded(command, Path(folder, f"turn{turn}"))) for turn in range(turns)]
    for alone, recorded in pairs:
        print(f"alone {alone.wall:.1f} s, {alone.cpu:.1f} of CPU; recorded {recorded.wall:.1f} s, {recorded.cpu:.1f}")
    slowdown = statistics.median(recorded.wall / alone.wall for alone, recorded in pairs)
    in_cpu = statistics.median(recorded.cpu / alone.cpu for alone, recorded in pairs)
    print(f"It takes {slowdown:.2f} times as long, and {in_cpu:.2f} times the CPU time.")
    return int(slowdown > _MOST_SLOWDOWN)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 3))
