"""Run a native program under Valgrind's massif."""

from collections.abc import Sequence
from pathlib import Path

from viewer.recording.recorder import Launch, Request


def launch(command: Sequence[str], flags: Sequence[str], request: Request) -> Launch:
    output = Path(f"{request.stem}.massif")
    # A child that the program forks would write to the same file, but the program itself usually ends last.
    own_flags = ["--time-unit=ms", "--detailed-freq=1", f"--massif-out-file={str(output).replace('%', '%%')}"]
    # Only by its folder can the header of a library be told from one of the program's own.
    valgrind = ["valgrind", "-q", "--tool=massif", "--fullpath-after="]
    return Launch([*valgrind, *own_flags, *flags, *command], [output], is_emulated=True)
