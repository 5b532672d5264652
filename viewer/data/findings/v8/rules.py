"""What a V8 trace shows: which collector takes the time."""

from viewer.data.analysis.metadata import metadata
from viewer.data.findings.next_step import Advice
from viewer.data.findings.pauses import own_pauses
from viewer.data.model.store import MINOR
from viewer.data.run import Run

_LARGER_YOUNG_GENERATION = Advice(
    "Most of that is scavenges, which copy what is briefly alive. Allocate less, or give objects more time to die:",
    "node --min-semi-space-size=128 --max-semi-space-size=128 app.js",
)
_ALLOCATE_LESS = Advice("Most of that is scavenges, though the young generation is tuned already. Allocate less.")


def advice_on_scavenges(run: Run) -> Advice | None:
    """Return the advice for a run whose minor collections take most of the time of its pauses."""
    if not (timed := own_pauses(run)):
        return None
    durations, is_minor = timed.stops["duration"][timed.own], timed.stops["kind"][timed.own] == MINOR
    if durations[is_minor].sum() <= durations.sum() / 2:
        return None
    is_tuned = "semi-space-size" in metadata(run).values.get("command", "").replace("_", "-")
    return _ALLOCATE_LESS if is_tuned else _LARGER_YOUNG_GENERATION
