"""How a runtime's files join into one run."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewer.data.model.process import Process
from viewer.data.model.recording import Recording


@dataclass(frozen=True, eq=False)
class Linker:
    """Finds the files that belong together, and makes one run of their recordings."""

    siblings: Callable[[Path], Iterable[Path]] = lambda _: ()  # files that may belong to the same execution
    link: Callable[[list[Recording[Any]]], None] = lambda _: None  # joins the files, so that nothing counts twice
    #: Picks among a folder's other files those that its linker can tell by their contents. It is given the run's own
    #: files and the others, each with the name of its format.
    possible_parts: Callable[[Mapping[Path, str], Mapping[Path, str]], list[Path]] = lambda own, others: []
    #: Lets the recordings learn from their process file. Most words of its command are hidden from then on.
    link_process: Callable[[Process, list[Recording[Any]]], None] = lambda process, recordings: None
