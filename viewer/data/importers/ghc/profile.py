"""What the text and the JSON .prof have in common."""

import re

import numpy as np

from viewer.data.importers.ghc.evidence import BUILT_IN
from viewer.data.model.recording import Recording
from viewer.data.model.tree import Tree
from viewer.data.reading.text import decode

RETAINER_CENSUS = b"Retainer Profiling:"
_SET = re.compile(rb"SET (\d{1,9}) = \{(.*)\}")


def note_retainers(recording: Recording, text: bytes) -> None:
    if b"Retainer " in text or recording.evidence.retainer_sets:
        recording.evidence.retainer_censuses += text.count(RETAINER_CENSUS)
        for found in _SET.finditer(text):
            recording.evidence.retainer_sets[int(found[1])] = decode(found[2]).replace("<>", "<MAIN>")


def keep_tree(recording: Recording, tree: Tree, totals: dict[str, float]) -> None:
    """`totals` are the header's. Exact costs must add up to them."""
    recording.tree = tree
    recording.track("run", "cpu").totals = totals
    built_in = [number for p, number in recording.store.procedures.items() if (p.name, p.module) in BUILT_IN]
    hidden = np.isin(tree.procedure, built_in)
    if hidden.any():
        recording.metadata["time_basis"] = "with the runtime's own work (-pa, -pj)"
    else:
        recording.metadata["time_basis"] = "the program alone (-p, -P)"
    if "profile_ticks" in totals:
        own_work = tree.costs["ticks"][hidden].sum() if "ticks" in tree.costs else 0
        recording.evidence.program_ticks = int(totals["profile_ticks"] - own_work)
    if not tree.estimated and "profile_bytes" in totals:
        found, printed = int(tree.costs["bytes"].sum()), int(totals["profile_bytes"])
        if found != printed:
            recording.problem(
                f"The rows add up to {found:,} bytes, but the header says {printed:,}: rows are missing or damaged."
            )
