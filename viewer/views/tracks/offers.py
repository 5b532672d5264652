"""Which tracks a run has, and those that a finding or the user has asked for."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from viewer.data import units
from viewer.data.analysis.live.heap import sampled_levels
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.timeline.counters import counters
from viewer.data.analysis.timeline.threads import has_activity
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.tracks import activity as activity_tracks
from viewer.views.tracks.counters import counter_key, counter_track, heap_size_track, topics
from viewer.views.tracks.processes import has_several, process_rows


class TrackOffer(NamedTuple):
    """A track that the run has the data for. Its content is built only if it is shown."""

    key: str
    label: str
    build: Callable[[Run, Track, Selection], Content]


def offered_tracks(run: Run, selection: Selection) -> list[TrackOffer]:
    """Return the tracks from the top down."""
    track, offers = current_track(run, selection), []
    if track is None:
        return []
    if has_several(run):
        offers.append(TrackOffer("processes", "Processes", process_rows))
    offers += _activity_tracks(run, track)
    if {"live", "used", "reserved"} & set(sampled_levels(run, track)):
        offers.append(TrackOffer("sizes", "Heap size", heap_size_track))
    usual = list(metadata(run).vocabulary.plotted_topics)
    rank = {topic: place for place, topic in enumerate(usual)}
    for key, plotted in sorted(topics(run, track.id).items(), key=lambda item: rank.get(item[1][0].topic, len(usual))):
        build, topic = partial(counter_track, key=key, plotted=plotted), plotted[0].topic
        offers.append(TrackOffer(key, units.sentence_case(topic), build))
    for counter in counters(run, track.id):
        if (key := counter_key(counter)) in selection.display.shown_tracks:
            offers.append(TrackOffer(key, counter.name, partial(counter_track, key=key, plotted=[counter])))
    return offers


def _activity_tracks(run: Run, track: Track) -> list[TrackOffer]:
    offers, busy = [], activity_tracks.busy_threads(run, track.id)
    has_thread_spans = bool(busy) and activity_tracks.has_spans_in_threads(run, track.id)
    if "spans" in metadata(run).filled and activity_tracks.other_spans(run, track.id):
        offers.append(TrackOffer("spans", "Spans", activity_tracks.span_rows))
    if busy:
        threads = TrackOffer("threads", "Threads", activity_tracks.thread_rows)
        offers.insert(0 if has_thread_spans else len(offers), threads)
    if has_activity(run, track.id, "processor"):
        label = units.sentence_case(units.plural_of(metadata(run).term("processor")))
        offers.append(TrackOffer("processors", label, activity_tracks.processor_rows))
    return offers


def track_contents(run: Run, selection: Selection) -> dict[str, Content]:
    """Return the tracks that a finding or the user has switched on."""
    track, display = current_track(run, selection), selection.display
    if not (track and (wanted := display.shown_tracks - display.hidden_tracks)):
        return {}
    return {
        offer.key: offer.build(run, track, selection) for offer in offered_tracks(run, selection) if offer.key in wanted
    }
