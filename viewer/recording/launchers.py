"""Record a command that only starts the program, such as a script or `npm start`, through its environment."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.data.shell import BATCH_SUFFIXES
from viewer.recording.jvm.command_line import is_java
from viewer.recording.recorder import DEFAULT_CENSUS, NO_CENSUS, Launch, Program, Recorder, Request, holds_any
from viewer.recording.recorders import RECORDERS

#: Executables whose work is to start others. Their own memory is never what the user asks about.
_LAUNCHERS = (
    *("sh", "bash", "dash", "zsh", "ksh", "fish", "csh", "tcsh", "busybox", "cmd", "powershell", "pwsh"),
    *("env", "time", "timeout", "nice", "ionice", "nohup", "setsid", "stdbuf", "taskset", "numactl", "xargs"),
    *("make", "gmake", "just", "task", "mise", "direnv", "tini", "dumb-init"),
    *("py", "uv", "uvx", "pixi", "pnpm", "yarn", "volta", "mvnd", "cs", "scala-cli"),
)
#: What the JDK's tools, such as javac, and programs that embed a JVM call to start it.
_SIGNS_OF_A_JVM_LAUNCHER = (b"JLI_Launch\0", b"JNI_CreateJavaVM\0")
#: On Windows, pip makes of a command such as `pytest` an executable that holds its script and starts Python.
_SIGNS_OF_A_CONSOLE_SCRIPT = (b"__main__.py",)
#: Launchers through which no recording reaches the program, and what to do instead.
_REMEDIES = {
    "cabal": "Run `cabal build --enable-profiling {target}`, and then "
    '`heapglass record -- "$(cabal list-bin --enable-profiling {target})" ARGS`.',
    "stack": "Run `stack build --profile`, and then "
    '`heapglass record -- "$(stack path --profile --local-install-root)/bin/{target}" ARGS`.',
    **dict.fromkeys(
        ("runghc", "runhaskell", "ghci"),
        "Run `ghc -O -prof -fprof-auto -rtsopts Main.hs`, and then `heapglass record -- ./Main ARGS`.",
    ),
    "cargo": "Run `cargo build`, and then `heapglass record -- target/debug/NAME ARGS`.",
    **dict.fromkeys(("sudo", "doas", "su"), "Run heapglass itself as that user, and name the program."),
    **dict.fromkeys(("docker", "podman", "kubectl", "ssh"), "Run heapglass where the program runs."),
}
#: A native profiler would see only the collector of each, and nothing of the program.
_OTHER_RUNTIMES = re.compile(r"(?:ruby|perl|php|lua|luajit|julia|dotnet|mono|deno|bun|erl|beam\.smp|pypy)[\d.]*")
_TARGET = re.compile(r"[A-Za-z][\w:-]*")


def refuse_what_cannot_be_reached(command: Sequence[str]) -> None:
    """Raise `UsageError`, with the command that works, if no recording would reach the program of this one."""
    name = Path(command[0]).name.removesuffix(".exe")
    if remedy := _REMEDIES.get(name):
        target = command[2] if len(command) > 2 and _TARGET.fullmatch(command[2]) else "NAME"
        raise UsageError(f"No recording reaches a program through {name}. {remedy.format(target=target)}")
    if _OTHER_RUNTIMES.fullmatch(name):
        launcher = "cmd /c" if sys.platform == "win32" else "env"
        raise UsageError(
            f"{name} is a runtime that heapglass cannot record, and a native profiler would show none of your code. "
            f"If it only starts the program, run `heapglass record -- {launcher} {name} ARGS`."
        )


def is_compiled_launcher(executable: Path) -> bool:
    """Return whether an executable only starts the program, whichever runtime it is itself built on."""
    if is_java(executable):
        return False
    return executable.stem in _LAUNCHERS or holds_any(executable, _SIGNS_OF_A_JVM_LAUNCHER)


class LauncherRecorder(Recorder):
    """Sets what each runtime reads from the environment, since any of them may be started."""

    accepts = "a script or launcher"
    first_interval = 0
    why_no_profile = (
        "It started no program that can be recorded through the environment, or none that ran long enough to collect. "
        "Name the program itself."
    )

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        # The files of a run are known by what precedes the first dot of their names.
        self.name = self.launched = Path(command[0]).stem.strip(".").replace(".", "-")
        if flags:
            raise UsageError(
                f"{self.name} is a launcher, so flags cannot be handed to its program. "
                "Vary a setting, as in --vary=JDK_JAVA_OPTIONS=-Xmx1g, --vary=NODE_OPTIONS=… or --vary=GOGC=200."
            )

    @staticmethod
    def recognises(executable: Path) -> bool:
        if executable.suffix.lower() == ".exe":
            return holds_any(executable, _SIGNS_OF_A_CONSOLE_SCRIPT)
        with executable.open("rb") as file:
            return file.read(2) == b"#!" or executable.suffix.lower() in BATCH_SUFFIXES

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        return list(dict.fromkeys(wanted or [DEFAULT_CENSUS if census_by_default else NO_CENSUS]))

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        if self.name in ("gradle", "gradlew") and "--no-daemon" not in self.command:
            return ["Add --no-daemon. A daemon that runs already is not recorded, and a new one keeps the settings."]
        return []

    def launch(self, request: Request) -> Launch:
        parts = [part for recorder in RECORDERS if (part := recorder.through_environment(request, self.command))]

        def afterwards() -> None:
            for part in parts:
                if part.afterwards:
                    part.afterwards()

        def programs() -> list[Program]:
            return [program for part in parts for program in part.programs()]

        return Launch(
            self.command,
            [output for part in parts for output in part.outputs],
            afterwards=afterwards,
            environment={name: value for part in parts for name, value in part.environment.items()},
            filters=[stream_filter for part in parts for stream_filter in part.filters],
            companions=[companion for part in parts for companion in part.companions],
            interval=request.interval,
            programs=programs,
            starts_others=True,
        )
