"""The records of Shenandoah on JDK 8, which are named as in a unified log and timed in milliseconds.

    3.000: [Pause Init Mark, start]                            only with -XX:+PrintGCDetails
    3.001: [Pause Init Mark, 0.415 ms]
    3.083: [Concurrent cleanup 220M->150M(256M), 0.098 ms]

With details, a record is written and stamped as it ends. Without them it is stamped as it starts.
"""

import re

from viewer.data.importers.jvm.legacy.brackets import Bracket
from viewer.data.importers.jvm.legacy.records import DECIMAL, PauseForm, first_change
from viewer.data.model.store import MAJOR, SLICE
from viewer.data.reading.marked_text import Slot
from viewer.data.reading.text import decode
from viewer.data.units import MILLISECOND

COLLECTOR = "Shenandoah"
#: Ends the line that announces a pause or a phase.
ANNOUNCEMENT = b", start]"
#: Its groups are the name, the text that may hold sizes, and the milliseconds.
PHASE = re.compile(rb"\[(Concurrent [a-z ]{0,40}[a-z])([^\[\]\n]{0,120}?), (\d{1,15}[.,]\d{1,15}) ms\]")

_PAUSE = re.compile(rb"Pause (?P<name>[A-Za-z ]{1,40}+)(?:\((?P<note>(?:[\w .]|\(\)){1,80})\))?")
_DURATION = re.compile(rb", *%b *ms\Z" % DECIMAL)


def parse_pause(record: Bracket) -> PauseForm | None:
    """Return the form of a record's template, or None if it has no name or no duration."""
    opening, duration = _PAUSE.match(record.text), _DURATION.search(record.text[-40:])
    if not (opening and duration):
        return None
    name, note = decode(opening["name"]).strip(), decode(opening["note"] or b"")
    pause = PauseForm(
        duration=Slot(int(duration[1]), MILLISECOND),
        kind=MAJOR if name.startswith(("Full", "Degenerated")) else SLICE,
        scope=name,
        collector=COLLECTOR,
        heap=first_change(record.text),
    )
    if note and name == "Full":
        pause.cause = note
    elif note and name == "Degenerated GC":
        pause.scope = f"{name} ({note})"
    return pause
