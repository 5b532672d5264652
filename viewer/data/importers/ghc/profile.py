"""What the text and the JSON .prof have in common."""

import re

import numpy as np

from viewer.data.importers.ghc.evidence import BUILT_IN, GhcFile
from viewer.data.model.profile import Profile
from viewer.data.model.tree import Tree
from viewer.data.reading.text import decode

RETAINER_CENSUS = b"Retainer Profiling:"
_SET = re.compile(rb"SET (\d{1,9}) = \{(.*)\}")


def note_retainers(recording: GhcFile, text: bytes) -> None:
    if b"Retainer " in text or recording.evidence.retainer_sets:
        recording.evidence.retainer_censuses += text.count(RETAINER_CENSUS)
        for match in _SET.finditer(text):
            recording.evidence.retainer_sets[int(match[1])] = decode(match[2]).replace("<>", "<MAIN>")


def keep_profile(recording: GhcFile, tree: Tree, profile: Profile, totals: dict[str, float]) -> None:
    """Keep the tree with its costs. `totals` are the header's, to which exact costs must add up."""
    costs = profile.rows
    costs["node"] = np.arange(len(tree))
    recording.tree, recording.profiles = tree, [profile]
    recording.track("run", "cpu").totals = totals
    built_in = [number for p, number in recording.store.procedures.items() if (p.name, p.module) in BUILT_IN]
    hidden = np.isin(tree.procedure, built_in)
    if hidden.any():
        recording.metadata["time_basis"] = "with the runtime's own work (-pa, -pj)"
    else:
        recording.metadata["time_basis"] = "the program alone (-p, -P)"
    if "profile_ticks" in totals:
        own_work = costs["ticks"][hidden].sum() if "ticks" in costs else 0
        recording.evidence.program_ticks = int(totals["profile_ticks"] - own_work)
    if not profile.estimated and "profile_bytes" in totals:
        summed, printed = int(costs["bytes"].sum()), int(totals["profile_bytes"])
        if summed != printed:
            recording.problem(
                f"The rows add up to {summed:,} bytes, but the header says {printed:,}: rows are missing or damaged."
            )
