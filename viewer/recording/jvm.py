"""Record a Java program: ask its JVM for its version, and add the flags that this version has."""

import re
import secrets
import shutil
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.data.importers.jvm.setup import FIRST_WITH_EVENT_OPTIONS, LAST_WITH_LEGACY_LOG, major_version
from viewer.data.writing.replacing import PRIVATE_FILE, is_free
from viewer.recording.recorder import NO_CENSUS, Launch, Recorder, Request

_PROBE_SECONDS = 60
_VERSION = re.compile(r'version "([^"]+)"')
_COLLECTOR = re.compile(r"-XX:\+Use(?:Serial|Parallel|ParallelOld|ParNew|ConcMarkSweep|G1|Z|Shenandoah|Epsilon)GC")
#: The launcher's options whose value is the next word.
_TAKE_A_VALUE = (
    *("-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--source"),
    *("--add-modules", "--limit-modules", "--add-exports", "--add-opens", "--add-reads", "--patch-module"),
    "--enable-native-access",
)
_NAME_THE_PROGRAM = ("-jar", "-m", "--module")
#: These events describe the machine, and may hold passwords. Nothing here shows them, so they are not recorded.
_PRIVATE_EVENTS = (
    *("InitialEnvironmentVariable", "InitialSystemProperty", "InitialSecurityProperty", "SecurityPropertyModification"),
    *("SystemProcess", "ProcessStart", "NativeLibrary", "JavaAgent", "NativeAgent", "StringFlag"),
)
#: The starts of the lines that a JVM prints whatever is wrong with its flags.
_NO_COMPLAINT = ("Picked up", "Error: Could not create", "Error: A fatal", "Error occurred")


