"""What to do about a leak, by the holder on its path. Listeners, timers and maps are the usual ones."""

import re

from viewer.data.model.runtime import Advice, Question
from viewer.data.run import Run

_BY_HOLDER = {
    r"\._events\b|\[kEvents\]|EventListener": "These are event listeners that are added and never removed. "
    "Remove each with off() when its work is done, or add it with once().",
    r"\bTimeout( → … → Timeout)?$|DOMTimer": "These are timers that are never cleared. "
    "Keep what setInterval or setTimeout returns, and clear it when its work is done.",
    r" → (Map|Set) → |\[key\]": "Entries are added to this collection and not removed. "
    "Delete each when it is done, or give the collection a limit. If it has one, take snapshots past it.",
    r" → Array → ": "Items are added to this array and not removed. Take them out again, or keep only the latest.",
}


def advise_on_path(_run: Run, question: Question) -> Advice | None:
    path = question.name if question.topic == "leak_path" else ""
    return next((Advice(text) for holder, text in _BY_HOLDER.items() if re.search(holder, path)), None)
