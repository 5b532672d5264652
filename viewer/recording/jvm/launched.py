"""Record each JVM that a script or a build tool starts, through JAVA_TOOL_OPTIONS.

That variable reaches JVMs of any version, and `java -version` too. So it has only cheap flags, and the flight recorder
is switched on from outside, in each JVM that lives long enough to be seen.
"""

import glob
import os
import re
import shutil
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from viewer.complaints import complain
from viewer.data.importers.jvm.setup import FIRST_WITH_EVENT_OPTIONS
from viewer.data.writing.replacing import PRIVATE_FILE, is_free
from viewer.recording.companion import Companion, Escort, ProcessTree
from viewer.recording.jvm import flags
from viewer.recording.jvm.command_line import is_build_tool, program_name, runs_a_program
from viewer.recording.jvm.commands import OPTION_VARIABLES, ask, is_listening, version_of
from viewer.recording.jvm.companion import JvmCompanion
from viewer.recording.jvm.files import JvmFiles
from viewer.recording.recorder import NO_CENSUS, Launch, Program, Request, StreamFilter

_VARIABLE = "JAVA_TOOL_OPTIONS"
_SEARCH_SECONDS = 0.2
_GREETING = re.compile(rb"Picked up JAVA_TOOL_OPTIONS: ")
_ANY_LINE = re.compile(rb".*")


def launch_through_environment(request: Request, command: Sequence[str]) -> Launch:
    own_options = [request.environment.get(name, "") for name in OPTION_VARIABLES]
    added = [flags.LISTEN]
    if not _may_start_jdk_8(command, request.environment):  # It refuses to start with -Xlog.
        added.append(flags.log_flag(_files_of(request.stem, "%p").log))
        if not any("FlightRecorderOptions" in options for options in own_options):
            added.append(f"-XX:FlightRecorderOptions={flags.MORE_OLD_OBJECTS}")
    dump_flags = [] if request.breakdown == NO_CENSUS else flags.dump_flags(request.stem.parent, own_options)
    words = [request.environment.get(_VARIABLE, ""), *map(_one_word, [*added, *dump_flags])]
    jvms = _LaunchedJvms(request, guards_dumps=bool(dump_flags))
    return Launch(
        [],
        [],
        afterwards=jvms.name_the_files,
        environment={_VARIABLE: " ".join(filter(None, words))},
        filters=[StreamFilter("stderr", Path(os.devnull), _GREETING, _ANY_LINE)],
        companions=[jvms],
        programs=lambda: jvms.programs,
    )


def _one_word(flag: str) -> str:
    """Return a flag as the variable needs it, where quotes protect spaces and are then removed."""
    return "'" + flag.replace("'", "'\"'\"'") + "'" if re.search(r"""[\s"']""", flag) else flag


def _may_start_jdk_8(command: Sequence[str], environment: Mapping[str, str]) -> bool:
    """Return whether JAVA_HOME, the `java` on the PATH or the command itself is of a JDK from before the modules."""
    found = (shutil.which(name, path=environment.get("PATH")) for name in ("java", command[0]))
    homes = [Path(tool).resolve().parent.parent for tool in found if tool]
    homes += [Path(environment["JAVA_HOME"])] if environment.get("JAVA_HOME") else []
    return any((home / library).exists() for home in homes for library in ("lib/rt.jar", "jre/lib/rt.jar"))


def _files_of(stem: Path, pid: int | str) -> JvmFiles:
    return JvmFiles(Path(f"{stem}-jvm{pid}"))


class _LaunchedJvm(JvmCompanion):
    """Switches on what the variable could not. A build tool is left in peace while a JVM of its own runs."""

    def __init__(self, request: Request, jvm: psutil.Process, *, guards_the_dump: bool) -> None:
        if not (command := jvm.cmdline()):  # It has just ended.
            raise psutil.NoSuchProcess(jvm.pid)
        self._wants_a_recording, self._knows_the_commands = request.breakdown != NO_CENSUS, False
        super().__init__(
            _files_of(request.stem, jvm.pid),
            takes_censuses=request.breakdown != NO_CENSUS,
            guards_the_dump=guards_the_dump and not flags.decides_on_dumps(command),
        )
        self.process, self.name, self.is_build_tool = jvm, program_name(command), is_build_tool(command)
        self.runs_a_program = runs_a_program(command)
        self._has_own_recording = any("FlightRecord" in word for word in command)

    def start(self, tree: ProcessTree) -> None:
        super().start(tree)
        if not self.files.log.exists():
            self.start_log(self.process)
        self._switch_on_when_ready()

    def take_census(self) -> float | None:
        if self.is_build_tool and any(map(is_listening, self.process.children(recursive=True))):
            return None
        self._switch_on_when_ready()
        return super().take_census()

    def _switch_on_when_ready(self) -> None:
        """A JVM listens before it has started, and learns the recorder's commands a moment before they work."""
        if not self._wants_a_recording:
            return
        if not self._knows_the_commands:
            self._knows_the_commands = "JFR.start" in ask(self.process, "help")
            return
        self._wants_a_recording = False
        if not self._has_own_recording:
            ask(self.process, f"JFR.configure repositorypath={flags.quoted(self.files.repository)}")
        self.start_flight_recording(self.process, flags.RECORDING_NAME)
        if self.recording_name and version_of(self.process) < FIRST_WITH_EVENT_OPTIONS:
            complain(flags.OLD_RECORDER_WARNING)


