"""The words and names of Valgrind's massif."""

from viewer.data.importers.massif import own_code
from viewer.data.importers.massif.parser import OVERHEAD, SMALL_CALLERS, STACKS, UNATTRIBUTED
from viewer.data.model.native_names import ROOT, shorten
from viewer.data.model.vocabulary import Vocabulary

VOCABULARY = Vocabulary(
    terms={"procedure": "function", "live": "total", "census": "detailed snapshot"},
    never_records=("pauses", "allocation"),
    own_code=own_code.RULES,
    synthetic_names=(ROOT, OVERHEAD, SMALL_CALLERS, STACKS, UNATTRIBUTED),
    shorten=shorten,
    glossary={
        r"\(allocator overhead\)": "Book-keeping and alignment: what ms_print calls extra-heap.",
        r"\(small callers\)": "Callers that each hold less than massif's --threshold.",
        "census": "The snapshots that have a tree.",
        "live": "Heap, overhead and stacks at every snapshot: the total of ms_print.",
    },
)
