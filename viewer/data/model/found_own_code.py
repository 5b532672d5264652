"""The program's own code: one notion for a run, which covers its procedures and its types.

The runtime guesses, and the user's prefixes correct it. A plain prefix replaces the guess, `+PREFIX` adds to it and
`-PREFIX` takes from it. Of several that fit, the longest decides.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from viewer.data.array_types import Mask
from viewer.data.model.heap_graph import Role
from viewer.data.model.own_code import Clues, Code
from viewer.data.model.vocabulary import Vocabulary


class OwnCode:
    """Which of a run's procedures and types are the program's own. Arrays are indexed by a procedure's id."""

    def __init__(self, vocabulary: Vocabulary, by_id: list[Code], clues: Clues, corrections: Sequence[str]) -> None:
        self.corrections = tuple(corrections)
        self._rules = vocabulary.own_code
        self._synthetic_names = vocabulary.synthetic_names
        self._by_id = by_id
        self._types = {code.name: code for code in clues.types}
        self._guess = self._rules.guess(clues)
        self._named = [prefix for prefix in corrections if not prefix.startswith(("+", "-"))]
        longest_first = sorted(corrections, key=lambda prefix: len(_unsigned(prefix)))[::-1]
        self._patterns = [(_pattern(_unsigned(prefix)), not prefix.startswith("-")) for prefix in longest_first]

    @cached_property
    def procedures(self) -> Mask:
        """Which procedures are own."""
        return np.array([self.is_own(code) for code in self._by_id], bool)

    @cached_property
    def standard(self) -> Mask:
        """Which procedures are the standard library's or an allocator's, and so are the last to be blamed."""
        is_standard = np.array([self._rules.is_standard(code) for code in self._by_id], bool)
        return np.asarray(is_standard & ~self.procedures)

    @cached_property
    def folded(self) -> Mask:
        """Which procedures are charged to their callers. If nothing is own, none is."""
        is_synthetic = np.array([not code.name or code.name in self._synthetic_names for code in self._by_id], bool)
        return np.asarray(~self.procedures & (self.standard | ~is_synthetic) & self.procedures.any())

    @property
    def words(self) -> str:
        """What was taken as own, such as `package com.acme, without com.acme.generated`."""
        added, removed = ([p[1:] for p in self.corrections if p.startswith(sign)] for sign in "+-")
        taken = ", ".join([*(self._named or [self._guess.words]), *added])
        return f"{taken}, without {', '.join(removed)}" if removed else taken

    def is_own(self, code: Code) -> bool:
        if not code.name or code.name in self._synthetic_names:
            return False
        for pattern, is_own in self._patterns:
            if any(pattern.search(text) for text in (code.name, code.module, code.src) if text):
                return is_own
        return not self._named and self._guess.is_own(code)

    def is_standard(self, code: Code) -> bool:
        return self._rules.is_standard(code) and not self.is_own(code)

    def is_own_type(self, name: str) -> bool:
        return self.is_own(self.type_code(name))

    def is_own_method(self, name: str) -> bool:
        """Return whether a method on a thread's stack is own, as its class is."""
        return self.is_own_type(name.rpartition(".")[0])

    def is_library_type(self, name: str) -> bool:
        """Return whether a type is known to be a library's, other than the standard one."""
        code = self.type_code(name)
        return bool(code.module or code.src) and not (self.is_own(code) or self._rules.is_standard(code))

    def type_code(self, name: str) -> Code:
        return self._types.get(name) or Code(name, is_type=True)

    def procedure_code(self, procedure: int) -> Code:
        return self._by_id[procedure]

    def library_of(self, procedure: int) -> str:
        """Return the short name of the library of a procedure that is not own, such as `jetty`."""
        return self._rules.library_name(self._by_id[procedure])

    def library_of_type(self, name: str) -> str:
        """Return the short name of the library of a type that is not own, such as `guava`."""
        return self._rules.library_name(self.type_code(name))

    def prefix_of(self, code: Code) -> str:
        """Return the prefix by which the user would correct the guess for this code and its like."""
        return self._rules.prefix(code)


def _unsigned(prefix: str) -> str:
    return prefix[1:] if prefix.startswith(("+", "-")) else prefix


def _pattern(prefix: str) -> re.Pattern[str]:
    """Return what finds a prefix at the start of a name, or of any folder of an absolute path."""
    return re.compile(rf"^(?:(?:/|file:|[A-Za-z]:[/\\])(?:.*[/\\])?)?{re.escape(prefix)}")


def read_own_code(
    rows: Callable[[str], list[tuple[Any, ...]]],
    vocabulary: Vocabulary,
    corrections: Sequence[str],
    source_text: Callable[[str], bytes | None] = lambda name: None,
) -> OwnCode:
    """Return the own code of the run whose tables `rows` queries."""
    listed = rows("SELECT procedure, coalesce(name, ''), module, src FROM private.procedures")
    procedures = {number: Code(*code) for number, *code in listed}
    by_id = [procedures.get(number, Code("")) for number in range(max(procedures, default=-1) + 1)]
    # A heap dump has no tree of stacks, but it has those of its threads.
    on_threads = [Code(name) for (name,) in rows("SELECT DISTINCT procedure FROM private.graph_frames") if name]
    types = "SELECT type, min(module), min(src) FROM private.bands WHERE type IS NOT NULL GROUP BY type"
    graph_types = "SELECT DISTINCT text FROM private.graph_types JOIN private.strings ON id = type"
    metadata = dict(rows("SELECT name, value FROM private.metadata"))
    clues = Clues(
        procedures=[*by_id, *on_threads],
        types=[Code(name, module, src, is_type=True) for name, module, src in rows(types)],
        specific_types={name for (name,) in rows(f"{graph_types} WHERE role = {Role.SPECIFIC:d}")},
        program=metadata.get("program", ""),
        source_text=source_text,
        application=metadata.get("application", ""),
    )
    return OwnCode(vocabulary, by_id, clues, corrections)
