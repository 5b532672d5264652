"""Import many runs side by side in child processes, and keep a digest of each."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

import msgspec

from viewer.data.comparing.runs.digest import Digest, digest
from viewer.data.errors import ProfileError
from viewer.data.loading.job import STOPPED, child_request, start_child
from viewer.data.loading.load import Options, new_folder, open_run
from viewer.data.reading.text import path_text

_MOST_CHILDREN = 4  # Each may take as much as --memory-limit.


class DigestJob:
    """Starts at once. A child reads one path after another, since starting it takes longer than a small run does."""

    def __init__(self, paths: Sequence[str], options: Options) -> None:
        self.paths, self.options = list(paths), options
        self.warning = ""  # of a long wait
        self._digests: dict[int, Digest] = {}
        self._waiting = iter(range(len(self.paths)))
        self._folder = new_folder()
        self._children: list[subprocess.Popen[bytes]] = []
        self._lock, self._cancelled = threading.Lock(), False
        count = min(os.cpu_count() or 1, _MOST_CHILDREN, len(self.paths))
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @property
    def progress(self) -> float:
        return len(self._digests) / len(self.paths)

    @property
    def status(self) -> str:
        return f"Reading the runs: {len(self._digests)} of {len(self.paths)}"

    @property
    def finished(self) -> bool:
        return not any(thread.is_alive() for thread in self._threads)

    def result(self) -> list[Digest]:
        """Wait for the digests, which are in the order of the paths."""
        self._join()
        return [self._digests[index] for index in range(len(self.paths))]

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            for child in self._children:
                child.kill()
        self._join()

    def _join(self) -> None:
        for thread in self._threads:
            thread.join()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _serve(self) -> None:
        """Keep one child busy. If a run ends it, as for lack of memory, another takes the rest."""
        for first in self._waiting:
            with self._lock:
                if self._cancelled:
                    return
                child = start_child(__name__, self._folder, [], self.options, subprocess.PIPE)
                self._children.append(child)
            with contextlib.suppress(OSError), child:
                for index in itertools.chain([first], self._waiting):
                    if not self._ask(child, index):
                        break

    def _ask(self, child: subprocess.Popen[bytes], index: int) -> bool:
        assert child.stdin and child.stdout
        try:
            child.stdin.write(f"{json.dumps(self.paths[index])}\n".encode())
            child.stdin.flush()
            while isinstance(told := msgspec.json.decode(child.stdout.readline(), type=Digest | str), str):
                self.warning = told
            self._digests[index] = told
        except (OSError, msgspec.DecodeError):
            self._digests[index] = Digest(path_text(self.paths[index]), STOPPED)
            return False
        return True


def work() -> None:
    """The child's side: for each path that it reads, it writes any warning and then the digest as lines of JSON."""
    folder, _, options = child_request()
    tempfile.tempdir = str(folder)
    for line in sys.stdin:
        _tell(_digest_of(json.loads(line), options))


def _tell(message: Digest | str) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(message, enc_hook=float) + b"\n")
    sys.stdout.flush()


def _digest_of(path: str, options: Options) -> Digest:
    shown = path_text(path)
    if path == "-" or Path(path).is_fifo():
        return Digest(shown, "a pipe cannot be one of many runs. Save it to a file.")
    try:
        with open_run([path], options, in_memory=True, warn=_tell) as run:
            return digest(run, shown)
    except ProfileError as error:
        return Digest(shown, str(error))
    except Exception as error:
        return Digest(shown, f"something unforeseen went wrong ({type(error).__name__}: {error}).")
