"""What to do about a leak, by how its path ends. Listeners, timers and maps are the usual holders."""

import re

from viewer.data.findings.adviser import Question
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_LISTENERS = Advice(
    "These are event listeners that are added and never removed. "
    "Remove each with off() when its work is done, or add it with once()."
)
_TIMERS = Advice(
    "These are timers that are never cleared. "
    "Keep what setInterval or setTimeout returns, and clear it when its work is done."
)
_ENTRIES = Advice(
    "Entries are added to this collection and not removed. "
    "Delete each when it is done, or give the collection a limit. If it has one, take snapshots past it."
)
_ITEMS = Advice("Items are added to this array and not removed. Take them out again, or keep only the latest.")
_BY_END_OF_PATH = {
    r"\._events\S+ → Array → [^→]+$|Listener$": _LISTENERS,
    r"\b(Timeout|TimersList|DOMTimer)$": _TIMERS,
    r"( → (Map|Set)|\[key\])( → [^→]+)?$": _ENTRIES,
    r" → Array( → [^→]+)?$": _ITEMS,
}


def advise_on_path(_run: Run, question: Question) -> Advice | None:
    if question.topic != "leak_path":
        return None
    return next((advice for ending, advice in _BY_END_OF_PATH.items() if re.search(ending, question.name)), None)
