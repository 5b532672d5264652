"""Follows a growing copy of a log in the window, as a process of its own. Prints as JSON how soon new lines show.

Usage: python -m benchmarks.following FILE
"""

import json
import os
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.window import open_window, wait_until

_APPENDS = 5
_APPENDED_BYTES = 20_000
_QUIET_SECONDS = 1  # between two appends


def main(original: Path, folder: Path) -> None:
    text, log = original.read_bytes(), folder / original.name
    # The last piece stays out, since it may say that the program has ended.
    cuts = [text.rindex(b"\n", 0, -_APPENDED_BYTES * left) + 1 for left in range(_APPENDS + 1, 0, -1)]
    log.write_bytes(text[: cuts[0]])
    window = open_window([str(log)], following=True)
    wait_until(lambda: window.session.run is not None and window.idle)
    times = []
    for start, stop in pairwise(cuts):
        time.sleep(_QUIET_SECONDS)
        before, started = window.session.run, time.perf_counter()
        with log.open("ab") as file:
            file.write(text[start:stop])
        wait_until(lambda: window.session.run is not before and window.idle)  # noqa: B023 (It is called at once.)
        times.append(time.perf_counter() - started)
    print(json.dumps({"median": statistics.median(times), "longest": max(times)}))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        main(Path(sys.argv[1]), Path(scratch))