class JvmRecorder(Recorder):
    accepts = "java (the launcher itself, not a script that starts it)"
    breakdown_names = ("type", NO_CENSUS)
    # A forced count is a full collection, by the wall clock. If it outlasts the interval, the program hardly runs.
    first_interval = 0

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        options, self._program = _split_options(self.command[1:])
        if any(map(_COLLECTOR.fullmatch, flags)):  # The JVM refuses two collectors.
            options = [option for option in options if not _COLLECTOR.fullmatch(option)]
        self._options = [*options, *flags]
        self.name = self.launched = _program_name(self._program) or self.name
        printed = self._ask().stderr
        if "J9" in printed:
            raise UsageError(f"{command[0]} is IBM J9 or OpenJ9, and only the files of HotSpot can be read.")
        if not ((match := _VERSION.search(printed)) and (version := major_version(match[1]))):
            raise UsageError(f"`{command[0]} -version` gives no version, so its flags are unknown.")
        self._version = version
        if flags:
            self.refusal = self._complaint([option for option in options if option.startswith(("-XX:", "-Xm"))], flags)

    @staticmethod
    def recognises(executable: Path) -> bool:
        return executable.stem in ("java", "javaw")

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        if unknown := set(wanted) - set(self.breakdown_names):
            raise UsageError(f"A JVM has no census by {min(unknown)}. Use --by type, or --by none for a GC log alone.")
        return list(dict.fromkeys(wanted or ["type" if census_by_default else NO_CENSUS]))

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        warnings = []
        if self._own_legacy_log:
            warnings.append(f"JDK 8 writes only one GC log, so {self._own_legacy_log} gets its lines only at the end.")
        if set(breakdowns) == {NO_CENSUS}:
            return warnings
        if not self._has_flight_recorder:
            warnings.append("This JVM has no flight recorder, so only its GC log is recorded.")
        elif self._version < FIRST_WITH_EVENT_OPTIONS:
            warnings.append(
                f"Before JDK {FIRST_WITH_EVENT_OPTIONS}, the flight recorder counts no live classes, records the "
                "environment, and greets on standard output. With --by none it stays off."
            )
        return warnings

    def launch(self, request: Request) -> Launch:
        # Not `.log`, which the program may give to a file of its own while it runs.
        log, recording = Path(f"{request.stem}.gclog"), Path(f"{request.stem}.jfr")
        added = self._log_flags(log)
        repository = request.stem.with_name(f"chunks-{secrets.token_hex(4)}")
        if request.breakdown != NO_CENSUS and self._has_flight_recorder:
            added += self._recording_flags(recording, request.interval)
            if not any(option.startswith("-XX:FlightRecorderOptions") for option in self._options):
                added.append(f"-XX:FlightRecorderOptions=repository={_quoted(repository)}")

        def afterwards() -> None:
            _collect_chunks(repository, recording)
            if self._own_legacy_log and log.exists():
                with Path(self._own_legacy_log).open("ab") as own_log:
                    own_log.write(log.read_bytes())

        words = [self.command[0], *self._options, *added, *self._program]
        return Launch(words, [log, recording], afterwards=afterwards)

    @property
    def _own_legacy_log(self) -> str:
        """The file of the command's own -Xloggc, where the recording's log overrides it."""
        logs = [option.removeprefix("-Xloggc:") for option in self._options if option.startswith("-Xloggc:")]
        return logs[-1] if logs and self._version <= LAST_WITH_LEGACY_LOG else ""

    def _log_flags(self, log: Path) -> list[str]:
        if self._version <= LAST_WITH_LEGACY_LOG:
            details = ("PrintGCDetails", "PrintGCDateStamps", "PrintGCApplicationStoppedTime")
            return [f"-Xloggc:{log}", *(f"-XX:+{detail}" for detail in details), "-XX:-UseGCLogFileRotation"]
        return [f"-Xlog:gc*,safepoint:file={_quoted(log)}:time,uptime,level,tags:filecount=0"]

    def _recording_flags(self, recording: Path, interval: float) -> list[str]:
        options = [f"filename={_quoted(recording)}", "settings=profile", "dumponexit=true", "path-to-gc-roots=true"]
        if self._version < FIRST_WITH_EVENT_OPTIONS:
            return [f"-XX:StartFlightRecording={','.join(options)}"]
        options.append("jdk.ObjectCountAfterGC#enabled=true")
        # With a plus, a JVM that lacks the event does not complain.
        options += [f"+jdk.{event}#enabled=false" for event in _PRIVATE_EVENTS]
        if interval:
            options += ["jdk.ObjectCount#enabled=true", f"jdk.ObjectCount#period={max(round(interval * 1000), 1)}ms"]
        # Its greeting would land in the program's standard output.
        return [f"-XX:StartFlightRecording={','.join(options)}", "-Xlog:jfr+startup=off"]

    @cached_property
    def _has_flight_recorder(self) -> bool:
        """JDK 8 has one from update 262 on, and a runtime image may leave its module out."""
        if self._version <= LAST_WITH_LEGACY_LOG:
            return not self._ask("-XX:+FlightRecorder").returncode
        return "jdk.jfr@" in self._ask("--list-modules").stdout

    def _complaint(self, options: Sequence[str], flags: Sequence[str]) -> str:
        """Return what the JVM says against these flags, when it is only asked for its version."""
        answer = self._ask(*options, *flags)
        said = [line for line in (answer.stdout + answer.stderr).splitlines() if not line.startswith(_NO_COMPLAINT)]
        return f"the JVM says: {said[0] if said else f'exit status {answer.returncode}'}" if answer.returncode else ""

    def _ask(self, *flags: str) -> subprocess.CompletedProcess[str]:
        return self.probe([*flags, "-version"], _PROBE_SECONDS)


def _collect_chunks(repository: Path, recording: Path) -> None:
    """Make the recording from the chunks that a killed JVM has left, and remove their folder."""
    if (chunks := sorted(repository.glob("*/*.jfr"))) and is_free(recording):
        recording.touch(PRIVATE_FILE)
        with recording.open("wb") as whole:
            for chunk in chunks:
                whole.write(chunk.read_bytes())
    shutil.rmtree(repository, ignore_errors=True)


def _split_options(words: list[str]) -> tuple[list[str], list[str]]:
    """Return the JVM's options, and the words from the main class, jar or module on."""
    at = 0
    while at < len(words) and words[at].startswith("-") and words[at].partition("=")[0] not in _NAME_THE_PROGRAM:
        at += 2 if words[at] in _TAKE_A_VALUE else 1
    return words[:at], words[at:]


def _program_name(program: list[str]) -> str:
    """Return `Shop` for `shop.Shop`, `app` for `-jar lib/app.jar`, and `Main` for `-m app/com.app.Main`."""
    main = next((word.removeprefix("--module=") for word in program if not re.fullmatch(r"-[-\w]+", word)), "")
    name = Path(main).name
    name = Path(name).stem if name.endswith((".jar", ".war", ".java")) else name.rpartition(".")[2]
    return re.sub(r"[^\w-]+", "-", name).strip("-")


def _quoted(path: Path) -> str:
    """Return a path as part of an option, in which a colon or comma would end it."""
    return f'"{path}"' if re.search(r"[:,= ]", str(path)) else str(path)
