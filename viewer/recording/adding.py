"""Record one more census of a GHC program into the folder of an earlier recording, where it joins that run."""

import hashlib
from pathlib import Path

from viewer.data.errors import Unreadable, UsageError, cause_of
from viewer.data.importers.process import decode
from viewer.data.model.process import SUFFIX, Process
from viewer.data.shell import find_program
from viewer.recording.ghc import GhcRecorder
from viewer.recording.ghc_flags import has_own_arguments, with_flags, without_census_flags


def command_to_add(command: list[str], folder: Path) -> list[str]:
    """Return the command, with the recording's arguments if it has only runtime flags.

    The program is always the one that the user has named, and never one that a file names.
    """
    earlier, executable = _first_execution(folder), find_program(command[0])
    if executable is None:
        raise UsageError(f"{command[0]}: no such program. Run this in the folder in which it was recorded.")
    try:
        if not GhcRecorder.recognises(executable):
            raise UsageError("--add-to is for programs compiled by GHC. Any other records all it can in one execution.")
        with executable.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UsageError(f"{executable} cannot be read: {cause_of(error)}.") from error
    if checksum != earlier.executable_sha256:
        raise UsageError(f"{command[0]} is not the build that {folder} has recorded. Record it anew, without --add-to.")
    if has_own_arguments(command[1:]):
        return command
    flags = GhcRecorder.runtime_flags(command[1:])
    return [command[0], *with_flags(without_census_flags(earlier.command[1:]), flags)]


def interval_to_add(folder: Path) -> float | None:
    """Return the interval between censuses that the recording found to suit its program, or else was given."""
    earlier = _first_execution(folder)
    return earlier.suited_interval or earlier.interval


def _first_execution(folder: Path) -> Process:
    try:
        return decode(min(folder.glob(f"*{SUFFIX}"), key=lambda path: len(path.name)).read_bytes())
    except (ValueError, OSError, Unreadable) as error:
        raise UsageError(f"--add-to takes a folder that `record` has filled, and {folder} is none.") from error
