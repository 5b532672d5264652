"""Record Node: `probes/node.cjs` is preloaded into each process, where it starts the trace and saves the censuses."""

import json
import re
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.data.importers.v8.saved_files import origin
from viewer.recording.recorder import (
    NO_CENSUS,
    Attachment,
    AttachTarget,
    Launch,
    Program,
    Recorder,
    Request,
    StreamFilter,
)

PROBE = Path(__file__).parent / "probes" / "node.cjs"
_BY_FUNCTION, _BY_TYPE = "procedure", "type"
_START = re.compile(rb"\[\d+:(?:0x)?[0-9A-Fa-f]{6,}(?::\d+)?\] ")
_END = re.compile(rb"(?:; |requested|not succeed|failure|task|limit|profiler)\r\n\Z")
_ANY_LINE = re.compile(rb".*")
_FATAL_ERROR = re.compile(rb"FATAL ERROR: ")
_SNAPSHOTS = "Heap.*.*.*.*.*.heapsnapshot"  # date, time, process, thread and sequence
_SCRIPT = re.compile(r"\.[cm]?[jt]s$")
_PROFILING_FLAGS = ("--heap-prof", "--heapsnapshot-")
_COST_OF_SNAPSHOTS = (
    "Each snapshot stops the program for about a second for every 10 MB that is live, needs ten times that much "
    "memory, and holds all the program's strings."
)


class NodeRecorder(Recorder):
    """A `node` command. Its child processes are recorded too."""

    accepts = "node"
    breakdown_names = (_BY_FUNCTION, _BY_TYPE, NO_CENSUS)
    why_no_profile = "It ended before its first collection."
    first_interval = 0

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        scripts = (Path(word) for word in self.command[1:] if _SCRIPT.search(word) and not word.startswith("-"))
        self.name = self.launched = next((script.stem for script in scripts), self.name)

    @staticmethod
    def recognises(executable: Path) -> bool:
        return bool({executable.stem.lower(), executable.resolve().stem.lower()} & {"node", "nodejs"})

    @classmethod
    def through_environment(cls, request: Request, command: Sequence[str]) -> Launch:
        return _with_probe(request, log=Path(f"{request.stem}.v8log"))

    @classmethod
    def attachment(cls, target: AttachTarget) -> Attachment | None:
        if target.process and cls.recognises(Path(target.process.exe())):
            raise UsageError(
                f"Process {target.process.pid} is Node, which can be recorded only from its start, and so was left "
                "alone. Start it anew with `heapglass record -- COMMAND`. If it must run on, `node inspect -p "
                f"{target.process.pid}` opens its inspector's port, and `takeHeapSnapshot()` there stops it to save "
                "a file that heapglass opens."
            )
        return None

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        if others := [name for name in wanted if name not in self.breakdown_names]:
            raise UsageError(f"--by {others[0]} does not apply to Node, which has: {', '.join(self.breakdown_names)}.")
        default = _BY_FUNCTION if census_by_default else NO_CENSUS
        # One execution has it all, since snapshots come on top of the profiles.
        return [next((name for name in (_BY_TYPE, _BY_FUNCTION, NO_CENSUS) if name in wanted), default)]

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        return [_COST_OF_SNAPSHOTS] if _BY_TYPE in breakdowns else []

    def launch(self, request: Request) -> Launch:
        own_flags = []
        if any(word.startswith(_PROFILING_FLAGS) for word in (*self.flags, *self.command)):
            own_flags.append(f"--diagnostic-dir={request.stem.parent}")
        words = [self.command[0], *own_flags, *self.flags, *self.command[1:]]
        launch = _with_probe(request, log=Path(f"{request.stem}.gclog"))
        # On Windows the probe cannot tell whose pipe its output is, but that of the command itself is the filter's.
        first_process = {"HEAPGLASS_NODE_FIRST": "1"} if sys.platform == "win32" else {}
        return launch._replace(words=words, environment={**launch.environment, **first_process})


def _with_probe(request: Request, log: Path) -> Launch:
    """Return, with no words, how to record each Node process that gets the environment."""
    settings = {
        "folder": str(log.parent),
        "profiles": request.breakdown != NO_CENSUS,
        "snapshots": request.breakdown == _BY_TYPE,
        "interval": request.interval,
    }
    quoted_probe = re.sub(r'["\\]', r"\\\g<0>", str(PROBE))
    options = f'--require "{quoted_probe}" {request.environment.get("NODE_OPTIONS", "")}'
    return Launch(
        words=[],
        outputs=[log],
        environment={"NODE_OPTIONS": options.strip(), "HEAPGLASS_NODE_PROBE": json.dumps(settings)},
        filters=[StreamFilter("stdout", log, _START, _ANY_LINE, _END), StreamFilter("stderr", log, _FATAL_ERROR)],
        afterwards=partial(_collect_files, log, earlier=set(Path().glob(_SNAPSHOTS))),
        programs=partial(_programs, log),
    )


def _collect_files(log: Path, earlier: set[Path]) -> None:
    """Remove what the probe did not finish, and fetch the snapshots that the program saved to its working folder."""
    for unfinished in log.parent.glob(".Heap.*.part"):
        unfinished.unlink(missing_ok=True)
    if not ((snapshots := set(Path().glob(_SNAPSHOTS)) - earlier) and log.exists()):
        return
    trace = log.read_bytes()
    for snapshot in snapshots:
        if f"[{snapshot.name.split('.')[3]}:".encode() in trace:
            shutil.move(snapshot, log.with_name(snapshot.name))


def _programs(log: Path) -> list[Program]:
    """Return the trace, which all processes share, and each process that has saved a census."""
    programs: dict[int, Program] = {}
    for file in sorted(log.parent.glob("Heap.*")):
        if saver := origin(file):
            programs.setdefault(saver.process, Program("node", [], pid=saver.process)).files.append(file)
    only_pid = next(iter(programs)) if len(programs) == 1 else 0
    return [Program("node", [log], pid=only_pid)] * log.exists() + list(programs.values())
