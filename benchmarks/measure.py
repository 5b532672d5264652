"""Wall time and peak memory of a whole process, with its children."""

import os
import resource
import statistics
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str = ""


def _resident_kilobytes(pid: int) -> int:
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 1024
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
    except OSError:
        return 0
    return own + sum(_resident_kilobytes(int(child)) for child in children)


def cpu_of_children() -> float:
    """Return the user and system seconds of all child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def once(command: Sequence[str | Path], stdin: Path | None = None, statuses: Sequence[int] = (0,)) -> Cost:
    """Return the cost of a command, which must exit with one of `statuses`."""
    together, done = [0], threading.Event()
    started = time.perf_counter()
    with Path(stdin or os.devnull).open("rb") as source:
        process = subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def watch() -> None:
        while not done.wait(0.1):
            together.append(_resident_kilobytes(process.pid))

    threading.Thread(target=watch, daemon=True).start()
    output = process.stdout.read() if process.stdout else b""
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    done.set()
    if os.waitstatus_to_exitcode(status) not in statuses:
        raise SystemExit(f"{' '.join(map(str, command))} failed")
    # A child starts with the peak of its parent, so a smaller one is known only from the samples.
    counted = usage.ru_maxrss if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss else 0
    return Cost(seconds, max(counted, *together) * 1024 / 1e6, output.decode(errors="replace"))


def median(command: Sequence[str | Path], runs: int, stdin: Path | None = None) -> Cost:
    costs = [once(command, stdin) for _ in range(runs)]
    return Cost(
        statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs), costs[-1].output
    )
