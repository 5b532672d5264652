"""Run a GHC program with the most useful profiling flags that its runtime has, and open the result.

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

from viewer.cli.ghc_program import BREAKDOWNS, Program, take_breakdowns
from viewer.cli.opening import add_reading_flags, typed
from viewer.cli.terminal import complain
from viewer.cli.window import show
from viewer.data import units
from viewer.data.errors import ProfileError, UsageError, cause_of

EXAMPLES = """examples:
  heapglass record -- ./tally input.txt
  heapglass record -- ./tally +RTS -hr -hcparse
  heapglass record -o before --by cost-centre --by type -- ./tally"""
_SUFFIXES = (".eventlog", ".hp", ".prof", ".gclog")  # the one that tells most first


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FOLDER", help="default: a new PROGRAM-profile folder here"
    )
    by = f"{', '.join(BREAKDOWNS)}; each one given is a run of its own"
    parser.add_argument("--by", action="append", choices=BREAKDOWNS, metavar="BREAKDOWN", help=by)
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
    program = Program(command[0])
    asked, rest = take_breakdowns(command[1:])
    breakdowns = [program.breakdown(by) for by in dict.fromkeys([*(arguments.by or ()), *asked] or [None])]
    for advice in program.shortcomings():
        complain(advice)
    folder = _new_folder(arguments.output or Path(f"{program.name}-profile"))
    paths, status = [], 0
    for index, breakdown in enumerate(breakdowns):
        stem = folder / (f"{program.name}-{breakdown}" if index else program.name)
        flags, strays = program.flags(breakdown, stem, arguments.interval, first=not index)
        words = [command[0], "+RTS", *flags, "-RTS", *rest]
        print(f"heapglass: {shlex.join(words)}", file=sys.stderr, flush=True)
        with _alone(program), _collecting(strays):
            status = _wait(words)
        written = (Path(f"{stem}{suffix}") for suffix in _SUFFIXES)
        paths += [str(path) for path in written if path.exists() and path.stat().st_size][:1]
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


def _new_folder(wanted: Path) -> Path:
    """An earlier recording is never overwritten: the name gets a number instead."""
    try:
        for number in itertools.count(1):
            folder = wanted if number == 1 else wanted.resolve().with_name(f"{wanted.resolve().name}-{number}")
            if not folder.exists() or (folder.is_dir() and not _holds_a_recording(folder)):
                break
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {wanted} cannot be made: {cause_of(error)}.") from error
    return folder.absolute()


def _holds_a_recording(folder: Path) -> bool:
    return any(path.suffix in _SUFFIXES for path in folder.iterdir())


@contextmanager
def _alone(program: Program) -> Iterator[None]:
    """Two recordings at once would write into one file, so they take turns, by a lock on the executable."""
    if sys.platform == "win32" or not program.shares_its_files:
        yield
        return
    import fcntl

    with program.path.open("rb") as executable:
        try:
            fcntl.flock(executable, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            complain(f"Waiting for another recording of {program.name} to end.")
            fcntl.flock(executable, fcntl.LOCK_EX)
        except OSError:  # This file system has no locks.
            pass
        yield


@contextmanager
def _collecting(strays: dict[Path, Path]) -> Iterator[None]:
    """Older runtimes write some files to the working folder only. What stood there is put back afterwards."""
    moved = {stray: target for stray, target in strays.items() if stray.absolute() != target}
    kept = {stray: stray.rename(stray.with_name(f".{stray.name}.heapglass")) for stray in moved if stray.exists()}
    try:
        yield
    finally:
        for stray, target in moved.items():
            if stray.exists():
                shutil.move(stray, target)
        for stray, aside in kept.items():
            aside.rename(stray)


def _wait(words: list[str]) -> int:
    # Ctrl+C reaches the program too, which then writes its files and exits.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.run(words, check=False).returncode
    finally:
        signal.signal(signal.SIGINT, previous)
    return 128 - status if status < 0 else status
