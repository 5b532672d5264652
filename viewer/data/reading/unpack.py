"""A file's bytes in blocks, with any compression undone."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any

from viewer.data.errors import Unreadable, cause_of
from viewer.data.reading import limits

BLOCK_BYTES = 4 << 20
#: Only for matching names; the content tells the compression.
SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_CORRUPT = (EOFError, OSError, zlib.error, lzma.LZMAError)


def _zstd(file: BufferedReader) -> Iterator[bytes]:
    import zstandard

    frame = None
    try:
        # Small bites, since this decompressor cannot bound its output and its stream reader hides a cut.
        while packed := file.read(1024):
            while packed:
                frame = frame or zstandard.ZstdDecompressor().decompressobj()
                yield frame.decompress(packed)
                packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    except zstandard.ZstdError as error:
        raise OSError(str(error)) from error
    if frame is not None:
        raise EOFError


def _pieces(opener: Callable[[BufferedReader], Any]) -> Callable[[BufferedReader], Iterator[bytes]]:
    def pieces(file: BufferedReader) -> Iterator[bytes]:
        stream = opener(file)
        # read1 hands over what is sound before it meets the damage.
        while piece := stream.read1(BLOCK_BYTES):
            yield piece

    return pieces


_UNPACKERS: dict[bytes, Callable[[BufferedReader], Iterator[bytes]]] = {
    b"\x1f\x8b": _pieces(gzip.open),
    **{b"BZh%d1AY" % level: _pieces(bz2.open) for level in range(1, 10)},
    b"\xfd7zXZ\x00": _pieces(lzma.open),
    b"\x28\xb5\x2f\xfd": _zstd,
}


def blocks(path: Path, advance: Callable[[int], None], cut: Callable[[str], None]) -> Iterator[bytes]:
    """Yield the content. `advance` hears of each stored byte that is used up, `cut` of damaged compression."""
    try:
        with path.open("rb") as file:
            # A growing file is read as far as it went when it was opened.
            size = os.fstat(file.fileno()).st_size
            start = file.peek(8)
            unpacker = next((unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)), None)
            plain = iter(lambda: file.read(min(BLOCK_BYTES, size - file.tell())), b"")
            done = 0
            for block in _expanded(unpacker(file), size, cut) if unpacker else plain:
                advance(file.tell() - done)
                done = file.tell()
                yield block
    except OSError as error:
        raise Unreadable(f"cannot be read: {cause_of(error)}.") from error


def _expanded(pieces: Iterator[bytes], stored: int, cut: Callable[[str], None]) -> Iterator[bytes]:
    allowed = max(limits.EXPANDED_BYTES, stored * limits.EXPANSION_RATIO)
    block = bytearray()
    try:
        for piece in pieces:
            allowed -= len(piece)
            if allowed < 0:
                raise Unreadable(
                    f"it expands to over {limits.EXPANSION_RATIO} times its size, which is past the limit. "
                    "If it is a real profile, decompress it first."
                )
            block += piece
            while len(block) >= BLOCK_BYTES:
                yield bytes(block[:BLOCK_BYTES])
                del block[:BLOCK_BYTES]
    except _CORRUPT:
        cut("The compressed data is cut off or damaged; whatever followed is lost.")
    if block:
        yield bytes(block)


def unpacked_name(path: Path) -> str:
    return path.stem if path.suffix.lower() in SUFFIXES else path.name
