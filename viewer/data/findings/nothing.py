"""What is said when no rule finds anything."""

from viewer.data import units
from viewer.data.findings.allocator import largest_procedure
from viewer.data.findings.finding import Finding, showing
from viewer.data.index.about import about
from viewer.data.index.census import series_tracks
from viewer.data.model.formats import Advice
from viewer.data.run import Run


def nothing_stands_out(run: Run) -> Finding:
    told, name, evidence = about(run), "", showing()
    text = "No rule found trouble in what these files record."
    if largest := largest_procedure(run):
        subject, amount, share, unit, _ = largest
        name, evidence = subject.name, showing(lambda selection: selection.choose(subject))
        text = f"The largest allocator is {name}, with {units.brief(*told.sized(amount, unit))} ({share:.0%})."
    if series_tracks(run) or "heap" in told.filled:
        return Finding("none", name, "Nothing stands out", text, Advice(""), 0, evidence)
    title = "Nothing stands out, but a leak would not show in these files"
    return Finding("none", name, title, text, told.advice("no_census"), 0, evidence)