@dataclass
class _Seen:
    """A JVM of the launcher's, and for how long it was seen to run."""

    jvm: _LaunchedJvm
    escort: Escort
    since: float
    seconds: float = 0
    has_ended: bool = False


class _LaunchedJvms(Companion):
    """Looks out for the JVMs under a launcher, and gives each a schedule of its own."""

    def __init__(self, request: Request, *, guards_dumps: bool) -> None:
        self.programs: list[Program] = []
        self._request, self._guards_dumps = request, guards_dumps
        self._seen: dict[int, _Seen] = {}
        self._ended = threading.Event()
        self._searcher: threading.Thread | None = None

    def start(self, tree: ProcessTree) -> None:
        self._searcher = threading.Thread(target=self._search, args=[tree], daemon=True)
        self._searcher.start()

    def finish(self) -> None:
        self._ended.set()
        if self._searcher:
            self._searcher.join()
        for seen in self._seen.values():
            seen.escort.finish()

    def name_the_files(self) -> None:
        """Give the program that ran longest the recording's own stem, so that its folder opens on that.

        Further programs have that stem and more, and open with it. A launcher's files open only by their names.
        """
        stem = self._request.stem
        logs = stem.parent.glob(f"{glob.escape(stem.name)}-jvm[0-9]*.gclog")
        pids = {int(log.stem.rpartition("-jvm")[2]) for log in logs} | self._seen.keys()
        programs = [self._gathered(pid) for pid in sorted(pids)]
        programs.sort(key=lambda program: (program.is_launcher, -self._seconds_of(program.pid)))
        for program in (program for program in programs if program.files):
            name = f"{program.name}-{program.pid}"
            if not self.programs and not JvmFiles(stem).written():
                new_stem = stem
            else:
                new_stem = stem.with_name(f"{'launcher' if program.is_launcher else stem.name}-{name}")
            files = [path.replace(f"{new_stem}{path.suffix}") for path in program.files]
            self.programs.append(program._replace(files=files))

    def _gathered(self, pid: int) -> Program:
        """Return one JVM's program, with all its files under one stem and private."""
        files, seen = _files_of(self._request.stem, pid), self._seen.get(pid)
        files.collect_chunks()
        with suppress(FileNotFoundError):
            files.stem.with_name(f"java_pid{pid}.hprof").rename(files.dump)
        has_collected = files.histograms.exists() or files.logs_a_collection()
        is_worth_keeping = seen.jvm.runs_a_program if seen else has_collected
        for path in filter(Path.exists, files.every):
            if is_worth_keeping and not is_free(path):
                path.chmod(PRIVATE_FILE)
            else:
                path.unlink()
        is_launcher = not has_collected or bool(seen and seen.jvm.is_build_tool)
        return Program(name=seen.jvm.name if seen else "java", files=files.written(), pid=pid, is_launcher=is_launcher)

    def _seconds_of(self, pid: int) -> float:
        return self._seen[pid].seconds if pid in self._seen else 0

    def _search(self, tree: ProcessTree) -> None:
        while not self._ended.wait(_SEARCH_SECONDS):
            for process in tree.processes():
                with suppress(psutil.Error):
                    if process.pid not in self._seen and is_listening(process):
                        self._meet(process)
            for seen in (seen for seen in self._seen.values() if not seen.has_ended):
                seen.seconds, seen.has_ended = time.monotonic() - seen.since, not seen.jvm.process.is_running()
                if seen.has_ended:
                    seen.escort.finish()

    def _meet(self, process: psutil.Process) -> None:
        jvm = _LaunchedJvm(self._request, process, guards_the_dump=self._guards_dumps)
        escort = Escort(jvm, self._request.interval)
        self._seen[process.pid] = _Seen(jvm=jvm, escort=escort, since=time.monotonic())
        escort.start(ProcessTree(process.pid, with_descendants=False), may_fail=False)
