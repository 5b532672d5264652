"""The command line that each file repeats in its own way."""

import re
from collections.abc import Sequence

from viewer.data.importers.ghc.evidence import GhcFile


def note_command(recording: GhcFile, words: Sequence[str]) -> None:
    if not words:
        return
    recording.metadata["program"] = re.split(r"[/\\]", words[0])[-1].removesuffix(".exe")
    recording.metadata["command"] = " ".join(words)
    if re.search(r"\+RTS(?: \S+)*? -h[a-zA-Z]?(?!\S)", recording.metadata["command"]):
        recording.metadata["takes_censuses"] = "yes"
    # Files differ in order, quoting and escaping, so only the bare words can be compared.
    bare = re.sub(r"""['"\\]""", "", " ".join(words[1:])).split()
    recording.evidence.words = {word for word in bare if word.isascii()} - {"+RTS", "-RTS", "--RTS"}
