"""A runtime's entry: all that is known of it before any of its code is loaded.

Every start reads every entry, so an entry is plain data and names its code by dotted paths.
"""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple


class Turn(IntEnum):
    """When a format is tried, by how far its signs can be trusted. Within a turn, runtimes go by their `order`."""

    BINARY = auto()  # Its signs see a file's first raw bytes; all later ones see clean text.
    QUOTING = auto()  # It holds the program's strings, of which any could pass for another format.
    SURE = auto()  # Nothing else prints this.
    USUAL = auto()
    LOOSE = auto()  # A program's own output may look like it.
    WEAK = auto()  # It may be little more than numbers.


class FormatEntry(NamedTuple):
    """How to spot a format, and where its importer is."""

    path: str  # of its `Format`, from `importers`
    #: Short regular expressions, of which any such file matches one, even with a log collector's prefix on each line.
    #: They say whether the importer is worth loading; the grammar stays with its `recognise`, which decides.
    signs: Sequence[bytes]
    turn: Turn = Turn.USUAL
    within: int | None = None  # bytes from the start in which a sign must lie

    def has_sign_in(self, text: bytes) -> bool:
        searched = text[: self.within]
        return any(re.search(sign, searched) for sign in self.signs)


class Magic(NamedTuple):
    """A text by which a Linux desktop knows a file."""

    text: str
    offset: str = "0"  # at which it starts, or a range such as `0:256`


class MimeType(NamedTuple):
    """A kind of file on a Linux desktop. Kinds go by content where they can, since many tools write `.prof` files."""

    name: str
    comment: str
    magic: Sequence[Magic] = ()
    globs: Sequence[str] = ()
    is_text: bool = False  # A script might quote its magic, which therefore yields to the signs of other kinds.
    container: str = ""  # the type of which a binary one is a special case


class Example(NamedTuple):
    """A run that the start screen offers, with the way to record one like it."""

    name: str  # of its folder in `resources/examples`, and for --example
    runtime: str  # as its users call it
    about: str
    names: Sequence[str]  # of the files to open
    manual: str  # the page on recording it
    recipe: Sequence[str]  # the commands that record such a run, as that page has them
    needs: str = ""


class RecorderEntry(NamedTuple):
    """Where a runtime's recorder is, and when it is asked whether a program is its own."""

    path: str  # of its class, from `recording`
    turn: int  # The lowest is asked first.


class Entry(NamedTuple):
    """One runtime, for detection, the desktop, the start screen, the help and `record`."""

    key: str  # the name of its folder among the importers, and among the findings
    name: str  # as a run's metadata has it
    runtime: str  # the path of its `Runtime`, from `importers`
    order: int  # in every list of runtimes; the first example is the demo
    formats: Sequence[FormatEntry]
    reads: str = ""  # its part of the list of formats in --help
    suffixes: Sequence[str] = ()  # that heapglass claims on Windows and macOS, which go by name
    shared_suffixes: Sequence[str] = ()  # for which it is only offered under Open With
    mime_types: Sequence[MimeType] = ()
    example: Example | None = None
    recorder: RecorderEntry | None = None
