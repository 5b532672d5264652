"""Tell which process wrote each line of a stream that several share."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from viewer.data.arrays import Array
from viewer.data.reading.columns import earliest, latest

NO_NAME = 0  # the number of the empty name
_LINES_OF_A_CLOCK = 3  # under one name; with fewer, a time that falls may be another thread's

#: The parts of a prefix that change from line to line of one process.
_CHANGING = re.compile(
    rb"(?<![\w.-])(?:"
    rb"\d{2,4}[-/]\d\d[-/]\d{2,4}(?:[T_-]?\d\d:[\d:.,]+(?:Z|[-+]\d\d:?\d\d)?)?|\d\d?:\d\d[\d:.,]*(?:Z|[-+]\d\d:?\d\d)?"
    rb"|\d+[.,]\d+m?s?|\d{10,19}|\d+(?:[mun]?s|m|h)|[IWEF]\d{4}"
    rb"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d\d?|Mon|Tue|Wed|Thu|Fri|Sat|Sun|[AP]M"
    rb"|(?i:(?:\w+\.)?(?:trace|debug|info|notice|warn|warning|err|error|severe|fatal|crit|out))"
    rb"|(?i:std(?:out|err)(?: [FP])?)"
    rb"|[DIWE]"
    rb")(?![\w-]|\.\w)"
)
_PUNCTUATION = re.compile(rb"[ \t\[\]|:<>(){}\"+]+")
_POD_OR_CONTAINER = re.compile(rb"\[pod/|^[A-Za-z][\w.-]* +\|")


def name_in(prefix: bytes) -> bytes:
    """Return what a prefix says of the line's writer: `web-1 shop 42` for `Dec 25 10:48:01 web-1 shop[42]:`."""
    return _PUNCTUATION.sub(b" ", _CHANGING.sub(b"", prefix)).strip(b" -")


def names_a_process(prefix: bytes) -> bool:
    """Return whether this is the prefix of kubectl or Docker Compose, whose name can be nothing but a process's."""
    return bool(_POD_OR_CONTAINER.search(prefix))


def ids_are_of_processes(matches: Iterable[re.Match[bytes]]) -> bool:
    """Return whether two ids take turns at a `task` that is one thread's in each process. Else they may be threads'."""
    current: dict[bytes, bytes] = {}
    seen: set[tuple[bytes, bytes]] = set()
    for match in matches:
        task, writer = match["task"], match["id"]
        if task and current.get(task) != writer:
            if (task, writer) in seen:
                return True
            seen.add((task, writer))
            current[task] = writer
    return False


def process_of_lines(name: Array, is_own: Array, is_certain: Sequence[bool], clock: Callable[[Array], float]) -> Array:
    """Return for each line the number of its process's first name, or -1 if it is from a process without a log.

    `is_own` marks the format's own lines, and `clock` gives the first time in some rows, or NaN. A name that is not
    certain to be a process's may be a counter or a file's name. So it takes over from the one before if that has ended
    and the clock goes on.
    """
    own_rows = np.flatnonzero(is_own & (name != NO_NAME))
    if not len(own_rows):
        return np.zeros(len(name), int)
    by_name = own_rows[np.argsort(name[own_rows], kind="stable")]
    rows_of_names = np.split(by_name, np.flatnonzero(np.diff(name[by_name])) + 1)
    process = np.full(len(is_certain), -1)
    earlier = None  # the rows of the latest name that another may take over from
    for rows in sorted(rows_of_names, key=lambda rows: int(rows[0])):
        number = int(name[rows[0]])
        process[number] = number
        if is_certain[number]:
            continue
        if earlier is not None and earlier[-1] < rows[0]:
            has_own_clock = len(rows) >= _LINES_OF_A_CLOCK and clock(rows) < clock(earlier[::-1])
            process[number] = number if has_own_clock else process[name[earlier[0]]]
        earlier = rows

    of_line = process[name]
    is_known = of_line >= 0
    is_without_log = ~is_known & np.array(is_certain)[name]
    before = latest(is_known)
    neighbour = np.where(before < 0, earliest(is_known), before)
    return np.where(is_without_log, -1, of_line[neighbour])
