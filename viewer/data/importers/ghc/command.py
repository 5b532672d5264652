"""The command line that each file repeats in its own way.

./tally input.txt +RTS -N2 -A8m -hc -i0.02 -l -RTS
"""

import re
import shlex
from collections.abc import Sequence

from viewer.data.importers.ghc.evidence import GhcFile

#: Flags that say what to record and where to write it. All others tune the runtime.
_RECORDING_FLAG = re.compile(r"-[hiLlpPrsStv].*|-ol.*|-T|--machine-readable|--eventlog-.*|--.*-(heap|time)-samples")
_CENSUS_FLAG = re.compile(r"-h[a-zA-Z]?")
_USUAL_CENSUS_INTERVAL = "0.1"


def note_command(recording: GhcFile, words: Sequence[str]) -> None:
    """Fill the metadata that a command line gives: program, arguments, flags, capabilities and census interval."""
    if not words:
        return
    recording.metadata["program"] = re.split(r"[/\\]", words[0])[-1].removesuffix(".exe")
    recording.metadata["command"] = " ".join(words)
    # Files differ in order, quoting and escaping, so only the bare words can be compared.
    bare = re.sub(r"""['"\\]""", "", " ".join(words[1:])).split()
    recording.evidence.words = {word for word in bare if word.isascii()} - {"+RTS", "-RTS", "--RTS"}
    arguments, flags = split_off_flags(bare)
    recording.metadata["arguments"] = " ".join(arguments)
    recording.metadata["flags"] = shlex.join(flag for flag in flags if not _RECORDING_FLAG.fullmatch(flag))
    recording.metadata["all_flags"] = shlex.join(flags)
    # A bare -N takes as many as the machine has, which no file records.
    if capabilities := _last_value(flags, r"-N(\d*)", "1"):
        recording.metadata["capabilities"] = capabilities
    if any(map(_CENSUS_FLAG.fullmatch, flags)):
        recording.metadata["takes_censuses"] = "yes"
        recording.metadata["census_interval"] = _last_value(flags, r"-i(\d+\.?\d*|\.\d+)", _USUAL_CENSUS_INTERVAL)


def split_off_flags(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the program's own arguments, and the flags between +RTS and -RTS."""
    arguments, flags, is_flag = list[str](), list[str](), False
    for word in words:
        if word in ("+RTS", "-RTS", "--RTS"):
            is_flag = word == "+RTS"
        else:
            (flags if is_flag else arguments).append(word)
    return arguments, flags


def _last_value(flags: Sequence[str], pattern: str, default: str) -> str:
    """Return the value of the last flag that matches, since a later flag overrides an earlier."""
    return next((match[1] for flag in reversed(flags) if (match := re.fullmatch(pattern, flag))), default)
