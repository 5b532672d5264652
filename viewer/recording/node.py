"""Record the trace of a `node` command. Snapshots and profiles that it saves go into the recording's folder."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.recording.recorder import NO_CENSUS, Launch, Recorder, Request, StreamFilter

_START = re.compile(rb"\[\d+:(?:0x)?[0-9A-Fa-f]{6,}(?::\d+)?\] ")
_ANY_LINE = re.compile(rb".*")
_FATAL_ERROR = re.compile(rb"FATAL ERROR: ")
_FOR_PROFILES = (
    "To see who holds the memory, add --heapsnapshot-signal=SIGUSR2 after `node`, and send that signal three times "
    "under load. To see who allocated what is live at exit, add --heap-prof."
)
_SNAPSHOTS = "Heap.*.*.*.*.*.heapsnapshot"  # date, time, process, thread and sequence
_SCRIPT = re.compile(r"\.[cm]?[jt]s$")
_PROFILING_FLAGS = ("--heap-prof", "--heapsnapshot-")


class NodeRecorder(Recorder):
    accepts = "node"
    why_no_profile = "It ended before its first collection."

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        scripts = (Path(word) for word in self.command[1:] if _SCRIPT.search(word) and not word.startswith("-"))
        self.name = self.launched = next((script.stem for script in scripts), self.name)

    @staticmethod
    def recognises(executable: Path) -> bool:
        return bool({executable.stem.lower(), executable.resolve().stem.lower()} & {"node", "nodejs"})

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        if set(wanted) - {NO_CENSUS}:
            raise UsageError(f"--by does not apply to Node. {_FOR_PROFILES}")
        return [NO_CENSUS]

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        return [] if self._saves_profiles else [f"This records the GC trace. {_FOR_PROFILES}"]

    def launch(self, request: Request) -> Launch:
        log = Path(f"{request.stem}.gclog")
        own_flags = ["--trace-gc", *[f"--diagnostic-dir={log.parent}"] * self._saves_profiles]
        filters = [StreamFilter("stdout", log, _START, _ANY_LINE), StreamFilter("stderr", log, _FATAL_ERROR)]
        words = [self.command[0], *own_flags, *self.flags, *self.command[1:]]
        earlier = set(Path().glob(_SNAPSHOTS))
        return Launch(words, [log], filters=filters, afterwards=lambda: _collect_snapshots(log, earlier))

    @property
    def _saves_profiles(self) -> bool:
        return any(word.startswith(_PROFILING_FLAGS) for word in (*self.flags, *self.command))


def _collect_snapshots(log: Path, earlier: set[Path]) -> None:
    """Move beside the trace what its processes saved to the working folder, as `v8.writeHeapSnapshot()` does."""
    if not ((snapshots := set(Path().glob(_SNAPSHOTS)) - earlier) and log.exists()):
        return
    trace = log.read_bytes()
    for snapshot in snapshots:
        if f"[{snapshot.name.split('.')[3]}:".encode() in trace:
            shutil.move(snapshot, log.with_name(snapshot.name))
