"""The JVM's own words, and its advice."""

from viewer.data.importers.jvm import counters, names
from viewer.data.importers.jvm.link import link, siblings
from viewer.data.model.runtime import Runtime

JVM = Runtime(
    "JVM",
    terms={"procedure": "method", "used": "heap used", "reserved": "heap committed"},
    plotted_topics=(counters.OLD.after.topic,),
    is_library=names.is_library,
    placeholders=(names.TRUNCATED, names.NO_STACK, *names.FILLERS),
    shorten=names.shorten,
    plurals={"class": "classes"},
    siblings=siblings,
    link=link,
)
