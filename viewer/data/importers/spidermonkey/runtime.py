"""SpiderMonkey as a runtime: its words, and how its files join."""

from viewer.data.importers.spidermonkey.entry import ENTRY
from viewer.data.importers.spidermonkey.link import link
from viewer.data.importers.spidermonkey.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

SPIDERMONKEY = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(link=link))
