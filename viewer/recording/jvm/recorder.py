"""Record a Java program: ask its JVM for its version, and add the flags that this version has."""

import re
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.data.importers.jvm.setup import FIRST_WITH_EVENT_OPTIONS, LAST_WITH_LEGACY_LOG, major_version
from viewer.recording.jvm import flags as jvm_flags
from viewer.recording.jvm.command_line import is_java, program_name, split_options
from viewer.recording.jvm.commands import OPTION_VARIABLES, is_jvm
from viewer.recording.jvm.companion import JvmCompanion
from viewer.recording.jvm.files import JvmFiles
from viewer.recording.jvm.launched import launch_through_environment
from viewer.recording.jvm.running import JvmAttachment
from viewer.recording.recorder import NO_CENSUS, Attachment, AttachTarget, BriefCommand, Launch, Recorder, Request

_PROBE_SECONDS = 60
_VERSION = re.compile(r'version "([^"]+)"')
_COLLECTOR = re.compile(r"-XX:\+Use(?:Serial|Parallel|ParallelOld|ParNew|ConcMarkSweep|G1|Z|Shenandoah|Epsilon)GC")
#: The starts of the lines that a JVM prints whatever is wrong with its flags.
_NO_COMPLAINT = ("Picked up", "Error: Could not create", "Error: A fatal", "Error occurred")


class JvmRecorder(Recorder):
    """A command that starts with `java`."""

    accepts = "java"
    breakdown_names = (jvm_flags.BY_TYPE, NO_CENSUS)
    first_interval = 0

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        options, self._program = split_options(self.command[1:])
        if any(map(_COLLECTOR.fullmatch, flags)):  # The JVM refuses two collectors.
            options = [option for option in options if not _COLLECTOR.fullmatch(option)]
        self._options = [*options, *flags]
        self.name = self.launched = program_name(self.command)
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
        return is_java(executable)

    @classmethod
    def through_environment(cls, request: Request, command: Sequence[str]) -> Launch:
        return launch_through_environment(request, command)

    @classmethod
    def attachment(cls, target: AttachTarget) -> Attachment | None:
        return JvmAttachment(target, target.process) if target.process and is_jvm(target.process) else None

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        jvm_flags.check_breakdowns(wanted)
        return list(dict.fromkeys(wanted or [jvm_flags.BY_TYPE if census_by_default else NO_CENSUS]))

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        warnings = []
        if self._own_legacy_log:
            warnings.append(f"JDK 8 writes only one GC log, so {self._own_legacy_log} gets its lines only at the end.")
        if set(breakdowns) == {NO_CENSUS}:
            return warnings
        if not self._takes_commands:
            warnings.append("With -XX:+DisableAttachMechanism no census can be taken. Leave it out to find a leak.")
        if not self._has_flight_recorder:
            warnings.append("This JVM has no flight recorder, so nothing shows where objects are made or held.")
        elif self._version < FIRST_WITH_EVENT_OPTIONS:
            warnings.append(f"{jvm_flags.OLD_RECORDER_WARNING} It also greets on standard output.")
        return warnings

    def launch(self, request: Request) -> Launch:
        files = JvmFiles(request.stem)
        added, companions = self._log_flags(files.log), []
        purposes = ["a GC log"]
        if request.breakdown != NO_CENSUS:
            inherited = [request.environment.get(name, "") for name in OPTION_VARIABLES]
            dump_flags = jvm_flags.dump_flags(files.dump, [*self._options, *inherited])
            added += [jvm_flags.LISTEN, *dump_flags]
            companion = JvmCompanion(files, takes_censuses=self._takes_commands, guards_the_dump=bool(dump_flags))
            companions.append(companion)
            if dump_flags:
                purposes.append("a heap dump if memory runs out")
            if self._has_flight_recorder:
                added += self._recording_flags(files)
                purposes.insert(1, "a flight recording")
                companion.recording_name = jvm_flags.RECORDING_NAME
                companion.awaits_the_recorder = any("repository=" in flag for flag in added)

        def afterwards() -> None:
            files.collect_chunks()
            if self._own_legacy_log and files.log.exists():
                with Path(self._own_legacy_log).open("ab") as own_log:
                    own_log.write(files.log.read_bytes())

        words = [self.command[0], *self._options, *added, *self._program]
        return Launch(
            words,
            files.outputs,
            afterwards=afterwards,
            companions=companions,
            interval=request.interval,
            programs=files.programs,
            brief=BriefCommand([self.command[0], *self._options, *self._program], _listed(purposes)),
        )

    @property
    def _takes_commands(self) -> bool:
        return "-XX:+DisableAttachMechanism" not in self._options

    @property
    def _own_legacy_log(self) -> str:
        """The file of the command's own -Xloggc, where the recording's log overrides it."""
        logs = [option.removeprefix("-Xloggc:") for option in self._options if option.startswith("-Xloggc:")]
        return logs[-1] if logs and self._version <= LAST_WITH_LEGACY_LOG else ""

    def _log_flags(self, log: Path) -> list[str]:
        if self._version <= LAST_WITH_LEGACY_LOG:
            details = ("PrintGCDetails", "PrintGCDateStamps", "PrintGCApplicationStoppedTime")
            return [f"-Xloggc:{log}", *(f"-XX:+{detail}" for detail in details), "-XX:-UseGCLogFileRotation"]
        return [jvm_flags.log_flag(log)]

    def _recording_flags(self, files: JvmFiles) -> list[str]:
        options = jvm_flags.recording_options(
            files.recording, self._version, name=jvm_flags.RECORDING_NAME, with_paths=True
        )
        added = [f"-XX:StartFlightRecording={','.join(options)}"]
        if self._version >= FIRST_WITH_EVENT_OPTIONS:  # Its greeting would land in the program's standard output.
            added.append("-Xlog:jfr+startup=off")
        if not any(option.startswith("-XX:FlightRecorderOptions") for option in self._options):
            repository = jvm_flags.quoted(files.repository)
            added.append(f"-XX:FlightRecorderOptions=repository={repository},{jvm_flags.MORE_OLD_OBJECTS}")
        return added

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


def _listed(phrases: Sequence[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last
