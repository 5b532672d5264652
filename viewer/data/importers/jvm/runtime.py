"""The JVM as a runtime: its words, and how its files join."""

from viewer.data.importers.jvm.entry import ENTRY
from viewer.data.importers.jvm.link import link
from viewer.data.importers.jvm.siblings import possible_parts, siblings
from viewer.data.importers.jvm.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

JVM = Runtime(
    ENTRY.name,
    key=ENTRY.key,
    vocabulary=VOCABULARY,
    linker=Linker(siblings=siblings, link=link, possible_parts=possible_parts),
)
