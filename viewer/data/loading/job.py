"""An import in a child process, so that parsing never holds up the window and Cancel is immediate."""

import contextlib
import gc
import json
import os
import shutil
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from viewer.data.errors import ProfileError
from viewer.data.importers import runtime_named
from viewer.data.loading.load import Options, import_into, new_folder
from viewer.data.model.preview import Preview
from viewer.data.reading.memo import Memo
from viewer.data.run import Run
from viewer.data.run_database import RunDatabase

STOPPED = "the import was stopped, perhaps for lack of memory."
_FIRST_PREVIEW, _NEXT_PREVIEW = 0.5, 0.25  # seconds; a short import shows none
_EXPORTS = (".csv", ".png", ".html", ".parquet", ".heapglass")

#: The size, time of change and inode of each file.
Fingerprint = dict[Path, tuple[int, int, int]]


def fingerprint(paths: Iterable[str]) -> Fingerprint:
    """Return the state of these files, of those in a folder, and of those with the same stem, which may yet join."""
    states = {}
    for path in map(Path, paths):
        stem = path.name.split(".")[0] + "."
        with contextlib.suppress(OSError):
            beside = path.iterdir() if path.is_dir() else (p for p in path.parent.iterdir() if p.name.startswith(stem))
            for file in (path, *(other for other in beside if other.suffix not in _EXPORTS)):
                with contextlib.suppress(OSError):
                    if file.is_file():
                        status = file.stat()
                        states[file] = status.st_size, status.st_mtime_ns, status.st_ino
    return states


def start_child(
    module: str, folder: Path, paths: list[str], options: Options, stdin: int | None
) -> subprocess.Popen[bytes]:
    """Start a Python that calls a module's `work`, which gets these arguments from `child_request`."""
    program = f"from viewer.process_setup import prepare_process; prepare_process(); import {module}; {module}.work()"
    # -P keeps the profile's folder, which may be the working one, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, json.dumps([str(folder), paths, asdict(options)])],
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def child_request() -> tuple[Path, list[str], Options]:
    folder, paths, options = json.loads(sys.argv[1])
    return Path(folder), paths, Options(**options)


class Job:
    """Starts the child at once. The child reports its progress, a stage, a preview or its error as lines of JSON.

    While following, the child stays after its import, with what it has scanned. Pass the job on to the next one as
    its `earlier`, or `dismiss` it.
    """

    def __init__(self, paths: Sequence[str], options: Options, earlier: "Job | None" = None) -> None:
        self.paths, self.options = list(paths), options
        self.progress = 0.0
        self.preview: Preview | None = None
        self.warning = ""  # of a long wait
        self.started = time.monotonic()
        self.fingerprint = fingerprint(self.paths)  # taken first, so that no later change goes unseen
        self._folder = new_folder()
        self._report: dict[str, Any] = {}
        self._idle_child: subprocess.Popen[bytes] | None = None
        self._child: subprocess.Popen[bytes] = (earlier and earlier._hand_over(self)) or self._start_child()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def status(self) -> str:
        done = self._report.get("stage") or f"{self.progress:.0%}"
        return f"Reading {Path(self.paths[0]).name}: {done}"

    @property
    def finished(self) -> bool:
        return not self._listener.is_alive()

    def result(self) -> Run:
        """Wait for the run, which is then the caller's to close."""
        self._listener.join()
        if self.progress == 1:
            return Run(RunDatabase(self._folder, self.options.memory_limit), runtime_named)
        self.discard()
        if "unforeseen" in self._report:
            raise RuntimeError(self._report["unforeseen"])
        raise ProfileError(self._report.get("error", f"{self.paths[0]}: {STOPPED}"))

    def cancel(self) -> None:
        self._child.kill()
        self._listener.join()
        self.dismiss()
        self.discard()

    def discard(self) -> None:
        """Remove what a finished import has written, in place of asking for its `result`."""
        shutil.rmtree(self._folder, ignore_errors=True)

    def dismiss(self) -> None:
        """End the child if it waits for another import."""
        child, self._idle_child = self._idle_child, None
        if child:
            _end(child)

    def _start_child(self) -> subprocess.Popen[bytes]:
        requests = subprocess.PIPE if _stays(self.paths, self.options) else subprocess.DEVNULL
        return start_child(__name__, self._folder, self.paths, self.options, None if "-" in self.paths else requests)

    def _hand_over(self, later: "Job") -> subprocess.Popen[bytes] | None:
        """Set the waiting child to a later job and return it, if that job is the same and the child still lives."""
        child = self._idle_child
        if child and child.stdin and (later.paths, later.options) == (self.paths, self.options):
            with contextlib.suppress(OSError):
                os.write(child.stdin.fileno(), f"{json.dumps(str(later._folder))}\n".encode())
                self._idle_child = None
                return child
        self.dismiss()
        return None

    def _listen(self) -> None:
        for line in self._child.stdout or ():
            if not line.endswith(b"\n"):  # It was killed while it wrote.
                break
            if (report := json.loads(line)).get("idle"):
                self._idle_child = self._child
                return
            self._report = report
            self.progress = float(report.get("progress", self.progress))
            self.warning = report.get("warning", self.warning)
            if "preview" in report:
                self.preview = Preview.from_json(report["preview"])
        _end(self._child)


def _stays(paths: list[str], options: Options) -> bool:
    """Return whether the child waits for more imports after its first."""
    return options.following and "-" not in paths


def _end(child: subprocess.Popen[bytes]) -> None:
    with child:  # closes its pipes, and waits for it
        child.kill()


def work() -> None:
    """The child's side. While following, it imports the files again into each folder that it is told of."""
    folder, paths, options = child_request()
    if not _stays(paths, options):
        _import(folder, paths, options)
        return
    memo = Memo()
    for target in chain([folder], (Path(json.loads(line)) for line in sys.stdin)):
        with memo.in_use():
            _import(target, paths, options)
        _tell(idle=True)
        gc.collect()  # The arrays of an import hang in cycles.


def _tell(**report: object) -> None:
    print(json.dumps(report), flush=True)


def _import(folder: Path, paths: list[str], options: Options) -> None:
    first_preview_due = preview_due = time.monotonic() + _FIRST_PREVIEW

    def announce(stage: str) -> None:
        if time.monotonic() > first_preview_due:
            _tell(preview=preview.as_json())
        _tell(stage=stage)

    def advance(share: float) -> None:
        nonlocal preview_due
        _tell(progress=share)
        if share < 1 and time.monotonic() > preview_due:
            preview_due = time.monotonic() + _NEXT_PREVIEW
            _tell(preview=preview.as_json())

    preview = Preview(announce=announce)
    try:
        import_into(folder, paths, options, advance, preview, warn=lambda text: _tell(warning=text))
    except ProfileError as error:
        _tell(error=str(error))
    except (BrokenPipeError, KeyboardInterrupt):  # The window has gone.
        shutil.rmtree(folder, ignore_errors=True)
    except Exception:
        _tell(unforeseen=traceback.format_exc())
