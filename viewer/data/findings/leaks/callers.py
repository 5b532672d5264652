"""Who is behind growth that a heap profile sees only the edge of, such as Buffers or a library's goroutines."""

from collections.abc import Callable

import numpy as np

from viewer.data.analysis.live.focus import series_with
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.library import nearest_marked, own_callers
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.findings.diagnosis import Site
from viewer.data.findings.leaks.blame import site_on_stacks
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run


def gaining_caller(run: Run, is_routine: Callable[[str], bool]) -> Site | None:
    """Return the own code that gains most live memory by way of these library routines, if any gains for good."""
    recorded = series_with(run, Selection(), "node")
    if recorded is None or len(recorded.times) < FEWEST_SAMPLES:
        return None
    tree, known, nodes = call_tree(run), procedures(run), recorded.bands["node"]
    is_marked = np.array([is_routine(name) for name in known.name], bool)[tree.procedure]
    routines, callers = nearest_marked(tree, is_marked)[nodes], own_callers(run)[nodes]
    # Nodes are in preorder, so of two on one path the later is the callee.
    counts = (nodes >= 0) & is_marked[routines] & (routines > callers)
    counts &= own_code(run).procedures[tree.procedure[callers]]
    caller_of_band = np.where(counts, tree.procedure[callers].astype(int), -1)
    sizes, third = recorded.sums(caller_of_band, len(known.name), slice(None)), len(recorded.times) // 3
    gains = np.median(sizes[-third:], axis=0) - np.median(sizes[:third], axis=0)
    if gains[caller := int(gains.argmax())] <= 0:
        return None
    site = Site(procedure=known.unique_name[caller], src=known.src[caller])
    return site_on_stacks(run, recorded, site, caller, np.flatnonzero(caller_of_band == caller))
