"""The files that `heapglass record` leaves of one execution: a trace, and profiles that are named after it."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

_NAME = re.compile(r"(?P<stem>.+)\.(?:gclog|golog|(?:heap|goroutine)-\d+-\d+\.pprof)")


def siblings(path: Path) -> Iterator[Path]:
    if own := _NAME.fullmatch(path.name):
        for other in sorted(path.parent.glob(f"{glob.escape(own['stem'])}.*")):
            if other != path and (named := _NAME.fullmatch(other.name)) and named["stem"] == own["stem"]:
                yield other
