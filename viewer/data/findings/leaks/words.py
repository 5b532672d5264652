"""A diagnosis in words."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.places import short_place
from viewer.data.findings.diagnosis import Diagnosis, Ending, Rise, Site
from viewer.data.run import Run

_PERIODS = {"a second": 1, "a minute": 60, "an hour": 3600, "a day": 86_400}
#: The least bytes for which a rate is given by each period.
_TELLING_GAINS = {"a second": 1_000_000, "a minute": 10_000_000, "an hour": 1_000_000}
_LONGEST_TO_MENTION = 90 * _PERIODS["a day"]


def naming(run: Run, what: str | None, made: Site | None, holder: str | None) -> str:
    """Return the culprit in a few words, such as `Session, made by Sessions.open`; nothing if none is known."""
    shorten = metadata(run).vocabulary.shorten
    if what and made and holder and shorten(made.procedure).startswith(f"{shorten(what)}."):
        made = None  # That its own constructor makes it is no news.
    if what and made:
        verb = " that wait in" if made.is_wait else ", made by"
        return f"{shorten(what)}{verb} {made.rivals or shorten(made.procedure)}"
    if made and holder:
        return f"{holder}, filled by {made.rivals or shorten(made.procedure)}"
    if made:
        routine = f", by way of {shorten(made.by_way_of)}" if made.by_way_of else ""
        caller = f", under {shorten(made.called_by)}" if made.called_by else ""
        return (made.rivals or shorten(made.procedure)) + caller + routine
    if what and holder:
        return f"{shorten(what)}, held by {holder}"
    return shorten(what) if what else holder or ""


def culprit(run: Run, diagnosis: Diagnosis) -> str:
    """Return what the title of a leak says after its label."""
    what, made, holder = diagnosis.what, diagnosis.made, diagnosis.holder
    if not diagnosis.held_in:
        return naming(run, what, made, holder) or "the heap keeps growing"
    if holder:
        return naming(run, what, None, holder)
    return f"{naming(run, what, made, None)}, held by {diagnosis.held_in.procedure}"


def description(run: Run, diagnosis: Diagnosis) -> str:
    """Return how much and how fast, where it is made, and then the evidence."""
    return " ".join(filter(None, [size_and_rate(diagnosis), *_on_places(run, diagnosis), *diagnosis.evidence]))


def _on_places(run: Run, diagnosis: Diagnosis) -> Iterator[str]:
    """Yield the sentences that say on which lines it is made and held."""
    made, held = (site and short_place(run, site.src) for site in (diagnosis.made, diagnosis.held_in))
    if made and diagnosis.made and diagnosis.made.is_wait:
        yield f"They wait at {made}."
    elif made and made == held:
        yield f"It is made and held at {made}."
        return
    elif made:
        yield f"It is made at {made}."
    if held:
        yield f"It is held at {held}."


def size_and_rate(diagnosis: Diagnosis) -> str:
    """Return how much it grows, how fast and to what end; nothing if no witness saw it rise."""
    rise = diagnosis.rise
    return f"{_growth_sentence(rise)} {_ending_sentence(rise, diagnosis)}".strip() if rise else ""


def rate_text(rise: Rise) -> str | None:
    """Return a rate in a period that suits it: `1.7 MB a second`, or `400 MB an hour`."""
    if not (rate := rise.rate):
        return None
    per_second = units.in_bytes(rate, rise.unit)
    name = next((name for name, least in _TELLING_GAINS.items() if per_second * _PERIODS[name] >= least), "a day")
    return f"{units.brief(rate * _PERIODS[name], rise.unit)} {name}"


def _growth_sentence(rise: Rise) -> str:
    gain = "~" * rise.is_estimate + units.brief(rise.gain, rise.unit)
    rate = rate_text(rise)
    grows = f"{'Live data' if rise.is_shared else 'It'} grows by {gain}"
    return f"{grows}, at {rate}." if rate else f"{grows}."


def _ending_sentence(rise: Rise, diagnosis: Diagnosis) -> str:
    match rise.ending:
        case Ending.KILLS:
            return "That ended the program: it ran out of memory."
        case Ending.FILLS_THE_HEAP:
            return "That has filled the heap."
        case Ending.NEVER_FREED:
            return "It is never freed, not even at exit."
        case Ending.FREED_AT_EXIT:
            return "It is freed at exit, but grows for as long as the program works."
        case Ending.DRAINS:
            return f"It builds up until {rise.track.when(rise.stop)}, and only then drains."
    seconds = diagnosis.seconds_to_limit
    if seconds is None or seconds > _LONGEST_TO_MENTION:
        return ""
    return f"At that rate the heap's {units.brief(diagnosis.limit, 'bytes')} are full in {_duration(seconds)}."


def _duration(seconds: float) -> str:
    """Return a rough length of time, in the largest unit of which it has two."""
    periods = reversed(_PERIODS.items())
    name, length = next(((name, length) for name, length in periods if seconds >= 2 * length), ("a second", 1))
    return units.plural(max(round(seconds / length), 1), name.split()[1])
