"""The files that ship with the program."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

RESOURCES = Path(str(files("viewer.resources")))


class Example(NamedTuple):
    runtime: str
    about: str
    recipe: str  # how to record such a run
    names: tuple[str, ...]
    needs: str = ""

    @property
    def paths(self) -> list[str]:
        return [str(RESOURCES / "examples" / name) for name in self.names]


#: The first is the demo.
EXAMPLE_RUNS = [
    Example(
        "Haskell",
        "A space leak",
        "ghc -O -prof -fprof-auto -rtsopts Main.hs && heapglass record -- ./Main",
        ("ghc/tally.eventlog", "ghc/tally-json.hp"),
    ),
    Example(
        "Mercury",
        "A wasteful append",
        "mmc --make --memory-profiling program && ./program",
        ("mercury/Prof.Decl", "mercury/logscan.stderr.txt"),
    ),
    Example(
        "XSB Prolog",
        "A growing heap",
        'xsb -e "set_prolog_flag(gc_verbose_level,3),[prog],go,halt." >gc.log 2>&1',
        ("xsb/leak.log",),
        "With an XSB built with -DGC_PROFILE:",
    ),
    Example(
        "SpiderMonkey",
        "A leaky script",
        "JS_GC_PROFILE=0 JS_GC_PROFILE_NURSERY=0 js script.js 2>gc.log",
        ("spidermonkey/leaky.log",),
    ),
    Example("C and C++", "A leak under massif", "valgrind --tool=massif ./program", ("massif/massif.out.leaky",)),
]
