"""The words and names of SpiderMonkey."""

from viewer.data.importers.spidermonkey.glossary import GLOSSARY
from viewer.data.model.vocabulary import Vocabulary

#: The timer tables cut each reason to five or six letters.
_PLAIN_REASONS = {
    "Maybe": "Heuristic",
    "LastC": "Last context",
    "DestC": "Context destroyed",
    "Compa": "Compartment full",
    "LastD": "Last ditch",
    "Mallc": "Malloc",
    "Alloc": "Allocation",
    "Refil": "Refill",
    "Shape": "Out of shapes",
}
_ACRONYMS = ("API", "CC", "DOM", "GC", "HTML", "JIT", "JS", "XPCONNECT")


def _plain_reason(name: str) -> str:
    """Return a reason such as OUT_OF_NURSERY as words. Any other name stays as it is."""
    if name in _PLAIN_REASONS or not (name.isupper() and "_" in name):
        return _PLAIN_REASONS.get(name, name)
    text = " ".join(word if word in _ACRONYMS else word.lower() for word in name.split("_"))
    return text[0].upper() + text[1:]


VOCABULARY = Vocabulary(
    terms={"procedure": "function"},
    phase_colours={"mark": 0, "sweep": 1},
    plotted_topics=("Nursery", "Chunks"),
    shorten=_plain_reason,
    glossary=GLOSSARY,
)
