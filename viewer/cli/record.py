"""Run a program with the most useful profiling flags that its runtime has, and open the result.

The program's input, output and exit status pass through. Ctrl+C stops it and keeps the profile."""

import argparse
import itertools
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from viewer.cli.opening import add_reading_flags, typed
from viewer.cli.terminal import complain
from viewer.cli.window import show
from viewer.data import units
from viewer.data.errors import ProfileError, UsageError, cause_of
from viewer.data.importers import recorders
from viewer.data.loading.detect import detect_or_none
from viewer.data.model.recorder import Launch, Recorder, Request

EXAMPLES = """examples:
  heapglass record -- ./tally input.txt
  heapglass record -- ./tally +RTS -hr -hcparse
  heapglass record --by none -- ./tally
  heapglass record -o before --by cost-centre --by type -- ./tally"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FOLDER", help="default: a new PROGRAM-profile folder here"
    )
    breakdowns = list(dict.fromkeys(name for recorder in recorders() for name in recorder.breakdown_names))
    by = f"{', '.join(breakdowns)}; each one given is a run of its own; --by none takes no census"
    parser.add_argument("--by", action="append", choices=breakdowns, metavar="BREAKDOWN", help=by)
    every = "between censuses (default 20ms); lengthen it for a large heap"
    parser.add_argument("--interval", type=typed(units.parse_time), default=0.02, metavar="TIME", help=every)
    parser.add_argument("--no-open", action="store_true", help="only record")
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- PROGRAM ARGS")
    parser.set_defaults(follow=False)
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if not command:
        raise UsageError("Name the program to run: heapglass record -- ./program ARGS")
    recorder = _recorder_for(command)
    breakdowns = recorder.breakdowns(arguments.by or [])
    for warning in recorder.warnings:
        complain(warning)
    folder = _new_folder(arguments.output or Path(f"{recorder.name}-profile"))
    paths, status = [], 0
    for index, breakdown in enumerate(breakdowns):
        stem = folder / (f"{recorder.name}-{breakdown}" if index else recorder.name)
        launch = recorder.launch(Request(stem, breakdown, arguments.interval, first=not index))
        print(f"heapglass: {shlex.join(launch.words)}", file=sys.stderr, flush=True)
        with _exclusive_lock(recorder), _collecting_strays(launch):
            status = _wait(launch.words)
        _finish(launch)
        # One file of an execution opens its siblings too.
        paths += [str(path) for path in launch.outputs if path.exists() and path.stat().st_size][:1]
        if status:
            break
    if not paths:
        complain(f"The program wrote no profile into {folder}.")
        return status or 2
    complain(f"The recording is in {folder}")
    try:
        if not arguments.no_open:
            show(paths, arguments, sys.stderr)
    except ProfileError as error:
        complain(str(error))
    return status


def _finish(launch: Launch) -> None:
    try:
        if launch.afterwards:
            launch.afterwards()
    except OSError as error:
        complain(f"{error.filename} cannot be written: {cause_of(error)}.")


def _recorder_for(command: list[str]) -> Recorder:
    name = command[0]
    # Windows finds program.exe for a bare name, but before Python 3.12 not for one with a folder.
    executable = shutil.which(name) or (shutil.which(f"{name}.exe") if sys.platform == "win32" else None)
    if executable is None:
        near = f" Did you mean ./{name}?" if Path(name).is_file() and "/" not in name else ""
        raise UsageError(f"{name}: no such program.{near}")
    try:
        recorder = next((known for known in recorders() if known.recognises(Path(executable))), None)
    except OSError as error:
        raise UsageError(f"{executable} cannot be read: {cause_of(error)}.") from error
    if recorder is None:
        raise UsageError(f"{name} is not {' or '.join(known.accepts for known in recorders())}.")
    return recorder(Path(executable).absolute(), command)


def _new_folder(wanted: Path) -> Path:
    """Make the folder. If it holds a profile, make one with a number after its name instead."""
    try:
        for number in itertools.count(1):
            folder = wanted if number == 1 else wanted.resolve().with_name(f"{wanted.resolve().name}-{number}")
            if not folder.exists() or (folder.is_dir() and not any(map(detect_or_none, folder.iterdir()))):
                break
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {wanted} cannot be made: {cause_of(error)}.") from error
    return folder.absolute()


@contextmanager
def _exclusive_lock(recorder: Recorder) -> Iterator[None]:
    """Lock the executable, if two recordings at once would write to the same file in the working folder."""
    if sys.platform == "win32" or not recorder.shares_its_files:
        yield
        return
    import fcntl

    with recorder.executable.open("rb") as executable:
        try:
            fcntl.flock(executable, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            complain(f"Waiting for another recording of {recorder.name} to end.")
            fcntl.flock(executable, fcntl.LOCK_EX)
        except OSError:  # This file system has no locks.
            pass
        yield


@contextmanager
def _collecting_strays(launch: Launch) -> Iterator[None]:
    """Move the files that the runtime writes to the working folder, and put back what stood there before."""
    to_move = {stray: target for stray, target in launch.strays.items() if stray.absolute() != target}
    backups = {stray: stray.rename(stray.with_name(f".{stray.name}.heapglass")) for stray in to_move if stray.exists()}
    try:
        yield
    finally:
        for stray, target in to_move.items():
            if stray.exists():
                shutil.move(stray, target)
        for stray, aside in backups.items():
            aside.rename(stray)


def _wait(words: list[str]) -> int:
    # Ctrl+C reaches the program too, which then writes its files and exits.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.run(words, check=False).returncode
    finally:
        signal.signal(signal.SIGINT, previous)
    return 128 - status if status < 0 else status
