"""What a runtime supplies so that the program's own code can be told from its libraries."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Code(NamedTuple):
    """A procedure or a type, with as much as the run records of where it is declared."""

    name: str
    module: str | None = None
    src: str | None = None
    is_type: bool = False


@dataclass(frozen=True)
class Clues:
    """What a run tells of whose its code is."""

    procedures: Sequence[Code]
    types: Sequence[Code]
    specific_types: Collection[str]  # those that a heap graph gives the role SPECIFIC
    program: str
    source_text: Callable[[str], bytes | None]  # of a file that the run names, if it lies near the run's files
    application: str = ""  # the package that the program was told to run, if it is a server or a runner


class Guess(NamedTuple):
    """What a runtime takes as a run's own code."""

    is_own: Callable[[Code], bool]
    words: str  # such as `package com.acme`


@dataclass(frozen=True)
class OwnCodeRules:
    """A runtime's way of finding own code. By default all code is own."""

    guess: Callable[[Clues], Guess] = lambda clues: Guess(lambda code: True, "all code")
    #: Whether code is the standard library's or an allocator's. Even a stack with no own frame is not named after it.
    is_standard: Callable[[Code], bool] = lambda code: False
    #: The short name of the library that code belongs to, such as `jetty`.
    library_name: Callable[[Code], str] = lambda code: code.module or "library"
    #: The prefix that stands for the code and its like, when the user corrects the guess.
    prefix: Callable[[Code], str] = lambda code: code.module or code.name
