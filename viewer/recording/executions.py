"""Record a command into a folder: one execution for each breakdown, each with its process file."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from viewer.complaints import complain
from viewer.data.errors import cause_of
from viewer.data.model.process import SUFFIX, TIMED_OUT, Process, is_status_of_a_crash
from viewer.data.reading.text import path_text
from viewer.data.shell import quoted, with_variables
from viewer.data.shown.command_lines import HIDDEN, shown_extension, shown_launch, shown_variation
from viewer.data.writing.replacing import PRIVATE_FILE
from viewer.recording.descendants import DescendantSampler
from viewer.recording.folders import exclusive_lock, unused_stem
from viewer.recording.outputs import moving_cwd_outputs, private_outputs
from viewer.recording.recorder import Launch, Program, Recorder, Request
from viewer.recording.repeated_input import RepeatedInput
from viewer.recording.watch import ExecutionOutcome, run_watched


@dataclass
class Recorded:
    """What recording one command left in its folder."""

    process: Process  # of the first execution
    process_file: Path
    last: ExecutionOutcome
    profiles: list[str] = field(default_factory=list)  # a file of each execution, which opens its siblings too


@dataclass
class Variant:
    """The user's command, with one set of flags of --vary or with none."""

    command: list[str]
    flags: list[str]  # as given, settings included
    settings: dict[str, str]  # of the environment
    recorder: Recorder
    breakdowns: list[str]
    batch: str
    asked_breakdowns: list[str]  # by --by, which `breakdowns` has with the default filled in
    joins_a_run: bool = False  # The folder has the first execution already.
    asked_interval: float | None = None  # by --interval

    def files_in(self, folder: Path) -> Iterator[Path]:
        """Yield the files that recording into a folder would write."""
        for request in self._requests(folder, interval=0):
            yield from self.recorder.launch(request).outputs
            yield Path(f"{request.stem}{SUFFIX}")

    def _requests(self, folder: Path, interval: float) -> Iterator[Request]:
        for index, breakdown in enumerate(self.breakdowns):
            is_first = not (index or self.joins_a_run)
            stem = folder / (self.recorder.name if is_first else f"{self.recorder.name}-{breakdown}")
            stem = unused_stem(stem) if self.joins_a_run else stem
            yield Request(stem, breakdown, interval, is_first, os.environ | self.settings)

    def record(self, folder: Path, interval: float, given: RepeatedInput) -> Recorded:
        recorded = None
        for request in self._requests(folder, interval):
            launch = self.recorder.launch(request)
            process, outcome = self._execute(launch, given)
            keep(process, process_file := Path(f"{request.stem}{SUFFIX}"))
            recorded = recorded or Recorded(process, process_file, outcome)
            recorded.last = outcome._replace(exit_status=outcome.exit_status or recorded.last.exit_status)
            recorded.profiles += profiles_of(launch)
            if not _is_worth_running_again(process):
                break
        assert recorded is not None
        return recorded

    def _execute(self, launch: Launch, given: RepeatedInput) -> tuple[Process, ExecutionOutcome]:
        complain(self._shown(launch))
        descendants = DescendantSampler()
        if launch.starts_others:
            launch = launch._replace(companions=[descendants, *launch.companions])
        with self.recorder.executable.open("rb") as executable:
            checksum = hashlib.file_digest(executable, "sha256").hexdigest()
        with exclusive_lock(self.recorder), private_outputs(launch), moving_cwd_outputs(launch):
            date = datetime.now().astimezone().isoformat(timespec="milliseconds")
            outcome = run_watched(launch, {**os.environ, **self.settings, **launch.environment}, given)
        if launch.is_emulated:
            outcome = outcome._replace(peak_rss=0, samples=[])
        try:
            if launch.afterwards:
                launch.afterwards()
        except OSError as error:
            complain(f"{error.filename} cannot be written: {cause_of(error)}.")
        if launch.starts_others:
            outcome = descendants.outcome_of(next((program.pid for program in _proper_programs(launch)), 0), outcome)
        process = Process(
            command=stored_command(self.command),
            launched=self.recorder.launched,
            flags=" ".join(stored_command(self.flags)),
            breakdowns=self.asked_breakdowns,
            interval=self.asked_interval,
            directory=path_text(str(Path.cwd())),
            executable_sha256=checksum,
            batch=self.batch,
            date=date,
            exit_status=outcome.exit_status,
            was_stopped=outcome.was_stopped,
            wall_seconds=outcome.wall_seconds,
            cpu_seconds=outcome.cpu_seconds,
            peak_rss=outcome.peak_rss,
            peak_rss_is_sampled=outcome.peak_rss_is_sampled,
            samples=outcome.samples,
        )
        return process, outcome

    def _shown(self, launch: Launch) -> str:
        """Return the command for standard error, which CI keeps in its log, with what may be secret hidden."""
        inherited = os.environ | self.settings
        varied = [f"{name}={value}" for name, value in self.settings.items() if name not in launch.environment]
        words = launch.brief.words if launch.brief else launch.words
        words = shown_launch(words, [*self.command, *self.flags], self.recorder.launched)
        command = " ".join(word if HIDDEN in word else quoted(word) for word in words)
        if launch.brief:
            command += f", with flags for {launch.brief.purpose}"
        assignments = shown_variation(varied)
        if launch.starts_others:  # The settings of every runtime would fill the screen.
            command += f", with {', '.join(launch.environment)} set"
        else:
            added = launch.environment.items()
            assignments += [f"{name}={shown_extension(value, inherited.get(name, ''))}" for name, value in added]
        return with_variables(assignments, command).replace(quoted(HIDDEN), HIDDEN)


def _is_worth_running_again(process: Process) -> bool:
    """Return whether a program may have done its work, as a linter has whatever its status."""
    was_stopped = process.was_stopped or process.exit_status == TIMED_OUT
    return not (was_stopped or is_status_of_a_crash(process.exit_status) or process.may_have_failed_at_once)


def _proper_programs(launch: Launch) -> list[Program]:
    """Return the programs that were recorded. Launchers count only if there is no other."""
    programs = launch.programs()
    return [program for program in programs if not program.is_launcher] or programs


def profiles_of(launch: Launch) -> list[str]:
    """Return a file of each program that was recorded, which opens its siblings too."""
    groups = [program.files for program in _proper_programs(launch)] or [launch.outputs]
    written = ([str(path) for path in files if path.exists() and path.stat().st_size] for files in groups)
    return [files[0] for files in written if files]


def stored_command(words: list[str]) -> list[str]:
    """Return the words as JSON can hold them, since an argument may be any bytes."""
    return [path_text(word) for word in words]


def keep(process: Process, path: Path) -> None:
    try:
        path.touch(PRIVATE_FILE)
        process.write(path)
    except OSError as error:
        complain(f"{path} cannot be written: {cause_of(error)}.")
