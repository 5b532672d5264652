"""Mercury as a runtime: its words, and how its files join."""

from viewer.data.importers.mercury.entry import ENTRY
from viewer.data.importers.mercury.link import link
from viewer.data.importers.mercury.siblings import possible_parts
from viewer.data.importers.mercury.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

MERCURY = Runtime(
    ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(link=link, possible_parts=possible_parts)
)
