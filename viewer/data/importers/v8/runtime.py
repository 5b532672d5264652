"""V8 as a runtime: its words, and how its files join."""

from viewer.data.importers.v8.entry import ENTRY
from viewer.data.importers.v8.link import link
from viewer.data.importers.v8.saved_files import siblings
from viewer.data.importers.v8.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

V8 = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(link=link, siblings=siblings))
