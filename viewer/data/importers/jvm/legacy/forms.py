"""Find the records of a legacy log, and the form of each. A template that has been read once is only looked up."""

import re
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Rows
from viewer.data.importers.jvm.legacy import shenandoah
from viewer.data.importers.jvm.legacy.brackets import RECORD_START, match_brackets
from viewer.data.importers.jvm.legacy.records import PauseForm, parse
from viewer.data.importers.jvm.legacy.stamps import LONGEST_STAMP
from viewer.data.reading.marked_text import MarkedText, with_positions

#: These stand in place of a form's number.
ANNOUNCEMENT = -1  # of a pause of Shenandoah's, whose record follows
DAMAGED = -2  # It closes, or another opens, and it gives no pause.
CUT_OFF = -3

_LONGEST_RECORD = 1 << 20  # bytes, with the details that follow it
_TEMPLATE_BYTES_KEPT = 32 << 20
_CPU_TIMES = re.compile(rb"\[Times: .*\n")  # ends a record's details
#: The end of a record. Between records, it is that of one whose opening is damaged or unknown.
RECORD_END = re.compile(rb",(?<=[KMG)\]],) \d{1,15}[.,]\d{1,15} secs\]")


class Doubt(NamedTuple):
    """A record that gave no pause, or is followed by the end of another. Its places are offsets in the text."""

    start: int
    end: int
    next_start: int
    form: int


class MatchedRecords(NamedTuple):
    """The records of a text."""

    starts: Rows
    forms: Rows  # each an index into `Forms.known`, or one of the three negative numbers
    doubts: list[Doubt]
    rest: int  # where the text starts that must wait for more


class Forms:
    """The forms that a file has shown so far."""

    def __init__(self) -> None:
        self.known: list[PauseForm] = []
        self._by_repr: dict[str, int] = {}
        #: By the template of all from a record's opening to the next, and by that of a record with its details alone.
        self._by_stretch: dict[bytes, int] = {}
        self._by_record: dict[bytes, int] = {}
        self._template_bytes = 0

    def records(self, data: bytes, text: MarkedText, *, is_last: bool) -> MatchedRecords:
        """Return the records of a text. Unless it `is_last`, its last is left out, as that may go on."""
        starts, forms, doubts = list[int](), list[int](), list[Doubt]()
        opening, end, rest = RECORD_START.search(data), 0, len(data)
        while opening:
            start, previous_end = opening.start(), end
            end = start + 1
            opening = RECORD_START.search(data, end)
            next_start = opening.start() if opening else len(data)
            stretch = text.template(start, next_start) if opening else b""
            if (form := self._by_stretch.get(stretch)) is None:
                record, end = match_brackets(data, start, start + _LONGEST_RECORD)
                holds_another = end > next_start
                opening = RECORD_START.search(data, end)
                next_start = opening.start() if opening else len(data)
                if not (opening or is_last) and len(data) - start < _LONGEST_RECORD:
                    rest = max(start - LONGEST_STAMP, previous_end)
                    break
                if record:
                    form = self._form_of(data, text, start, details=(end, min(next_start, end + _LONGEST_RECORD)))
                else:
                    form = DAMAGED if opening else CUT_OFF
                if form in (DAMAGED, CUT_OFF) or RECORD_END.search(data, end, next_start):
                    doubts.append(Doubt(start, end, next_start, form))
                elif stretch and not holds_another:
                    self._remember(self._by_stretch, stretch, form)
            starts.append(start)
            forms.append(form)
        return MatchedRecords(np.array(starts, int), np.array(forms, int), doubts, rest)

    def _form_of(self, data: bytes, text: MarkedText, start: int, details: tuple[int, int]) -> int:
        cpu_times = _CPU_TIMES.search(data, *details)
        template = text.template(start, cpu_times.end() if cpu_times else details[1])
        if (form := self._by_record.get(template)) is None:
            form = self._parse(with_positions(template))
            self._remember(self._by_record, template, form)
        return form

    def _parse(self, template: bytes) -> int:
        record, end = match_brackets(template, 0, len(template))
        whole, details = template[:end], template[end:]
        if not record:
            return DAMAGED
        if not whole.startswith(b"[Pause"):
            form = parse(record, whole, details)
        elif whole.endswith(shenandoah.ANNOUNCEMENT):
            return ANNOUNCEMENT
        else:
            form = shenandoah.parse_pause(record)
        if not form:
            return DAMAGED
        # Templates that differ only in text which says nothing of the pause share a form.
        number = self._by_repr.setdefault(repr(form), len(self.known))
        if number == len(self.known):
            self.known.append(form)
        return number

    def _remember(self, forms: dict[bytes, int], template: bytes, form: int) -> None:
        self._template_bytes += len(template)
        if self._template_bytes > _TEMPLATE_BYTES_KEPT:  # The program's own output can make every template new.
            self._by_stretch.clear()
            self._by_record.clear()
            self._template_bytes = 0
        forms[template] = form
