"""What is asked of one JVM while it runs: class histograms, and the paths that hold its old objects."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime

import psutil

from viewer.complaints import complain
from viewer.data.errors import UsageError
from viewer.data.importers.jvm.setup import LAST_WITH_LEGACY_LOG
from viewer.data.writing.replacing import PRIVATE_FILE, PRIVATE_FOLDER
from viewer.recording.companion import Companion, ProcessTree, cpu_time
from viewer.recording.jvm import flags
from viewer.recording.jvm.commands import ask, is_listening, version_of
from viewer.recording.jvm.files import JvmFiles

_CENSUSES_BEFORE_PATHS = 4  # Until then few objects are old.
#: Paths are due when the recording and the live heap have grown by one of these pairs of factors since the last ones.
#: So a leak has paths from late in the run, however long that is, and a level heap is spared their cost.
_GROWTH_FOR_PATHS = ((1.5, 1.02), (1.1, 1.3))
_LEAST_LIVE_FOR_PATHS = 5_000_000  # bytes; the JVM and its recorder alone keep nearly that much
_SHORT_RUN = 30  # seconds from the first census, since a busy machine may spend half of that on the JVM's start
#: Native code that holds an array, as in unzipping, makes a JVM skip the histogram's collection with this warning.
_NOT_COLLECTED = b"GC locker is held"
_PLAIN_STDOUT_LOG = re.compile(r"#0: stdout all=warning(?:,(?!gc)[\w+*]+=\w+)* ([\w,]+)")
_FALL = 0.9  # of the last census
_USER_THREAD = re.compile(r'^"(.*)" #\d+ (?:\[\d+\] )?prio=', re.MULTILINE)  # Any other has `daemon` there.
_TOTAL = re.compile(r"\nTotal +\d+ +(\d+)")
_SHRINK_FLAG = "MaxHeapFreeRatio"


class JvmCompanion(Companion):
    """Takes the censuses of the first listening JVM of a process tree, and undoes what it has switched on there."""

    def __init__(self, files: JvmFiles, *, takes_censuses: bool, guards_the_dump: bool = False) -> None:
        self.files = files
        self.recording_name: str | None = None  # of the flight recording, while one runs
        self.awaits_the_recorder = False  # which starts before `main`, and slowly on a busy machine
        self._takes_censuses, self._guards_the_dump = takes_censuses, guards_the_dump
        self._tree, self._undo = ProcessTree(None), ExitStack()
        self._censuses, self._age_at_paths, self._started = 0, 0.0, time.monotonic()
        self._live = self._live_at_paths = 0
        self._first_census: float | None = None
        self._dumps_at_death = True

    def start(self, tree: ProcessTree) -> None:
        self._tree, self._started = tree, time.monotonic()

    def take_census(self) -> float | None:
        if not self._takes_censuses:
            return 0
        if self.awaits_the_recorder and not any(self.files.repository.glob("*/*.jfr")):
            return None
        jvm = self._jvm()
        self._guard_the_dump(jvm)
        cost = self._count_classes(jvm)
        age = time.monotonic() - self._started
        if self._are_paths_due(age):
            self._age_at_paths, self._live_at_paths = age, self._live
            self._write_paths(jvm)
        return cost

    def finish(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._undo.close()

    def start_log(self, jvm: psutil.Process) -> None:
        """Switch on a GC log beside any that the JVM has. JDK 8 cannot, and its flight recording has the pauses."""
        if version_of(jvm) > LAST_WITH_LEGACY_LOG:
            command = f"VM.log output={flags.quoted(self.files.log)}"
            self._undo.callback(ask, jvm, f"{command} what=all=off")
            options = f"what={flags.LOG_TAGS} decorators={flags.LOG_DECORATORS} output_options=filecount=0"
            if reply := ask(jvm, f"{command} {options}").strip():
                raise UsageError(f"the JVM {jvm.pid} starts no GC log: {reply.splitlines()[0]}")

    def start_flight_recording(self, jvm: psutil.Process, name: str) -> None:
        options = flags.recording_options(
            self.files.recording, version_of(jvm), name=name, with_paths=self._takes_censuses
        )
        self._undo.callback(ask, jvm, f"JFR.stop name={name}")
        reply = ask(jvm, f"JFR.start {' '.join(options)}").strip()
        if "Started recording" in reply:
            self.recording_name = name
        elif "Shutdown in progress" not in reply:
            said = reply.partition("\n")[0]
            complain(f"The JVM {jvm.pid} starts no flight recording, so nothing shows where objects are made: {said}")

    def _jvm(self) -> psutil.Process:
        if jvm := next(filter(is_listening, self._tree.processes()), None):
            return jvm
        raise psutil.NoSuchProcess(0)

    def _count_classes(self, jvm: psutil.Process) -> float:
        """Add a class histogram under its date, and return the seconds that it cost."""
        logged_before = self.files.log_size()
        started, cpu_before = time.monotonic(), cpu_time(jvm)
        self._first_census = self._first_census or started
        with _keeping_the_heaps_size(jvm), _without_gc_warnings(jvm):
            table = ask(jvm, "GC.class_histogram")
            seconds, date = time.monotonic() - started, datetime.now().astimezone()
            cpu_seconds = cpu_time(jvm) - cpu_before
        if not (total := _TOTAL.search(table)):  # It ended meanwhile.
            raise psutil.NoSuchProcess(jvm.pid)
        has_garbage = _NOT_COLLECTED in self.files.log_from(logged_before)
        # Once `main` has returned, what it held is gone, and a leak would look as if it had been given back.
        is_after_the_end = int(total[1]) < _FALL * self._live and _is_shutting_down(jvm)
        if not (has_garbage or is_after_the_end):
            self.files.histograms.touch(PRIVATE_FILE)
            with self.files.histograms.open("ab") as file:
                file.write(f"{date.isoformat(timespec='milliseconds')}\n{table}".encode(errors="surrogateescape"))
            self._censuses, self._live = self._censuses + 1, int(total[1])
        # On a busy machine most of that time is spent waiting for a processor, and a short run would get too few.
        return min(seconds, cpu_seconds) if started - self._first_census < _SHORT_RUN else seconds

    def _are_paths_due(self, age: float) -> bool:
        has_grown = any(
            age >= older * self._age_at_paths and self._live >= larger * self._live_at_paths
            for older, larger in _GROWTH_FOR_PATHS
        )
        return has_grown and self._censuses >= _CENSUSES_BEFORE_PATHS and self._live >= _LEAST_LIVE_FOR_PATHS

    def _write_paths(self, jvm: psutil.Process) -> None:
        """Have the recording note who holds its old objects. At exit, what only a running method held is gone.

        A dump adds them to the recording itself, so its own file is not needed.
        """
        if self.recording_name:
            self.files.repository.mkdir(PRIVATE_FOLDER, exist_ok=True)
            unneeded = self.files.repository / "paths.jfr"
            options = f"name={self.recording_name} filename={flags.quoted(unneeded)} maxage=1s path-to-gc-roots=true"
            ask(jvm, f"JFR.dump {options}")
            unneeded.unlink(missing_ok=True)

    def _guard_the_dump(self, jvm: psutil.Process) -> None:
        """Allow a heap dump at a death for lack of memory only while the disk has room for it."""
        has_room = flags.has_room_for_a_dump(self.files.dump, jvm.memory_info().rss)
        if self._guards_the_dump and has_room != self._dumps_at_death:
            ask(jvm, f"VM.set_flag {flags.DUMP_AT_DEATH} {str(has_room).lower()}")
            self._dumps_at_death = has_room


@contextmanager
def _keeping_the_heaps_size(jvm: psutil.Process) -> Iterator[None]:
    """Keep a full collection from shrinking the heap, after which the program would collect far more often."""
    with ExitStack() as afterwards:
        if usual := re.search(rf"\b{_SHRINK_FLAG} +:?= (\d+)", ask(jvm, "VM.flags -all")):
            afterwards.callback(ask, jvm, f"VM.set_flag {_SHRINK_FLAG} {usual[1]}")
            ask(jvm, f"VM.set_flag {_SHRINK_FLAG} 100")
        yield


@contextmanager
def _without_gc_warnings(jvm: psutil.Process) -> Iterator[None]:
    """Keep a histogram's warning out of the program's output, unless the collector logs there anyway."""
    with ExitStack() as afterwards:
        if plain := _PLAIN_STDOUT_LOG.search(ask(jvm, "VM.log list")):
            command = f"VM.log output=#0 decorators={plain[1]} what=gc="
            afterwards.callback(ask, jvm, f"{command}warning")
            ask(jvm, f"{command}error")
        yield


def _is_shutting_down(jvm: psutil.Process) -> bool:
    """Return whether a JVM runs its shutdown hooks, or has no thread left that keeps it alive."""
    threads = ask(jvm, "Thread.print")
    return "at java.lang.Shutdown." in threads or not set(_USER_THREAD.findall(threads)) - {"DestroyJavaVM"}
