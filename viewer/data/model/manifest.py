"""The manifest of a .heapglass file, as docs/saving.md describes it.

Files that were written with these names must open in every later release. A key may be added with a default.
Anything that an earlier release would misread needs a new `VERSION`, and a reader for the old one.
"""

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from viewer.data.errors import Unreadable

VERSION = 1
SUFFIX = ".heapglass"
MANIFEST_MEMBER = "manifest.json"
#: The first member holds the media type uncompressed, so a file shows what it is even if it is renamed or cut off.
TYPE_MEMBER, MEDIA_TYPE = "mimetype", "application/x-heapglass"
MANIFEST_BYTES = 16 << 20
MOST_BOOKMARKS = 1000

#: A selection by names, paths and times. `selections.py` and `comparisons.py` write and read it.
StoredSelection = dict[str, Any]
Shows = Literal["run", "difference", "table"]


class Bookmark(Struct, frozen=True):
    """A selection that the user has kept, with a note."""

    note: str = ""
    selection: StoredSelection = {}


class Assumptions(Struct, frozen=True, omit_defaults=True):
    """What the user has told of the machine, where the files do not say it."""

    word_size: Annotated[int, Meta(ge=1, le=64)] | None = None
    clock_mhz: Annotated[float, Meta(gt=0, le=1e9)] | None = None
    #: Prefixes that correct what is taken as own code.
    own: Annotated[tuple[Annotated[str, Meta(max_length=4096)], ...], Meta(max_length=1000)] = ()


class SavedFile(Struct, frozen=True):
    """One profile or source file in the archive."""

    path: str  # inside its run's folder
    modified: Annotated[int, Meta(ge=0, lt=2**33)] | None = None  # seconds since 1970
    checksum_of_ends: int | None = None  # with the size and the time, it shows that a file need not be compressed again
    named: bool = True  # by the user; else it came along with a file that was


class SavedRun(Struct, frozen=True):
    """One run in the archive: its profiles, and the source files that were saved with them."""

    name: str  # of its folder in the archive
    files: list[SavedFile]
    sources: list[SavedFile] = []
    assumptions: Assumptions = Assumptions()
    #: Where a profile names only classes: the file that declares one, if it is not called after the class.
    file_names: dict[str, Annotated[str, Meta(max_length=255)]] = {}

    def member(self, file: SavedFile) -> str:
        return f"{self.name}/{file.path}"


class Manifest(Struct, frozen=True, kw_only=True):
    """The table of contents of a .heapglass file, with the bookmarks and the view to open it at."""

    version: int = VERSION
    written_by: str = ""
    shows: Shows = "run"
    runs: Annotated[list[SavedRun], Meta(min_length=1, max_length=5000)]
    bookmarks: Annotated[list[Bookmark], Meta(max_length=MOST_BOOKMARKS)] = []
    view: StoredSelection = {}

    @property
    def members(self) -> dict[str, SavedFile]:
        return {run.member(file): file for run in self.runs for file in (*run.files, *run.sources)}

    @property
    def is_a_set(self) -> bool:
        return self.shows != "run" and len(self.runs) > 1


class DamagedManifest(Exception):
    """The profiles may still be readable. The text is the cause."""


class _Versioned(Struct):
    """The one field that the manifests of all versions have."""

    version: Annotated[int, Meta(ge=1)]


def encode(manifest: Manifest) -> bytes:
    return json.dumps(msgspec.to_builtins(manifest), indent=1, ensure_ascii=False).encode(errors="replace")


def decode(data: bytes) -> Manifest:
    """Raises `Unreadable` if it is of a later version, and `DamagedManifest` if it is of none."""
    data = data.removeprefix(b"\xef\xbb\xbf")  # An editor may have added a byte order mark.
    try:
        if (version := msgspec.json.decode(data, type=_Versioned).version) > VERSION:
            raise Unreadable(
                f"it was saved by a newer heapglass, in version {version} of the format, and this one reads up to "
                f"version {VERSION}. Upgrade heapglass, or unzip the file to get its profiles."
            )
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedManifest(str(error)[:200]) from error
