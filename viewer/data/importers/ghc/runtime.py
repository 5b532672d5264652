"""GHC as a runtime: its words, and how its files join."""

from viewer.data.importers.ghc.entry import ENTRY
from viewer.data.importers.ghc.link import link
from viewer.data.importers.ghc.siblings import siblings
from viewer.data.importers.ghc.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

GHC = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(siblings=siblings, link=link))
