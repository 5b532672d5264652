"""The line that puts objects into the collection that holds them. No profiler records it, so the source is read."""

import re
from collections.abc import Iterable

from viewer.data.analysis.metadata import metadata, origin_text
from viewer.data.analysis.sources import Search, find_source
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.findings.diagnosis import Site
from viewer.data.model.origin import Origin
from viewer.data.run import Run

#: What follows a collection's name where Java or JavaScript adds to it.
_ADDS = (
    r"(?:\??\.(?:put|putIfAbsent|putAll|computeIfAbsent|compute|merge|add|addAll|addFirst|addLast|offer"
    r"|push|unshift|set)\(|\[[^\]]+\] *(?:\?\?|\|\|)?=(?!=))"
)
_COMMENT = ("//", "/*", "*")


def storing_site(run: Run, holder: str, files: Iterable[str]) -> Site | None:
    """Return the line that adds to a field or variable, if the files that may declare it have just one such line."""
    origin, search = Origin.from_text(origin_text(unfolded(run))), Search([], metadata(run).vocabulary.locate_source)
    places = []
    for file in files:
        if not (source := find_source(origin, file, search)):
            return None  # That file may have the line.
        places += [f"{file}:{number}" for number in storing_lines(source.lines(), name_in_source(holder))]
    return Site(procedure=holder, src=places[0]) if len(places) == 1 else None


def name_in_source(holder: str) -> str:
    """Return `sessions` for `Store.sessions`, and `cache` for `the variable cache`."""
    return re.split(r"[ .]", holder)[-1]


def storing_lines(lines: list[str], name: str) -> list[int]:
    """Return the numbers of the lines that add to a collection of this name."""
    adds = re.compile(rf"(?<![\w$]){re.escape(name)}{_ADDS}")
    numbered = enumerate(lines, 1)
    return [number for number, line in numbered if adds.search(line) and not line.lstrip().startswith(_COMMENT)]
