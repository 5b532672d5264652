"""Go as a runtime: its words, and how its files join."""

from viewer.data.importers.go.entry import ENTRY
from viewer.data.importers.go.link import link
from viewer.data.importers.go.siblings import siblings
from viewer.data.importers.go.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

GO = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(link=link, siblings=siblings))
