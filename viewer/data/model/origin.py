"""What a run was read from: its files as they then were, and the saved investigation that held them, if any."""

import json
import zlib
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from viewer.data.model.manifest import Assumptions, Bookmark, StoredSelection

_END_BYTES = 64 << 10


class FileState(Struct, frozen=True):
    """A file at one moment, with enough of its content to tell it from another execution's."""

    path: str
    size: int
    modified: int
    checksum_of_ends: int

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        modified = min(max(int(status.st_mtime), 0), 2**33 - 1)
        return cls(str(path.absolute()), status.st_size, modified, _checksum_of_ends(path, status.st_size))

    @property
    def identity(self) -> tuple[int, int, int]:
        """The same for the copy in a saved file, and for what is unpacked from that."""
        return self.size, self.modified, self.checksum_of_ends

    def is_still_there(self) -> bool:
        """Return whether the file still starts with these bytes. It may have grown since."""
        try:
            return _checksum_of_ends(Path(self.path), self.size) == self.checksum_of_ends
        except OSError:
            return False


def _checksum_of_ends(path: Path, size: int) -> int:
    length = min(size, _END_BYTES)
    with path.open("rb") as file:
        start = file.read(length)
        file.seek(size - length)
        return zlib.crc32(start + file.read(length))


class RunFile(Struct, frozen=True):
    """One file of a run, as it was when it was read."""

    state: FileState
    shown: str  # the path that the user knows it by
    named: bool
    warning: str = ""  # of what its format holds that may be confidential


class Investigation(Struct, frozen=True):
    """What a run has from the saved file that it was opened from."""

    archive: str
    name: str  # of the run in it
    is_of_a_set: bool
    sources: dict[str, FileState]  # by their paths in the run's folder
    assumptions: Assumptions
    bookmarks: list[Bookmark]  # In a set, these and the view are the comparison's.
    view: StoredSelection
    file_names: dict[str, str]


class Origin(Struct, frozen=True):
    """All that is needed to read a run again, or to tell that its files have changed."""

    files: list[RunFile]
    assumptions: Assumptions
    investigation: Investigation | None = None

    def as_text(self) -> str:
        # The standard library's JSON, since a path need not be valid Unicode.
        return json.dumps(msgspec.to_builtins(self))

    @classmethod
    def from_text(cls, text: str) -> Self:
        return msgspec.convert(json.loads(text), cls)

    @property
    def own_investigation(self) -> Investigation | None:
        """That of a saved file which holds this run alone."""
        return self.investigation if self.investigation and not self.investigation.is_of_a_set else None
