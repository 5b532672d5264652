"""Record a command into a folder: one execution for each breakdown, each with its process file."""

import hashlib
import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from viewer.complaints import complain
from viewer.data.errors import cause_of
from viewer.data.model.process import SUFFIX, Process
from viewer.data.reading.text import path_text
from viewer.data.writing.replacing import PRIVATE_FILE
from viewer.recording.folders import exclusive_lock
from viewer.recording.outputs import moving_cwd_outputs, private_outputs
from viewer.recording.recorder import Launch, Recorder, Request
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

    def files_in(self, folder: Path) -> Iterator[Path]:
        """Yield the files that recording into a folder would write."""
        for request in self._requests(folder, interval=0):
            yield from self.recorder.launch(request).outputs
            yield Path(f"{request.stem}{SUFFIX}")

    def _requests(self, folder: Path, interval: float) -> Iterator[Request]:
        for index, breakdown in enumerate(self.breakdowns):
            stem = folder / (f"{self.recorder.name}-{breakdown}" if index else self.recorder.name)
            yield Request(stem, breakdown, interval, not index, os.environ | self.settings)

    def record(self, folder: Path, interval: float, given: RepeatedInput) -> Recorded:
        recorded = None
        for request in self._requests(folder, interval):
            launch = self.recorder.launch(request)
            process, outcome = self._execute(launch, given)
            keep(process, process_file := Path(f"{request.stem}{SUFFIX}"))
            recorded = recorded or Recorded(process, process_file, outcome)
            recorded.last = outcome
            recorded.profiles += profiles_of(launch)
            if outcome.exit_status or outcome.was_stopped:
                break
        assert recorded is not None
        return recorded

    def _execute(self, launch: Launch, given: RepeatedInput) -> tuple[Process, ExecutionOutcome]:
        settings = {**self.settings, **launch.environment}
        assignments = "".join(f"{name}={shlex.quote(value)} " for name, value in settings.items())
        print(f"heapglass: {assignments}{shlex.join(launch.words)}", file=sys.stderr, flush=True)
        with self.recorder.executable.open("rb") as executable:
            checksum = hashlib.file_digest(executable, "sha256").hexdigest()
        with exclusive_lock(self.recorder), private_outputs(launch), moving_cwd_outputs(launch):
            date = datetime.now().astimezone().isoformat(timespec="milliseconds")
            outcome = run_watched(launch, os.environ | settings, given)
        if launch.is_emulated:
            outcome = outcome._replace(peak_rss=0, samples=[])
        try:
            if launch.afterwards:
                launch.afterwards()
        except OSError as error:
            complain(f"{error.filename} cannot be written: {cause_of(error)}.")
        process = Process(
            command=stored_command(self.command),
            launched=self.recorder.launched,
            flags=" ".join(stored_command(self.flags)),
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


def profiles_of(launch: Launch) -> list[str]:
    """Return a file of each program that was recorded, which opens its siblings too. Launchers count only if alone."""
    programs = launch.programs()
    proper = [program for program in programs if not program.is_launcher]
    groups = [program.files for program in proper or programs] or [launch.outputs]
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
