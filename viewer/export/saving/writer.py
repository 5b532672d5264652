"""Zip an investigation, whole or not at all. What an earlier file has compressed already is only copied."""

import os
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from viewer.data.errors import UsageError
from viewer.data.loading.saved_archive import manifest_or_none
from viewer.data.model import manifest
from viewer.data.model.manifest import Bookmark, Manifest
from viewer.data.model.origin import FileState
from viewer.data.reading import limits, unpack
from viewer.data.reading.text import path_text
from viewer.data.writing.replacing import ChangedMeanwhile, replacing
from viewer.export.saving.contents import SaveContents, lay_out
from viewer.export.saving.earlier import SavedOutput, keep_sources_of, merged_bookmarks

_BLOCK_BYTES = 1 << 20
_DEFLATE_LEVEL = 1  # On profiles the usual 6 takes three times as long, to save a tenth or two.
_LOCAL_HEADER = struct.Struct("<26xHH")  # It ends in the lengths of the name and the extra field that follow it.


class Cancelled(Exception):
    """For `progress` to raise. The earlier file then stays as it was."""


class _Compressed(NamedTuple):
    """A member of an earlier saved file, whose bytes can be copied without deflating them again."""

    archive: Path
    entry: zipfile.ZipInfo


def save(
    contents: SaveContents,
    target: Path,
    progress: Callable[[float], None] = lambda _: None,
    earlier: Path | None = None,
) -> Sequence[Bookmark]:
    """Write the file, and return its bookmarks, among which are any that others have saved to it.

    `progress` hears the share that is done. `earlier` is where these runs were last saved, if elsewhere.
    """
    while True:
        with suppress(ChangedMeanwhile):  # Another window was quicker, and its notes must be merged too.
            return _save_once(contents, target, progress, earlier)


def _save_once(
    contents: SaveContents, target: Path, progress: Callable[[float], None], earlier: Path | None
) -> Sequence[Bookmark]:
    with replacing(target, SavedOutput(contents), private=True) as draft, draft.open("wb") as file:
        listing, members = lay_out(_merged_with(target, contents))
        total, done = sum(state.size for state in members.values()) or 1, 0.0
        compressed = _compressed_in(filter(None, [*contents.opened_from, earlier, target]))
        for size in _write_archive(file, _within_limits(listing, members), members, compressed):
            done += size
            progress(min(done / total, 1))
        file.flush()
        if draft.is_file():
            if total > unpack.allowed_bytes(file.tell()):
                raise UsageError(f"{target} would expand past the limit on archives, and so could not be opened.")
            os.fsync(file.fileno())  # Else a power cut could leave the new name on an empty file.
    return listing.bookmarks


def _merged_with(target: Path, contents: SaveContents) -> SaveContents:
    if (theirs := manifest_or_none(target)) is None:
        return contents
    if contents.keeps_target_sources:
        keep_sources_of(target, contents)
    bookmarks = merged_bookmarks(base=contents.known_bookmarks, ours=contents.bookmarks, theirs=theirs.bookmarks)
    return replace(contents, bookmarks=bookmarks)


def _within_limits(listing: Manifest, members: dict[str, FileState]) -> bytes:
    """Return the manifest's bytes, unless no release could read the file back."""
    data = manifest.encode(listing)
    is_too_long = len(data) > manifest.MANIFEST_BYTES or len(listing.bookmarks) > manifest.MOST_BOOKMARKS
    if is_too_long or len(members) + 2 > limits.ARCHIVE_MEMBERS:
        raise UsageError(
            f"A saved file holds at most {limits.ARCHIVE_MEMBERS:,} files, {manifest.MOST_BOOKMARKS:,} bookmarks, "
            f"and {manifest.MANIFEST_BYTES >> 20} MiB of notes and selections."
        )
    return data


def _compressed_in(archives: Iterable[Path]) -> dict[tuple[int | None, ...], _Compressed]:
    """Return the members of these saved files, by the identity of the file that each stands for."""
    compressed: dict[tuple[int | None, ...], _Compressed] = {}
    for archive in dict.fromkeys(archives):
        if listing := manifest_or_none(archive):
            with zipfile.ZipFile(archive) as packed:
                for name, file in listing.members.items():
                    with suppress(KeyError):
                        entry = packed.getinfo(name)
                        compressed[entry.file_size, file.modified, file.checksum_of_ends] = _Compressed(archive, entry)
    return compressed


def _write_archive(
    file: BinaryIO, listing: bytes, members: dict[str, FileState], compressed: dict[tuple[int | None, ...], _Compressed]
) -> Iterator[float]:
    """Write the zip, and yield how many bytes of the members each step stood for."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_DEFLATE_LEVEL) as archive:
        archive.writestr(manifest.TYPE_MEMBER, manifest.MEDIA_TYPE, zipfile.ZIP_STORED)
        archive.writestr(manifest.MANIFEST_MEMBER, listing)
        for name, state in members.items():
            # A small file costs nothing to compress again, and that mends any damage to the earlier copy.
            earlier = compressed.get(state.identity)
            if earlier and (state.size > _BLOCK_BYTES or not state.is_still_there()):
                yield from _copy_compressed(name, earlier, archive)
            else:
                yield from _compress(name, state, archive)


def _compress(name: str, state: FileState, archive: zipfile.ZipFile) -> Iterator[float]:
    if not state.is_still_there():
        raise UsageError(
            f"{path_text(name)} has changed or gone since it was read, or lies in an archive that must be unpacked "
            "first, so it cannot be saved. Export a report to keep the figures and the bookmarks."
        )
    is_huge = state.size > zipfile.ZIP64_LIMIT // 2
    with Path(state.path).open("rb") as source, archive.open(name, "w", force_zip64=is_huge) as stored:
        for block in _blocks(source, state.size):
            yield stored.write(block)


def _copy_compressed(name: str, earlier: _Compressed, archive: zipfile.ZipFile) -> Iterator[float]:
    """Move a member over as it stands. `zipfile` has no call for that, so its directory is told by hand."""
    entry, old = zipfile.ZipInfo(name), earlier.entry
    entry.compress_type, entry.external_attr, entry.CRC = old.compress_type, old.external_attr, old.CRC
    entry.file_size, entry.compress_size, entry.header_offset = old.file_size, old.compress_size, archive.start_dir
    assert archive.fp is not None
    archive.fp.write(entry.FileHeader())
    with earlier.archive.open("rb") as source:
        source.seek(old.header_offset)
        source.seek(sum(_LOCAL_HEADER.unpack(b"".join(_blocks(source, _LOCAL_HEADER.size)))), os.SEEK_CUR)
        for block in _blocks(source, old.compress_size):
            archive.fp.write(block)
            yield len(block) * old.file_size / old.compress_size
    archive.filelist.append(entry)
    archive.start_dir = archive.fp.tell()


def _blocks(source: BinaryIO, size: int) -> Iterator[bytes]:
    while size > 0:
        if not (block := source.read(min(size, _BLOCK_BYTES))):
            raise UsageError(f"{source.name} was cut short while it was being saved.")
        size -= len(block)
        yield block
