"""Which tracks a run has, and which of them are shown unless the user says otherwise."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from viewer.data import units
from viewer.data.analysis.live.heap import sampled_levels
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.timeline.counters import counters
from viewer.data.analysis.timeline.threads import activity, has_activity
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.tracks import activity as activity_tracks
from viewer.views.tracks.counters import counter_key, counter_track, heap_size_track, topics
from viewer.views.tracks.processes import has_several, process_rows


class TrackOffer(NamedTuple):
    key: str
    label: str
    build: Callable[[Run, Track, Selection], Content]
    by_default: bool  # where there is room


def offered_tracks(run: Run, selection: Selection) -> list[TrackOffer]:
    """Return the tracks from the top down, which is also the order in which they claim room."""
    track, offers = current_track(run, selection), []
    if track is None:
        return []
    if has_several(run):
        offers.append(TrackOffer("processes", "Processes", process_rows, True))
    offers += _activity_tracks(run, track)
    if selection.measure != "live" and {"live", "used", "reserved"} & set(sampled_levels(run, track)):
        offers.append(TrackOffer("sizes", "Heap size", heap_size_track, selection.measure == "time"))
    usual = list(metadata(run).vocabulary.plotted_topics)
    rank = {topic: place for place, topic in enumerate(usual)}
    for key, plotted in sorted(topics(run, track.id).items(), key=lambda item: rank.get(item[1][0].topic, len(usual))):
        build, topic = partial(counter_track, key=key, plotted=plotted), plotted[0].topic
        offers.append(TrackOffer(key, units.sentence_case(topic), build, topic in usual))
    for counter in counters(run, track.id):
        if (key := counter_key(counter)) in selection.display.shown_tracks:
            offers.append(TrackOffer(key, counter.name, partial(counter_track, key=key, plotted=[counter]), False))
    return offers


def _activity_tracks(run: Run, track: Track) -> list[TrackOffer]:
    offers, busy = [], activity_tracks.busy_threads(run, track.id)
    has_thread_spans = bool(busy) and activity_tracks.has_spans_in_threads(run, track.id)
    if "spans" in metadata(run).filled and activity_tracks.other_spans(run, track.id):
        offers.append(TrackOffer("spans", "Spans", activity_tracks.span_rows, True))
    if busy:
        by_default = has_thread_spans or activity_tracks.is_concurrent(run, track.id)
        threads = TrackOffer("threads", "Threads", activity_tracks.thread_rows, by_default)
        offers.insert(0 if has_thread_spans else len(offers), threads)
    if has_activity(run, track.id, "processor"):
        label = units.sentence_case(units.plural_of(metadata(run).term("processor")))
        is_parallel = len(activity(run, track.id, "processor").ids) > 1
        offers.append(TrackOffer("processors", label, activity_tracks.processor_rows, is_parallel))
    return offers


def track_contents(run: Run, selection: Selection) -> dict[str, Content]:
    """Return the tracks that the user has switched on, and those that are shown by default if there is room."""
    track, display, contents = current_track(run, selection), selection.display, {}
    for offer in offered_tracks(run, selection):
        is_wanted = offer.key in display.shown_tracks or (offer.key == "threads" and selection.thread is not None)
        if track and (is_wanted or offer.by_default) and offer.key not in display.hidden_tracks:
            contents[offer.key] = offer.build(run, track, selection)
            contents[offer.key].is_optional = not is_wanted
    return contents
