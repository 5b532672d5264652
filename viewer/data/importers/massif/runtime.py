"""Valgrind's massif as a runtime: its words, and how its files join."""

from viewer.data.importers.massif.entry import ENTRY
from viewer.data.importers.massif.vocabulary import VOCABULARY
from viewer.data.importers.massif.writer import join_lone_snapshots
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

VALGRIND = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(link=join_lone_snapshots))
