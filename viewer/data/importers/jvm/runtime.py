"""The JVM's own words, and its advice."""

from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.link import link, siblings
from viewer.data.model.runtime import Runtime

_LIBRARY_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.")

JVM = Runtime(
    "JVM",
    terms={"procedure": "method", "used": "heap used", "reserved": "heap committed"},
    plotted_topics=(counters.OLD.after.topic,),
    is_library=lambda name, module: name.startswith(_LIBRARY_PACKAGES),
    siblings=siblings,
    link=link,
)
