"""Read a file's bytes in blocks, with any compression undone."""

import bz2
import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BufferedIOBase, BufferedReader
from pathlib import Path

from viewer.data.errors import Unreadable, cause_of
from viewer.data.reading import damage, limits

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

BLOCK_BYTES = 4 << 20
SUFFIXES = (".gz", ".bz2", ".xz", ".zst")  # Only for matching names; the content tells the compression.
_READ_BYTES = 16 << 10  # A read that meets damage returns nothing, so small reads keep more of what came before.
_USUAL_RATIO = 5
_SUSPICIOUS_RATIO = 100  # Few real profiles compress so well, so few are decompressed twice.
_CORRUPT = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)
_OPENERS_BY_MAGIC: dict[bytes, Callable[[BufferedReader], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}


def blocks(path: Path, advance: Callable[[int], None], report: Callable[[str], None]) -> Iterator[bytes]:
    """Yield a file's content. `advance` is told how many stored bytes were used up, `report` of damaged compression."""
    try:
        with path.open("rb") as file:
            # A growing file is read as far as it went when it was opened.
            size = os.fstat(file.fileno()).st_size
            opener = _opener(file)
            plain_blocks = iter(lambda: file.read(min(BLOCK_BYTES, size - file.tell())), b"")
            position, expanded, is_checked = 0, 0, False
            for block in _decompressed(opener(file), size, report) if opener else plain_blocks:
                expanded += len(block)
                if opener and not is_checked and expanded > _SUSPICIOUS_RATIO * file.tell():
                    _check_expansion(path, opener, size)  # now, and not after a long parse
                    is_checked = True
                advance(file.tell() - position)
                position = file.tell()
                yield block
    except OSError as error:
        raise Unreadable(f"cannot be read: {cause_of(error)}.") from error


def first_bytes(path: Path, size: int) -> bytes:
    """Return the first bytes of a file's content, or none if it cannot be read."""
    try:
        with path.open("rb") as file:
            opener = _opener(file)
            return (opener(file) if opener else file).read(size)
    except _CORRUPT:
        return b""


def likely_size(path: Path) -> int:
    """Return about how many bytes a file's content has, without decompressing it."""
    with path.open("rb") as file:
        return os.fstat(file.fileno()).st_size * (_USUAL_RATIO if _opener(file) else 1)


def starts_damaged(path: Path) -> bool:
    """Return whether a file is compressed, and is cut off or damaged within its first block."""
    faults: list[str] = []
    with suppress(Unreadable):
        next(blocks(path, lambda _: None, faults.append), None)
    return bool(faults)


def allowed_bytes(stored_bytes: int) -> int:
    """Return how far a compressed file or an archive of this size may expand."""
    return max(limits.EXPANDED_BYTES, stored_bytes * limits.EXPANSION_RATIO)


def expansion_error() -> Unreadable:
    return Unreadable(
        f"it expands to over {limits.EXPANSION_RATIO} times its size, which is past the limit. "
        "If it is a real profile, decompress it first."
    )


def _opener(file: BufferedReader) -> Callable[[BufferedReader], BufferedIOBase] | None:
    magic = file.peek(8)
    return next((opener for known, opener in _OPENERS_BY_MAGIC.items() if magic.startswith(known)), None)


def _check_expansion(path: Path, opener: Callable[[BufferedReader], BufferedIOBase], stored_bytes: int) -> None:
    """Refuse a file that expands past the limit. Counting its bytes takes a fraction of the time of parsing them."""
    with path.open("rb") as file:
        for _ in _decompressed(opener(file), stored_bytes, lambda _: None):  # It raises at the limit.
            pass


def _decompressed(stream: BufferedIOBase, stored_bytes: int, report: Callable[[str], None]) -> Iterator[bytes]:
    allowed = allowed_bytes(stored_bytes)
    block = bytearray()
    try:
        while piece := stream.read1(min(_READ_BYTES, BLOCK_BYTES - len(block))):
            allowed -= len(piece)
            if allowed < 0:
                raise expansion_error()
            block += piece
            if len(block) == BLOCK_BYTES:
                yield bytes(block)
                block.clear()
    except _CORRUPT as error:
        report(damage.COMPRESSION)
        if not isinstance(error, EOFError) and "Not a gzipped file" not in str(error):  # That follows a whole stream.
            report(damage.ALTERED)
    if block:
        yield bytes(block)


def plain_or_packed(path: Path) -> Path | None:
    """Return this file if it exists, or else a compressed one of the same name."""
    candidates = (Path(f"{path}{suffix}") for suffix in ("", *SUFFIXES))
    return next(filter(os.path.isfile, candidates), None)  # Path.is_file raises if a name is too long.


def unpacked_name(path: Path) -> str:
    """Return a file's name without the suffix of its compression."""
    return path.stem if path.suffix.lower() in SUFFIXES else path.name
