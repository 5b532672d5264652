"""The files of one recorded JVM."""

import shutil
from pathlib import Path
from typing import NamedTuple

from viewer.data.writing.replacing import PRIVATE_FILE, is_free
from viewer.recording.recorder import Program


class JvmFiles(NamedTuple):
    """The names of one JVM's files, which share a stem so that they open as one run."""

    stem: Path

    @property
    def log(self) -> Path:
        return Path(f"{self.stem}.gclog")  # Not `.log`, which the program may give to a file of its own.

    @property
    def recording(self) -> Path:
        return Path(f"{self.stem}.jfr")

    @property
    def histograms(self) -> Path:
        return Path(f"{self.stem}.histo")

    @property
    def dump(self) -> Path:
        return Path(f"{self.stem}.hprof")

    @property
    def repository(self) -> Path:
        """The folder in which the flight recorder keeps its chunks while it runs."""
        return self.stem.with_name(f".{self.stem.name}-chunks")

    @property
    def outputs(self) -> list[Path]:
        """Those that may be made beforehand, the one that tells most first. A JVM dumps only into a new file."""
        return [self.log, self.recording, self.histograms]

    @property
    def every(self) -> list[Path]:
        """All of them, the dump first: it opens the others, while none of them opens it."""
        return [self.dump, *self.outputs]

    def written(self) -> list[Path]:
        return [path for path in self.every if not is_free(path)]

    def programs(self) -> list[Program]:
        """Return the JVM as the only program of a `Launch`."""
        return [Program(self.stem.name, self.written())]

    def log_size(self) -> int:
        return self.log.stat().st_size if self.log.exists() else 0

    def log_from(self, offset: int) -> bytes:
        if not self.log.exists():
            return b""
        with self.log.open("rb") as log:
            log.seek(offset)
            return log.read()

    def logs_a_collection(self) -> bool:
        if not self.log.exists():
            return False
        with self.log.open("rb") as log:
            return any(b" GC(" in line for line in log)

    def collect_chunks(self) -> None:
        """Make the recording from the chunks that a killed JVM has left, and remove their folder."""
        if (chunks := sorted(self.repository.glob("*/*.jfr"))) and is_free(self.recording):
            self.recording.touch(PRIVATE_FILE)
            with self.recording.open("wb") as whole:
                for chunk in chunks:
                    whole.write(chunk.read_bytes())
        shutil.rmtree(self.repository, ignore_errors=True)
