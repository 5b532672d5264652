"""Record one run of a trial with no flag, and mark its first finding and its `check --no-leak`."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.trials.trial import Trial

_HEAPGLASS = [sys.executable, "-m", "viewer"]
_PLACE = re.compile(r"([\w./-]+\.\w+):(\d+)(?:-(\d+))?")
_MOST_LINES_OF_A_PLACE = 12
_PASSED, _FAILED = 0, 1

Finding = dict[str, Any]


class Score(NamedTuple):
    """The marks that one run has earned, the best last."""

    trial: str
    mode: str
    marks: list[str]
    said: str


def score(trial: Trial, mode: str, logs: Path) -> Score:
    shutil.rmtree(logs, ignore_errors=True)
    (logs / "home").mkdir(parents=True)
    environment = {"PATH": os.environ["PATH"], "HOME": str(logs / "home"), "LANG": "C.UTF-8"}
    recording = str(logs / "out")
    command = [word.replace("{mode}", mode) for word in trial.description.run]
    trial.call([*_HEAPGLASS, "record", "-o", recording, "--no-open", "--", *command], logs / "record", environment)
    summary = trial.call([*_HEAPGLASS, "summary", recording, "--json"], logs / "summary", environment)
    check = trial.call([*_HEAPGLASS, "check", recording, "--no-leak"], logs / "check", environment)
    findings = json.loads(summary.output)["findings"] if summary.status == 0 else []
    marks = _of_a_leak(trial, findings, check.status) if mode == "leak" else _of_a_sound_run(findings, check.status)
    said = findings[0]["text"] if findings else check.output
    return Score(trial.name, mode, [mark for mark, is_earned in marks.items() if is_earned], said)


def _of_a_leak(trial: Trial, findings: list[Finding], check_status: int | None) -> dict[str, bool]:
    first = findings[0] if findings else {}
    found = first.get("kind") == "leak" and check_status == _FAILED
    named = found and bool(re.search(trial.description.culprit or "", f"{first['subject']} {first['text']}"))
    located = named and _holds_a_leaking_line(first.get("place") or "", trial)
    return {"found": found, "named": named, "located": located, "wrong": check_status == _PASSED}


def _of_a_sound_run(findings: list[Finding], check_status: int | None) -> dict[str, bool]:
    clean = check_status != _FAILED and all(finding["kind"] != "leak" for finding in findings)
    return {"clean": clean, "cleared": clean and check_status == _PASSED, "wrong": check_status == _FAILED}


def _holds_a_leaking_line(place: str, trial: Trial) -> bool:
    if not (match := _PLACE.search(place)):
        return False
    lines = range(int(match[2]), int(match[3] or match[2]) + 1)
    in_place = {(Path(match[1]).name, line) for line in lines}
    return len(lines) <= _MOST_LINES_OF_A_PLACE and bool(in_place & trial.leaking_lines)
