"""Python as a runtime: its words, and how its files join."""

from viewer.data.importers.python import link, names, own_code
from viewer.data.importers.python.entry import ENTRY
from viewer.data.model.linker import Linker
from viewer.data.model.runtime import Runtime
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.model.store import CounterKind
from viewer.data.model.vocabulary import Vocabulary

BLOCKS = CounterKind("allocated blocks", "count", "Allocator", adds=False)

_VOCABULARY = Vocabulary(
    terms={"procedure": "function", "census": "snapshot"},
    own_code=own_code.RULES,
    shorten=names.shorten,
    synthetic_names=(NO_STACK,),
    never_records=("allocation",),
    glossary={
        "generation [01]": "A search for cycles among young objects. All else is freed by its reference count.",
        "generation 2": "A search for cycles among all objects, which takes longer the more of them there are.",
        "heap snapshot": "The probe walked the heap. The program does not have this pause when it is not recorded.",
        "objects in cycles": "What the collection freed, which reference counts alone could not.",
        BLOCKS.name: "The small objects and buffers that Python has in use, with the garbage in cycles.",
        "lru_cache": "A function with @functools.lru_cache or @functools.cache. It keeps arguments and results alive.",
        "C code and temporaries": "What only an extension module refers to, or an expression that is being evaluated.",
        r"\(call\)": "A function that was running. It holds what its variables refer to.",
        "<module>": "The code at the top level of a file.",
    },
)

_LINKER = Linker(link=link.link, siblings=link.siblings, link_process=link.link_process)

PYTHON = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=_VOCABULARY, linker=_LINKER)
