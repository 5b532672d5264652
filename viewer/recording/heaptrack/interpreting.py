"""Turn heaptrack's raw events into a file that has names, and that heaptrack's own viewers read too.

`heaptrack_interpret` finds the names. Up to release 1.5 its table of the kinds of block can take all the memory there
is, even for a compiler's run of a few seconds. So it gets only the stacks, and the events are paired here.
"""

import gzip
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from viewer.complaints import complain
from viewer.data.kernels.heaptrack_pairing import pair_lines
from viewer.data.reading.unpack import zstd
from viewer.data.writing.replacing import PRIVATE_FILE
from viewer.data.writing.temporary import draft_for

_SHARE_OF_MEMORY = 0.5  # of the machine's, that the interpreter may take
_WORTH_SAYING = 3_000_000  # events, which take about a second. The raw file's size is no guide, as loops pack so well.
_WAITING = "The program has ended. Matching its allocations with their releases, which may take as long as it ran."
_BLOCK_BYTES = 1 << 20
_COMMENT = ord("#")


def interpret(interpreter: Path, raw: Path, profile: Path) -> None:
    """Write the profile, and only then remove the raw file."""
    if not raw.exists():
        return
    with (
        draft_for(profile, PRIVATE_FILE) as names,
        draft_for(profile, PRIVATE_FILE) as events,
        draft_for(profile, PRIVATE_FILE) as whole,
    ):
        if not _split(interpreter, raw, names=names, events=events):
            complain(f"heaptrack_interpret has failed, perhaps for lack of memory. The raw events are kept in {raw}.")
            return
        _join(names=names, events=events, whole=whole)
        whole.rename(profile)
    raw.unlink()


def _split(interpreter: Path, raw: Path, *, names: Path, events: Path) -> bool:
    """Write what the interpreter makes of the stacks, and the events in gzip. Return whether that succeeded."""
    with (
        suppress(BrokenPipeError),
        names.open("wb") as output,
        gzip.open(events, "wb", compresslevel=1) as packed,
        subprocess.Popen([interpreter], stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL) as child,
    ):
        assert child.stdin is not None
        limit = int(_SHARE_OF_MEMORY * psutil.virtual_memory().total)
        with suppress(psutil.Error, ValueError):  # It has gone, or has a lower limit already.
            psutil.Process(child.pid).rlimit(psutil.RLIMIT_AS, (limit, limit))
        for paired, others in _paired(raw):
            packed.write(paired)
            child.stdin.write(others)
        child.stdin.close()
        return child.wait() == 0
    return False


def _lines(raw: Path) -> Iterator[list[bytes]]:
    """Yield the whole lines, many at a time. The reader of profiles would refuse a file that is packed so well."""
    rest = b""
    with zstd.open(raw) as file, suppress(EOFError):  # A full disk leaves it cut off.
        while block := file.read(_BLOCK_BYTES):
            *lines, rest = (rest + block).split(b"\n")
            yield lines


def _announced(blocks: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
    """Yield the blocks of lines, and say what the user waits for once they prove to be many."""
    count = 0
    for lines in blocks:
        if count <= _WORTH_SAYING < count + len(lines):
            complain(_WAITING)
        count += len(lines)
        yield lines


def _paired(raw: Path) -> Iterator[tuple[bytes, bytes]]:
    """Yield, a block at a time, the events and readings as an interpreted file has them, and all other lines."""
    kinds, releases = dict[bytes, tuple[bytes, bytes]](), dict[bytes, bytes]()
    for lines in _announced(_lines(raw)):
        events, others = pair_lines(lines, kinds, releases)
        yield b"\n".join([*events, b""]), b"\n".join([*others, b""])


def _join(*, names: Path, events: Path, whole: Path) -> None:
    """Write the names, the events, and last the comments that show a file to be whole. gzip files join end to end."""
    comments = []
    with gzip.open(whole, "wb", compresslevel=1) as packed, names.open("rb") as text:
        while lines := text.readlines(_BLOCK_BYTES):
            comments += [line for line in lines if line[0] == _COMMENT]
            packed.write(b"".join(line for line in lines if line[0] != _COMMENT))
    with whole.open("ab") as file, events.open("rb") as packed_events:
        shutil.copyfileobj(packed_events, file)
        file.write(gzip.compress(b"".join(comments)))
