"""Record a command that only starts the program, such as a script or `npm start`, through its environment."""

from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.recording.recorder import DEFAULT_CENSUS, NO_CENSUS, Launch, Program, Recorder, Request
from viewer.recording.recorders import RECORDERS


class LauncherRecorder(Recorder):
    """Sets what each runtime reads from the environment, since any of them may be started."""

    accepts = "a script or launcher"
    first_interval = 0
    why_no_profile = "It started no program that can be recorded through the environment. Name the program itself."

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        self.launched = self.name
        if flags:
            raise UsageError(
                f"{self.name} is a launcher, so {flags[0]} cannot be handed to its program. "
                "Vary a setting, as in --vary=JDK_JAVA_OPTIONS=-Xmx1g, --vary=NODE_OPTIONS=… or --vary=GOGC=200."
            )

    @staticmethod
    def recognises(executable: Path) -> bool:
        with executable.open("rb") as file:
            return file.read(2) == b"#!"

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        return list(dict.fromkeys(wanted or [DEFAULT_CENSUS if census_by_default else NO_CENSUS]))

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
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
        )
