"""Record a JVM that is running already, and leave it as it was found."""

import secrets
from pathlib import Path

import psutil

from viewer.data import units
from viewer.data.errors import UsageError
from viewer.data.importers.jvm.setup import FIRST_WITH_EVENT_OPTIONS
from viewer.recording.companion import ProcessTree
from viewer.recording.jvm import flags
from viewer.recording.jvm.command_line import program_name
from viewer.recording.jvm.commands import ask, make_listen, version_of
from viewer.recording.jvm.companion import JvmCompanion
from viewer.recording.jvm.files import JvmFiles
from viewer.recording.recorder import Attachment, AttachTarget, Launch

_LONGEST_DUMP = 3600  # seconds
_WITHOUT_CENSUSES = (
    "This records pauses and allocation, and forces no collection. To find a leak, add --by type, whose censuses do."
)
_COST_OF_CENSUSES = (
    "Each census stops the program for a full collection, up to about 3 s for each GB that is live. "
    "They are spaced so as to take a tenth of the time at first, and later a twentieth."
)


class JvmAttachment(Attachment):
    """A running JVM. Without --by or --dump it gets only a GC log and a flight recording."""

    def __init__(self, target: AttachTarget, jvm: psutil.Process) -> None:
        flags.check_breakdowns(target.breakdowns)
        self.name = program_name(jvm.cmdline())
        self._jvm, self._dumps = jvm, target.dump
        self._takes_censuses = flags.BY_TYPE in target.breakdowns
        make_listen(jvm)

    def warnings(self) -> list[str]:
        warnings = [_COST_OF_CENSUSES if self._takes_censuses else _WITHOUT_CENSUSES]
        if version_of(self._jvm) < FIRST_WITH_EVENT_OPTIONS:
            warnings.append(flags.OLD_RECORDER_WARNING)
        if self._dumps:
            size = units.brief(self._jvm.memory_info().rss, "bytes")
            warnings.append(
                "The heap dump at the end stops the program, up to about 10 s for each GB that is live, and holds all "
                f"its data. The process has {size}."
            )
        return warnings

    def launch(self, stem: Path) -> Launch:
        files = JvmFiles(stem)
        companion = _Visitor(files, self._jvm, takes_censuses=self._takes_censuses, dumps=self._dumps)

        def afterwards() -> None:
            files.collect_chunks()
            if not files.logs_a_collection():  # It has no header either, and so says nothing.
                files.log.unlink(missing_ok=True)

        return Launch([], files.outputs, afterwards=afterwards, companions=[companion], programs=files.programs)


class _Visitor(JvmCompanion):
    """Switches the log and the flight recording on, and may end with a heap dump."""

    def __init__(self, files: JvmFiles, jvm: psutil.Process, *, takes_censuses: bool, dumps: bool) -> None:
        super().__init__(files, takes_censuses=takes_censuses)
        self._visited, self._dumps = jvm, dumps

    def start(self, tree: ProcessTree) -> None:
        super().start(tree)
        self.start_log(self._visited)
        # Another heapglass may be recording it too.
        self.start_flight_recording(self._visited, f"{flags.RECORDING_NAME}-{secrets.token_hex(4)}")

    def before_stop(self) -> None:
        if not self._dumps:
            return
        if not flags.has_room_for_a_dump(self.files.dump, self._visited.memory_info().rss):
            raise UsageError("the disk has no room for a heap dump. Name a folder on another with -o.")
        reply = ask(self._visited, f"GC.heap_dump {flags.quoted(self.files.dump)}", _LONGEST_DUMP).strip()
        if "Heap dump file created" not in reply:
            raise UsageError(f"there is no heap dump, since the JVM says: {reply.rpartition(chr(10))[2]}")
