"""How much one procedure or type allocates in a run, so that another run's top allocator can be looked up in it."""

from collections.abc import Callable

import numpy as np

from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.analysis.stacks.library import own_callers
from viewer.data.run import Run


def allocated_by(run: Run, is_named: Callable[[str], bool], *, is_type: bool) -> float | None:
    """Return the bytes of the types, or of the procedures with their library calls, that have such a name.

    It is None if the run does not record that in bytes.
    """
    costs = whole_run_allocation(run, "type" if is_type else "node")
    if not costs or costs.unit != "bytes":
        return None
    names = costs.type_names if is_type else procedures(run).unique_name
    is_wanted = np.array([is_named(name) for name in names], bool)
    if not is_type:
        is_wanted = is_wanted[call_tree(run).procedure[own_callers(run)]]
    return float(np.nansum(costs.self_costs[costs.unit][np.flatnonzero(is_wanted)]))
