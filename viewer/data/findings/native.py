"""What the profilers of malloc have in common: the programs whose memory they cannot see."""

import re

from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.code import procedures
from viewer.data.run import Run

#: Runtimes that map a heap of their own: the names of their programs, and the functions and libraries that betray them.
_RUNTIMES = {
    "Python": (r"python[\d.]*|pypy[\d.]*", r"^(_PyObject_Malloc|new_arena|arena_map_get)$|/libpython"),
    "the JVM": (r"javac?", r"^JNI_CreateJavaVM|/libjvm\.so"),
    "V8": (r"node(js)?", r"^v8::internal::Heap::|/libnode\.so"),
    "Ruby": (r"ruby[\d.]*", r"^ruby_xmalloc|/libruby"),
}


def runtime_with_its_own_heap(run: Run) -> str | None:
    """Return the name of the runtime that the program is or embeds, if malloc never sees that one's objects."""
    known, program = procedures(run), metadata(run).values["program"]
    names = {name for name in (*known.name, *known.module) if name}
    for runtime, (programs, code) in _RUNTIMES.items():
        if re.fullmatch(programs, program) or any(map(re.compile(code).search, names)):
            return runtime
    return None
