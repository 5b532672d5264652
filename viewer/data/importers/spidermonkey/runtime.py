"""SpiderMonkey as a runtime: its words, and how its files join."""

from viewer.data.importers.spidermonkey.link import link
from viewer.data.importers.spidermonkey.vocabulary import VOCABULARY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime

SPIDERMONKEY = Runtime("SpiderMonkey", key="spidermonkey", vocabulary=VOCABULARY, linker=Linker(link=link))
