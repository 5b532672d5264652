"""Valgrind's massif as a runtime: its words, and how its files join."""

from viewer.data.importers.massif.vocabulary import VOCABULARY
from viewer.data.importers.massif.writer import join_lone_snapshots
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

VALGRIND = Runtime("Valgrind massif", key="massif", vocabulary=VOCABULARY, linker=Linker(link=join_lone_snapshots))
