"""The chart that a measure has at the top of the window: the one with most detail that the run records."""

from viewer.data.analysis.live.heap import allocation_curve
from viewer.data.analysis.metadata import current_track
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.analysis.stacks.costs_over_time import timed_profiles
from viewer.data.run import Run
from viewer.views.code.flame import flame
from viewer.views.content import Content
from viewer.views.heap import flows
from viewer.views.heap.census import heap
from viewer.views.heap.sizes import allocation_rate
from viewer.views.pauses.periods import allocation_by_period


def top_chart(run: Run, selection: Selection) -> Content:
    """Return allocation or time over the run, or failing that by code. Failing both, return the live heap."""
    measure, track = selection.measure, current_track(run, selection)
    if measure is None or measure == "live":
        return heap(run, selection)
    if track and timed_profiles(run, measure, track):
        if track.periods:
            return allocation_by_period(run, track, selection)
        return flows.sampled_costs(run, track, selection, measure)
    if measure == "allocated" and allocation_curve(run, track):
        return allocation_rate(run, selection)
    if measure == "time" and track and flows.has_pauses_in_wall_time(run, track):
        return flows.time_in_pauses(run, track, selection)
    if read_costs(run, measure, "node") and (graph := flame(run, selection)).chart:
        graph.title, graph.switches = "Flame graph", []
        return graph
    if ranking := flows.ranked_costs(run, selection, measure):
        return ranking
    live = heap(run, selection)
    live.subtitle = " · ".join(filter(None, ("in place of a chart that needs a clock", live.subtitle)))
    return live
