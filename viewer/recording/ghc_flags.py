"""The user's own RTS flags in a command to record, where they would replace those that the recording needs."""

import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

_SUMMARY_START = re.compile(rb"(?m)^ *[\d,]+ bytes allocated in the heap")


class OwnFlags(NamedTuple):
    censuses: list[str]  # such as -hr
    statistics: str | None  # -s or -S, with any file name. The runtime writes only one such report.
    one_line: bool  # -t, which nothing else can stand in for
    arguments: list[str]  # all the others, for the program


def with_flags(arguments: list[str], flags: Sequence[str]) -> list[str]:
    """Return the arguments with more RTS flags, in the last place where the runtime looks, so that they prevail."""
    end = next((at for at, word in enumerate(arguments) if word in ("--", "--RTS")), len(arguments))
    return [*arguments[:end], "+RTS", *flags, "-RTS", *arguments[end:]] if flags else arguments


def take_own_flags(arguments: list[str], census_flags: Collection[str]) -> OwnFlags:
    censuses, statistics, rest = list[str](), list[str](), list[str]()
    for_runtime = one_line = False
    for at, word in enumerate(arguments):
        if word in ("--", "--RTS"):
            rest += arguments[at:]
            break
        for_runtime = word == "+RTS" or (for_runtime and word != "-RTS")
        one_line |= for_runtime and word.startswith("-t")
        if for_runtime and word in census_flags:
            censuses.append(word)
        elif for_runtime and word.startswith(("-s", "-S")):
            statistics.append(word)
        elif not (for_runtime and word == "-T"):  # The recording's -S collects all that -T does.
            rest.append(word)
    return OwnFlags(censuses, statistics[-1] if statistics else None, one_line, rest)


def repeat_statistics(flag: str, log: Path) -> None:
    """Write what the user's -s or -S would have written, from the recording's own GC log."""
    text = log.read_bytes() if log.exists() else b""
    if flag.startswith("-s"):
        summary = _SUMMARY_START.search(text)
        text = text[summary.start() :] if summary else b""
    if flag[2:] in ("", "stderr"):
        sys.stderr.write(text.decode(errors="replace"))
    else:
        Path(flag[2:]).write_bytes(text)
