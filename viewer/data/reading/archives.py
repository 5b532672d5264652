"""Unpack a zip or tar archive, compressed or not, into a folder."""

import io
import lzma
import os
import re
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from viewer.data.errors import Unreadable
from viewer.data.reading import damage, limits, unpack

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_COPY_BYTES = 16 << 10  # A read that meets damage returns nothing, so small reads keep more of what came before.
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, OSError, ValueError)
_UNFIT_IN_A_NAME = re.compile(r'[\x00-\x1f:*?"<>|]' if os.name == "nt" else r"[\x00-\x1f]")
_TAR_MAGIC = slice(257, 262)  # where a tar header says "ustar"
_LONGEST_PATH = 1000  # characters; with the folder's own, well within what every system takes


class _Member(NamedTuple):
    """A file in an archive, in the same terms for zip and tar."""

    name: str
    size: int
    modified: float
    open: Callable[[], IO[bytes] | None]


def is_archive(path: Path) -> bool:
    """Return whether a file's content is a zip or a tar archive."""
    return _is_zip(path) or unpack.first_bytes(path, tarfile.BLOCKSIZE)[_TAR_MAGIC] == b"ustar"


def _is_zip(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    return False


def extract(
    archive: Path,
    folder: Path,
    wanted: Callable[[str], bool] = lambda _: True,
    report: Callable[[str], None] | None = None,
) -> dict[str, Path]:
    """Write the regular files whose names are `wanted` under `folder`, and return their paths by name.

    Links and devices are ignored, and no name leads out of the folder. `Unreadable` is raised past a limit. It is also
    raised for damage, unless there is a `report` to hear of it: then all that was readable is kept.
    """
    allowed = unpack.allowed_bytes(archive.stat().st_size)
    files: dict[str, Path] = {}
    faults: list[str] = []
    members = _zip_members(archive, wanted) if _is_zip(archive) else _tar_members(archive, faults.append)
    for member in members:
        if not wanted(member.name):
            continue
        allowed -= member.size
        if allowed < 0:
            raise unpack.expansion_error()
        if target := _create(folder, member.name):
            files[member.name] = target
            with target.open("wb") as file:
                file.writelines(_content(member, faults.append))
            with suppress(OverflowError, ValueError):
                os.utime(target, (member.modified, member.modified))
        else:
            faults.append(f"{member.name[:80]!r} is no usable name for a file, so it is left out.")
    for fault in dict.fromkeys(faults):
        if report is None:
            raise Unreadable(fault)
        report(fault)
    return files


def _create(folder: Path, name: str) -> Path | None:
    """Make an empty file for a member, always inside the folder. Return None if the name cannot be a file's."""
    parts = [_UNFIT_IN_A_NAME.sub("_", part) for part in re.split(r"[/\\]", name) if part.strip(". ")]
    if not parts or len(name) > _LONGEST_PATH:
        return None
    target = folder.joinpath(*parts)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(b"")
    except (OSError, UnicodeError):
        return None
    return target


def _content(member: _Member, report: Callable[[str], None]) -> Iterator[bytes]:
    try:
        if stream := member.open():
            with stream:
                yield from iter(partial(stream.read, _COPY_BYTES), b"")
    except NotImplementedError as error:
        raise Unreadable("it is packed by a method that cannot be read here. Unpack it first.") from error
    except DAMAGE as error:
        report(damage.in_member(member.name))
        if not isinstance(error, tarfile.TarError):  # A tar archive can only end early; its compression tells the rest.
            report(damage.ALTERED)


def _check_count(members: int) -> None:
    if members > limits.ARCHIVE_MEMBERS:
        raise Unreadable(
            f"it has more than {limits.ARCHIVE_MEMBERS:,} members, which is past the limit. Unpack it first."
        )


def _zip_members(archive: Path, wanted: Callable[[str], bool]) -> Iterator[_Member]:
    try:
        packed = zipfile.ZipFile(archive)
    except (*DAMAGE, NotImplementedError) as error:
        raise Unreadable("this zip archive is cut off or damaged. Fetch the file again.") from error
    with packed:
        _check_count(len(packed.infolist()))
        entries = [
            entry
            for entry in packed.infolist()
            if entry.filename and not entry.is_dir() and stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
        ]
        # The list of a zip archive tells all sizes, so that it is refused before anything is written.
        size = sum(entry.file_size for entry in entries if wanted(entry.filename))
        if size > unpack.allowed_bytes(archive.stat().st_size):
            raise unpack.expansion_error()
        if any(entry.flag_bits & 1 for entry in entries):
            raise Unreadable("this zip archive needs a password. Unpack it first.")
        for entry in entries:
            modified = time.mktime((*entry.date_time, 0, 0, -1))
            yield _Member(entry.filename, entry.file_size, modified, partial(packed.open, entry))


def _tar_members(archive: Path, report: Callable[[str], None]) -> Iterator[_Member]:
    blocks = unpack.blocks(archive, lambda _: None, report)
    stream = _BlockStream(blocks)
    try:
        with tarfile.open(fileobj=io.BufferedReader(stream), mode="r|") as packed:
            for count, entry in enumerate(packed, 1):
                _check_count(count)
                if entry.isfile():
                    yield _Member(entry.name, max(entry.size, 0), entry.mtime, partial(packed.extractfile, entry))
    except (*DAMAGE, RecursionError):
        report(damage.ARCHIVE)
    for _ in blocks:  # The checksum comes after the last member.
        pass


class _BlockStream(io.RawIOBase):
    """Blocks of bytes, as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if size := self._block.readinto(buffer):
            return size
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.readinto(buffer)
