"""What the functions, classes and variables of a generated script are called in its sources, and where they are.

V8 places a function at its parameters, and a class at its constructor or else at `class`. A source map has the name at
the identifier that declares it, so that is looked for in the script's text.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.data.importers.v8.source_maps.mappings import SourceMap
from viewer.data.shown.keys import is_identifier

_LINE_END = re.compile(r"\r\n?|[\n\u2028\u2029]")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")  # Columns count UTF-16 code units.
_IDENTIFIER = re.compile(r"[\w$]{1,200}")
_FUNCTION_START = re.compile(r"[({]|(?:async|class|static|function)\b|[\w$]{1,200}\s*=>")
#: What stands before a function's parameters: `function f`, `f = function`, `f: async`, or a method's name.
_BEFORE_PARAMETERS = re.compile(r"\s*(?:[=:]\s*(?:async\s*)?(?:function\s*\*?\s*)?)?")
_CLASS = re.compile(r"class\s+(?P<declared>(?!extends\b)[\w$]+)|(?<![\w$])(?P<assigned>[\w$]{1,200})\s*=\s*class\b")
_MAY_DECLARE = re.compile(r"(?:\b(?:var|let|const|function|class)|[(,{\[:*]|\.\.\.)\s*$")
_ARROW = re.compile(r"[\w$]+\s*=>")
_NEARBY = 120  # characters


class Position(NamedTuple):
    """A place in a script. Both count from 0."""

    line: int
    column: int


class Original(NamedTuple):
    """A function or class as its author wrote it."""

    name: str
    file: str
    line: int  # from 1


class MappedScript:
    """A script's text with its map. `files` are the paths of the map's sources."""

    def __init__(self, text: str, source_map: SourceMap, files: list[str]) -> None:
        self._text, self._map, self._files = _TWO_UNITS.sub("__", text), source_map, files
        self._line_starts = np.array([0, *(end.end() for end in _LINE_END.finditer(self._text))])
        inside = np.flatnonzero(source_map.line < len(self._line_starts))
        offsets = self._line_starts[source_map.line[inside]] + source_map.column[inside]
        order = np.argsort(offsets, kind="stable")
        self._segments, self._offsets = inside[order], offsets[order]

    def fits(self, positions: Collection[Position]) -> bool:
        """Return whether half of these places or more start a function. They do not once the script is built anew."""
        offsets = [self._offset(position) for position in positions if position != (0, 0)]  # That is the whole script.
        function_starts = sum(1 for offset in offsets if _FUNCTION_START.match(self._text, offset))
        return function_starts >= len(offsets) / 2

    def original(self, name: str, position: Position) -> Original | None:
        """Return the function or class that V8 has recorded so, or None if it comes from no source."""
        offset = self._offset(position)
        segment = self._segment_at(offset)
        if segment is None or self._map.line[segment] != position.line or self._map.source[segment] < 0:
            return None
        file, line = self._files[self._map.source[segment]], int(self._map.source_line[segment]) + 1
        declaration = self._declaration(name, offset) if _IDENTIFIER.fullmatch(name) else None
        own_name = None if declaration is None else self._name_at(declaration)
        return Original(name=own_name or name, file=file, line=line) if file and line > 0 else None

    def variable(self, name: str, closure: Position) -> str:
        """Return what a variable of a closure's scope is called, or `name` if the script leaves a doubt.

        A minifier gives one name to many variables. The next mention after the closure's start is this one's if it
        declares nothing, and the mention before it agrees.
        """
        mentions = self._mentions.get(name, [])
        at = bisect_left(mentions, self._offset(closure))
        if not 0 < at < len(mentions):
            return name
        before, after = mentions[at - 1], mentions[at]
        may_declare = _MAY_DECLARE.search(self._text, max(after - _NEARBY, 0), after) or _ARROW.match(self._text, after)
        if may_declare or self._name_at(before) != self._name_at(after):
            return name
        return self._name_at(after) or name

    def _offset(self, position: Position) -> int:
        if not 0 <= position.line < len(self._line_starts):
            return len(self._text)
        return min(int(self._line_starts[position.line]) + max(position.column, 0), len(self._text))

    def _segment_at(self, offset: int) -> int | None:
        at = int(np.searchsorted(self._offsets, offset, "right")) - 1
        return int(self._segments[at]) if at >= 0 else None

    def _name_at(self, offset: int) -> str | None:
        """Return the name of the segment that starts just there, if it may be shown."""
        at = int(np.searchsorted(self._offsets, offset, "right")) - 1
        if at < 0 or self._offsets[at] != offset or (name := self._map.name[self._segments[at]]) < 0:
            return None
        return self._map.names[name] if is_identifier(self._map.names[name]) else None

    def _declaration(self, name: str, offset: int) -> int | None:
        """Return where the identifier stands that names the function at this offset."""
        mentions = self._mentions.get(name, [])
        if (at := bisect_left(mentions, offset)) and offset - mentions[at - 1] < _NEARBY:
            between = self._text[mentions[at - 1] + len(name) : offset]
            if _BEFORE_PARAMETERS.fullmatch(between):
                return mentions[at - 1]
        is_class = self._text.startswith("class", offset)
        if not (is_class or self._text[max(offset - _NEARBY, 0) : offset].rstrip().endswith("constructor")):
            return None
        classes = self._classes.get(name, [])
        at = bisect_left(classes, offset + len("class ") * is_class + 1)
        return classes[at - 1] if at else None

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        """The offsets of the identifiers that the map has a name for, by how the script spells them."""
        mentions = defaultdict(list)
        for offset in self._offsets[self._map.name[self._segments] >= 0].clip(0, len(self._text)).tolist():
            if identifier := _IDENTIFIER.match(self._text, offset):
                mentions[identifier[0]].append(offset)
        return mentions

    @cached_property
    def _classes(self) -> dict[str, list[int]]:
        """The offsets of the identifiers that name a class, by how the script spells them."""
        classes = defaultdict(list)
        for match in _CLASS.finditer(self._text):
            group = "declared" if match["declared"] else "assigned"
            classes[match[group]].append(match.start(group))
        return classes
