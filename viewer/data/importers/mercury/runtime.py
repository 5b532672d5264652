"""Mercury's own words, and what to build or call to answer each question."""

from viewer.data.analysis.focus import main_grouping
from viewer.data.importers.mercury.link import link
from viewer.data.model.runtime import Advice, Question, Runtime
from viewer.data.run import Run

_BUILD = "mmc --make --memory-profiling PROGRAM"
_SNAPSHOT = 'benchmarking.report_memory_attribution("label", !IO)'
_PERIOD = "benchmarking.report_standard_stats(!IO)"
_ONLY_LIVE = "Mercury records which procedure made which type only for what is live at a snapshot."
_CROSSED = Advice(f"{_ONLY_LIVE} For that, build with --memory-profiling and call", _SNAPSHOT)

_STANDARD_LIBRARY = frozenset(
    [
        "array",
        "array2d",
        "assoc_list",
        "bag",
        "bimap",
        "bit_buffer",
        "bitmap",
        "bool",
        "bt_array",
        "builtin",
        "char",
        "cord",
        "digraph",
        "dir",
        "eqvclass",
        "exception",
        "float",
        "getopt",
        "hash_table",
        "int",
        "integer",
        "io",
        "lazy",
        "lexer",
        "list",
        "map",
        "math",
        "maybe",
        "multi_map",
        "one_or_more",
        "ops",
        "pair",
        "parser",
        "pprint",
        "pqueue",
        "pretty_printer",
        "private_builtin",
        "psqueue",
        "queue",
        "random",
        "ranges",
        "rbtree",
        "require",
        "rtree",
        "set",
        "set_bbbtree",
        "set_ctree234",
        "set_ordlist",
        "set_tree234",
        "set_unordlist",
        "solutions",
        "sparse_bitset",
        "stack",
        "store",
        "stream",
        "string",
        "table_builtin",
        "term",
        "term_io",
        "tree234",
        "tree_bitset",
        "type_desc",
        "uint",
        "univ",
        "varset",
        "version_array",
        "version_hash_table",
    ]
)


def _advise(run: Run, question: Question) -> Advice | None:
    """Do not ask for snapshots of a run that has them."""
    if question.topic in ("types_of_procedure", "procedures_of_type") and main_grouping(run):
        return Advice(f"{_ONLY_LIVE} To see that, select it under Live.")
    return None


MERCURY = Runtime(
    "Mercury",
    link=link,
    advise=_advise,
    terms={"census": "snapshot", "entries": "calls"},
    never_records=["pauses"],
    is_library=lambda name, module: (module or name).partition(".")[0] in _STANDARD_LIBRARY,
    placeholders=["unknown", "unattributed", "(not listed)"],
    oversized_heap=4,  # Its collector keeps about half of the heap free.
    advice={
        "no_census": Advice("For snapshots of the live heap, build with --memory-profiling and call", _SNAPSHOT),
        "no_pauses": Advice(
            "Mercury never records single pauses. For the collections of each period, add the standard error "
            "of a program that calls",
            _PERIOD,
        ),
        "no_time": Advice("For time by procedure in place of memory, build with", "mmc --make --profiling PROGRAM"),
        "no_tree": Advice("A profiling build writes its calls and costs to the Prof.* files when it exits.", _BUILD),
        "no_types": Advice(
            "For allocation by type, add the standard error of a --memory-profiling build that calls",
            "benchmarking.report_full_memory_stats(!IO)",
        ),
        "no_events": Advice("Mercury never records events. To name a period, print a line and then call", _PERIOD),
        "types_of_procedure": _CROSSED,
        "procedures_of_type": _CROSSED,
        "leak": Advice(
            "Mercury records who made a value, not who holds it. Follow the results of {name} into accumulators, "
            "mutables and memo tables, and narrow it down with more calls of",
            _SNAPSHOT,
        ),
        "leak_type": Advice(
            "Select {name} to see the procedures and lines that made it, and narrow it down with more calls of",
            _SNAPSHOT,
        ),
        "few_censuses": Advice("A snapshot costs a full collection. For more of them, add calls of", _SNAPSHOT),
        "leak_band": Advice("To see in which step it grows, add more calls of", _SNAPSHOT),
        "leak_trend": Advice("To see what grows, build with --memory-profiling and call", _SNAPSHOT),
        "gc_share": Advice(
            "Allocate less, or collect less often by starting with a larger heap, which costs that memory.",
            "GC_INITIAL_HEAP_SIZE=1G",
        ),
        "stack": Advice(
            "Look for a recursion that is not a tail call, and give it an accumulator. To list them, build with",
            "--warn-non-tail-recursion self-and-mutual",
        ),
        "heap_overhead": Advice(
            "The collector keeps spare room to collect less often. Trade time for memory with",
            "GC_FREE_SPACE_DIVISOR=8",
        ),
        "allocator": Advice("Many words per cell mean large strings or arrays, which may be copied again and again."),
    },
    glossary={
        r"cells?": "One allocation, whatever its size.",
        r"words?": "A machine word: 8 bytes in a 64-bit program, 4 in a 32-bit one. The files do not say which.",
        r"words per cell": "The mean size of an allocation. A list cell has 2 words; strings and arrays have more.",
        r"period": "The time from one call of report_stats to the next.",
        r"snapshot": "The live heap at one call of report_memory_attribution. It has no time.",
        r"allocation site": "A place in the source that makes values of one type.",
        r"census": "What a snapshot finds live. The collector is conservative, so some dead values may count.",
        r"reserved|heap size": "The size of the collector's heap (Total used): live data, garbage and free room.",
        r"used|heap in use": "The part of the heap that is taken, garbage included.",
        r"Heap used since last GC": "The bytes allocated since the last collection.",
        r"User time": "The processor time that the program used in a period.",
        r"D Stack": "The stack of deterministic calls, in low-level C grades.",
        r"ND Stack": "The stack of nondeterministic calls and their choice points, in low-level C grades.",
        r"C Stack": "The machine stack. In high-level C grades it holds all of Mercury's calls.",
        r"Trail": "The record of updates to undo on backtracking.",
        r"closure": "A higher-order value: a procedure with the arguments that it has so far.",
        r"typeclass_info": "The methods of a type class instance, made at run time.",
        r"(private_builtin\.)?type_info/\d": "The description of a type, made at run time for polymorphic code.",
        r"\{\}/\d+": "A tuple with this many fields.",
        r"list[.:]list/1": "The cells of lists, without their elements.",
        r"tree234[.:]tree234/2": "The nodes of a map.",
        r"<runtime structs>|runtime structures": "The runtime's own objects, its stacks among them.",
        r"<tabling structs>": "The tables of memoised procedures.",
        r"<stm structs>": "The records of software transactional memory.",
        r"<foreign>": "Memory that foreign code took from the collector.",
        r"unknown|unattributed": "Memory whose procedure or type was not recorded, as from the runtime or C code.",
        r"unknown__-?\d+": "A procedure whose address is not in Prof.Decl.",
        r"site \d+": "An allocation site without a name, since the table at the end of Prof.Snapshots lacks it.",
        r"\(not listed\)": "What mprof leaves out of its report: everything at or below 0.1%.",
        r"<cycle of .*>": "Procedures that call each other. Their callers share the cost of them all.",
    },
)
