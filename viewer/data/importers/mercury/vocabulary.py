"""The words and names of Mercury."""

from viewer.data.importers.mercury import own_code
from viewer.data.model.vocabulary import Vocabulary

VOCABULARY = Vocabulary(
    terms={"census": "snapshot", "entries": "calls"},
    never_records=["pauses"],
    own_code=own_code.RULES,
    synthetic_names=["unknown", "unattributed", "(not listed)"],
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
