"""The user's own RTS flags in a command to record, where they would replace those that the recording needs."""

import re
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

_SUMMARY_START = re.compile(rb"(?m)^ *[\d,]+ bytes allocated in the heap")


class OwnFlags(NamedTuple):
    """A command's own runtime flags that clash with those of a recording, set apart from its other words."""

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
    one_line = False
    for word, for_runtime in _with_reader(arguments):
        one_line |= for_runtime and word.startswith("-t")
        if for_runtime and word in census_flags:
            censuses.append(word)
        elif for_runtime and word.startswith(("-s", "-S")):
            statistics.append(word)
        elif not (for_runtime and word == "-T"):  # The recording's -S collects all that -T does.
            rest.append(word)
    return OwnFlags(censuses, statistics[-1] if statistics else None, one_line, rest)


def has_own_arguments(arguments: list[str]) -> bool:
    """Return whether any of them is for the program, and not for its runtime."""
    return not all(for_runtime for _, for_runtime in _with_reader(arguments))


def without_census_flags(arguments: list[str]) -> list[str]:
    """Return the arguments without the runtime's breakdowns and filters."""
    return [word for word, for_runtime in _with_reader(arguments) if not (for_runtime and word.startswith("-h"))]


def _with_reader(arguments: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each word, and whether the runtime takes it."""
    in_flags = has_ended = False
    for word in arguments:
        has_ended |= word in ("--", "--RTS")
        in_flags = not has_ended and (word == "+RTS" or in_flags)
        yield word, in_flags
        in_flags &= word != "-RTS"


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
