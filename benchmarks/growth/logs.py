"""Logs of one long execution, made of a sample's collections again and again with its clocks and counters going on."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.inputs import ROOT

_EXAMPLES = ROOT / "resources/examples"
_SAMPLES = ROOT / "tests/samples/spidermonkey"
_FIREFOX = _SAMPLES / "firefox/ff153-markers-trimmed.json"
_FIREFOX_PERIOD = 10_000  # ms; the sample is shorter
_FIREFOX_MAJORS = 100  # The sample has fewer.


@dataclass(frozen=True)
class ContinuedLog:
    """A sample, of which the first match of `body` is repeated. Each group of `running` is a number that only rises."""

    sample: Path
    body: str
    running: str = "(?!)"

    def __call__(self, turns: int) -> str:
        text = self.sample.read_text()
        body = re.search(self.body, text, re.DOTALL)
        assert body, f"{self.sample} has changed"
        numbers = [
            (group, match.start(group), match.end(group))
            for match in re.finditer(self.running, body[0])
            for group, number in enumerate(match.groups(), 1)
            if number
        ]
        periods = {group: float(body[0][start:end]) for group, start, end in numbers}  # the last of each
        pieces = [text[: body.start()]]
        for turn in range(turns):
            written = 0
            for group, start, end in numbers:
                pieces += [body[0][written:start], _raised(body[0][start:end], by=turn * periods[group])]
                written = end
            pieces.append(body[0][written:])
        return "".join(pieces)


def _raised(number: str, *, by: float) -> str:
    decimals = len(number.partition(".")[2])
    return f"{float(number) + by:{len(number)}.{decimals}f}"


XSB = ContinuedLog(
    _EXAMPLES / "xsb/leak.log",
    body=r"\{GC\}.*\{GC\}[^\n]*\n",
    running=r"#gc = (\d+)|total = ([\d.]+)|Collection #(\d+)",
)
MERCURY_STATS = ContinuedLog(
    _EXAMPLES / "mercury/logscan.stderr.txt",
    body=r"\[User time.*?20243219 words\n\]\n",
    running=r"User time: \S+ ([\d.]+)|Real time: \S+ ([\d.]+)|#GCs: (\d+)|GC time: ([\d.]+)|(\d+) cells|(\d+) words",
)
PROFILE_ROWS = ContinuedLog(
    _SAMPLES / "profile/sm102-leaky.log", body=r"MinorGC: +\d.* API [^\n]*\n", running=r" ( *\d+\.\d{6}) "
)
DETAILED_TEXT = ContinuedLog(
    _SAMPLES / "detailed/sm102-leaky.txt", body=r"GC\(T.*(?=GC\(T)", running=r"GC\(T\+([\d.]+)"
)
TIMER_TABLE = ContinuedLog(_SAMPLES / "gctimer/2011-06-leaky.dat", body=r" +458,.* API\n", running=r"(?m)^( +\d+),")
ARENA_TABLES = ContinuedLog(_SAMPLES / "arena/js185-gcmeter-three-dumps.txt", body=r".*(?=\*{4} Global)")
STACK_SCANS = ContinuedLog(_SAMPLES / "arena/js185-conservative-roots.txt", body=r".*(?=CONSERVATIVE)")
PILOT_CSV = ContinuedLog(_SAMPLES / "testpilot/gcinfo.csv", body=r'"1\.588".*\n', running=r'(?m)^"([\d.]+)')
_PILOT_RECORDS = ContinuedLog(_SAMPLES / "testpilot/gcinfo.json", body=r",\[1\.588.*\d\]", running=r"\[([\d.]+)")


def pilot_json(turns: int) -> str:
    return _PILOT_RECORDS(turns) + "]}"


def three_numbers(collections: int) -> str:
    phases = ((number * 7919 % 10_007 / 100, number * 31 % 997 / 100) for number in range(collections))
    return "".join(f"{mark + sweep:f} {mark:f} {sweep:f}\n" for mark, sweep in phases)


def compact_text(collections: int) -> str:
    figures = "Total Time: 39.2ms, Compartments Collected: 1, Total Compartments: 1, MMU (20ms): 0%"
    return "".join(f"GC(T+{number}.731s) {figures}\n" for number in range(collections))


def firefox_threads(copies: int) -> str:
    """Return a profile in which the sample's threads stand many times, as a page's workers do."""
    profile = json.loads(_FIREFOX.read_text())
    threads = profile["threads"][1:] * copies
    profile["threads"][1:] = [thread | {"tid": number} for number, thread in enumerate(threads)]
    return json.dumps(profile, separators=(",", ":"))


def firefox_markers(turns: int) -> str:
    profile = json.loads(_FIREFOX.read_text())
    for process in [profile, *profile["processes"]]:
        for thread in process["threads"]:
            rows = thread["markers"]["data"]
            thread["markers"]["data"] = [_later_marker(row, turn) for turn in range(turns) for row in rows]
    return json.dumps(profile, separators=(",", ":"))


def _later_marker(row: list[Any], turn: int) -> list[Any]:
    name, start, end, phase, category, data = row
    if timings := data.get("timings"):
        number = timings["major_gc_number"] + turn * _FIREFOX_MAJORS
        data = data | {"timings": timings | {"major_gc_number": number}}
    return [name, start + turn * _FIREFOX_PERIOD, end + turn * _FIREFOX_PERIOD, phase, category, data]
