"""Run a program with heaptrack's library in it, and compress the raw events as they come through a pipe."""

import os
import select
import shutil
import sys
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from viewer.data.reading.unpack import zstd
from viewer.data.writing.replacing import PRIVATE_FILE
from viewer.data.writing.temporary import private_folder
from viewer.recording.companion import Companion, ProcessTree
from viewer.recording.heaptrack.interpreting import interpret
from viewer.recording.recorder import Launch, Request

_FOLDERS = ("lib", "lib64", "lib/*-linux-*", "libexec")  # of its parts, under the prefix of its script
_ELF_CLASS, _ELF_MACHINE = slice(4, 6), slice(18, 20)
_HEADER_BYTES = 1 << 16  # in which an executable names its loader
_READ_BYTES = 1 << 20
_POLL_SECONDS = 0.05
_GATHER_SECONDS = 0.002  # Waking for each of heaptrack's writes of 4 KiB would cost more than compressing them.


class Heaptrack:
    """An installation of heaptrack."""

    def __init__(self, library: Path, interpreter: Path) -> None:
        self._library, self._interpreter = library, interpreter

    def can_enter(self, executable: Path) -> bool:
        """Return whether the loader of the GNU C library starts a program, and can preload the library into it."""
        with executable.open("rb") as program, self._library.open("rb") as library:
            theirs, ours = program.read(_HEADER_BYTES), library.read(_ELF_MACHINE.stop)
        is_dynamic = b"/ld-linux" in theirs or b"/ld64.so" in theirs
        return is_dynamic and all(theirs[field] == ours[field] for field in (_ELF_CLASS, _ELF_MACHINE))

    def launch(self, command: Sequence[str], request: Request) -> Launch:
        # heaptrack's own viewers go by the suffix. zstd would pack a regular program's events past the reader's limit.
        profile, raw = Path(f"{request.stem}.heaptrack.gz"), Path(f"{request.stem}.raw.zst")
        preloaded = f"{self._library} {request.environment.get('LD_PRELOAD', '')}".strip()
        return Launch(
            list(command),
            [profile, raw],
            environment={"LD_PRELOAD": preloaded, "DUMP_HEAPTRACK_OUTPUT": str(self._pipe)},
            companions=[_RawWriter(self._pipe, raw)],
            afterwards=partial(interpret, self._interpreter, raw, profile),
            is_emulated=True,  # heaptrack reads the resident size itself, on the clock of its events.
        )

    @cached_property
    def _pipe(self) -> Path:
        """It must be there before the program starts, and serves one execution after the other."""
        folder = private_folder()
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        os.mkfifo(folder / "events", PRIVATE_FILE)
        return folder / "events"


def find_heaptrack() -> Heaptrack | None:
    if sys.platform != "linux" or not (script := shutil.which("heaptrack")):
        return None
    prefix = Path(script).resolve().parent.parent

    def part(name: str) -> Path | None:
        return next((path for folder in _FOLDERS for path in prefix.glob(f"{folder}/heaptrack/**/{name}")), None)

    library, interpreter = part("libheaptrack_preload.so"), part("heaptrack_interpret")
    return Heaptrack(library, interpreter) if library and interpreter else None


class _RawWriter(Companion):
    """Empties the pipe into a file. It does not wait for the pipe's end, which a forked child may hold open."""

    def __init__(self, pipe: Path, raw: Path) -> None:
        self._pipe, self._raw = pipe, raw
        self._has_ended = threading.Event()
        self._thread = threading.Thread(target=self._copy, daemon=True)
        self._error: OSError | None = None

    def start(self, tree: ProcessTree) -> None:
        self._thread.start()

    def finish(self) -> None:
        self._has_ended.set()
        if self._thread.is_alive():
            self._thread.join()
        if self._error:
            raise self._error

    def _copy(self) -> None:
        blocks = self._blocks()
        try:
            if first := next(blocks, None):
                with zstd.open(self._raw, "wb", level=1) as file:
                    file.write(first)
                    file.writelines(blocks)
        except OSError as error:
            self._error = error
            for _ in blocks:  # The program would stop at a pipe that nobody reads.
                pass

    def _blocks(self) -> Iterator[bytes]:
        import fcntl

        # Opened for writing too, it neither waits for a program that never opens it, nor ends before one does.
        with self._pipe.open("r+b", buffering=0) as pipe:
            with suppress(OSError):  # The system may allow less.
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _READ_BYTES)
            while not self._has_ended.wait(_GATHER_SECONDS):
                if select.select([pipe], [], [], _POLL_SECONDS)[0]:
                    yield pipe.read(_READ_BYTES)
            if select.select([pipe], [], [], 0)[0]:
                yield pipe.read(_READ_BYTES)
