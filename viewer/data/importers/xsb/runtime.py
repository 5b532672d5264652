"""XSB as a runtime: its words, and how its files join."""

from viewer.data.importers.xsb.entry import ENTRY
from viewer.data.importers.xsb.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime
from viewer.data.model.timeline import name_tracks_by_file

XSB = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(link=name_tracks_by_file))
