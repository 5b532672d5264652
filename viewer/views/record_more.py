"""What a run does not record, and how to record it; and the switch between the measures that it does."""

from collections.abc import Iterable
from functools import partial

from viewer.data.analysis.database import cached
from viewer.data.analysis.live import focus
from viewer.data.analysis.live.census import census
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import MainMeasure, Selection
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import profiles, read_costs
from viewer.data.findings.advice import advise
from viewer.data.findings.measures import recorded_measures
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.run import Run
from viewer.views.content import Choice, Content, Switch, Unrecorded

#: Each measure's label and what it shows, and the question to ask the runtime if it is missing.
_MEASURES: dict[MainMeasure, tuple[str, str, Topic]] = {
    "live": ("Live", "What fills the memory", "no_census"),
    "allocated": ("Allocated", "Who allocates, however soon it dies", "no_tree"),
    "time": ("Time", "Where the time goes, and why the program stalls", "no_pauses"),
}
_NEVER_RECORDED = {"allocated": "allocation", "time": "pauses"}


def measure_switch(run: Run, selection: Selection) -> Switch:
    """Return the three measures. One that was not recorded is disabled, and says how to record it."""
    choices = []
    for measure, (label, about, _) in _MEASURES.items():
        is_recorded, change = measure in recorded_measures(run), partial(Selection.measuring, measure=measure)
        tip = about if is_recorded else how_to_record(run, measure)
        choices.append(Choice(label, measure == selection.measure, change, tip, is_recorded))
    return Switch("Measure", choices)


def how_to_record(run: Run, measure: MainMeasure) -> str:
    """Return what to say of a measure that the run lacks."""
    runtime, (*_, topic) = metadata(run).runtime, _MEASURES[measure]
    if measure == "time" and advise(run, "no_time").text:
        topic = "no_time"
    elif _NEVER_RECORDED.get(measure) in runtime.vocabulary.never_records:
        return f"{runtime.name} never records this."
    return f"Not recorded. {advise(run, topic).in_one_line}"


def _has_all_stacks(run: Run) -> bool:
    """Return whether it has stacks, and its runtime could add no allocation to them."""
    return bool(code.call_tree(run)) and "allocation" in metadata(run).vocabulary.never_records


@cached
def _gaps_of_run(run: Run) -> dict[str, Advice]:
    about, offered = metadata(run), focus.offered_breakdowns(run, Selection())
    series = [census(run, number) for number in dict.fromkeys(breakdown.series for breakdown in offered)]
    has_types = any(each.records("type") for each in series) or any(profile.has("type") for profile in profiles(run))
    missing: dict[str, tuple[Topic, bool]] = {
        "What fills the heap": ("no_census", not offered),
        "Who allocates": ("no_tree", not (read_costs(run, "allocated", "node") or _has_all_stacks(run))),
        "Types": ("no_types", not has_types),
        "Pauses": ("no_pauses", about.filled.isdisjoint(("pauses", "periods"))),
        "Threads": ("no_threads", "threads" not in about.filled),
        "The program's own spans and markers": ("no_events", about.filled.isdisjoint(("spans", "markers"))),
    }
    gaps = {title: advise(run, topic) for title, (topic, is_missing) in missing.items() if is_missing}
    gaps |= {f"The {about.term('census')} by {each.breakdown}": Advice(each.advice) for each in series if each.advice}
    first_with = {advice: title for title, advice in reversed(gaps.items())}
    return {title: advice for title, advice in gaps.items() if advice.text and first_with[advice] == title}


def gaps(run: Run, contents: Iterable[Content]) -> dict[str, Advice]:
    """Return what to record by what it would show: first for this selection, and then for the run."""
    caveats = {c.title: c.hint for c in contents if isinstance(c.hint, Unrecorded)}
    return {f"{title} of this selection": Advice(*hint) for title, hint in caveats.items()} | _gaps_of_run(run)
