"""The words and names of GHC."""

from viewer.data.importers.ghc import own_code
from viewer.data.model.vocabulary import Vocabulary

VOCABULARY = Vocabulary(
    terms={
        "procedure": "cost centre",
        "subtype": "closure type",
        "processor": "capability",
        "live": "residency",
        "used": "blocks in use",
        "reserved": "memory in use",
    },
    plurals={"biography": "biography"},
    short_names={"cost-centre stack": "stack"},
    example_queries={
        "Thunks by source line": """-- Only a census by info table (-hi) has these.
SELECT src, type, max(size) AS peak
FROM census WHERE kind = 'thunk' AND src IS NOT NULL GROUP BY ALL ORDER BY peak DESC"""
    },
    own_code=own_code.RULES,
    paths_start_at_package=True,
    glossary={
        r"PAP": "A partial application: a function with some of its arguments.",
        r"AP|AP_STACK": "A suspended application, or a computation frozen by an exception.",
        r"ARR_WORDS": "A byte array: the payload of a ByteString, Text, unboxed vector or big Integer.",
        r"(SMALL_)?MUT_ARR_PTRS\w*": "An array of pointers, as under Data.Array, Vector and HashMap.",
        r"THUNK_SELECTOR": "An unevaluated field selection. It keeps the whole record alive until it runs.",
        r"THUNK(_\d_\d)?": "An unevaluated expression. The digits count the pointers and other words that it holds.",
        r"FUN(_\d_\d)?": "A function closure. The digits count the pointers and other words that it captures.",
        r"CONSTR\w*": "An evaluated data constructor.",
        r"BLACKHOLE": "A thunk that is being evaluated, or that points to its result.",
        r"STACK": "A thread's stack. It grows with deep recursion, and when a long thunk chain is forced.",
        r"TSO": "A Haskell thread's own record.",
        r"MUT_VAR\w*": "An IORef or STRef.",
        r"MVAR\w*": "An MVar.",
        r"WEAK": "A weak pointer, often with a finaliser.",
        r"(.*\.)?CAF(:.*)?": "Constant applicative form: a top-level value, kept while code can reach it.",
        r"[^,/ ]+\.\\": "A lambda in the function that is named before the backslash.",
        r"MAIN": "The root of all cost-centre stacks.",
        r"SYSTEM": "The runtime's own objects, thread stacks among them.",
        r"PINNED": "Blocks that the collector may not move, mostly ByteStrings. One live object keeps its block.",
        r"MANY": "Objects with more retainers than the -R flag allows in a set.",
        r"LAG": "Made, but not used yet.",
        r"USE": "Between its first and its last use.",
        r"DRAG": "Past its last use, but still reachable: a leak for as long as it lasts.",
        r"VOID": "Never used at all.",
        r"INHERENT_USE": "Arrays, stacks and the like, whose use is not tracked.",
        r"\*": "A value whose type is unknown or polymorphic.",
        r"->.+": "A function with this result type.",
        r"\(no provenance\)": "Info tables of code built without -finfo-table-map, such as the libraries.",
        r"census": "What the heap profile counts. It leaves out two words of profiling header for each object.",
        r"live": "Residency: all that survives a major collection, headers included, so it lies above the census.",
        r"used": "Blocks in use: live data, slop, the nursery and garbage that is not collected yet.",
        r"reserved": "Memory in use: what the runtime holds from the system. Copying needs room for live data twice.",
        r"sync_time": "Stops of the non-moving collector, which are no collections. They are not in the total.",
        r"slop": "The unused ends of blocks, after any collection. +RTS -s gives the most after a major one.",
        r"fragmentation": "Memory that the runtime holds and does not use, after any collection. +RTS -s compares only "
        "the two peaks, so its figure is lower.",
        r"returned": "Memory given back to the system at this collection.",
    },
)
