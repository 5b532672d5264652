"""The small facts of a run: its files, problems and tracks, and its runtime's words."""

import re
from dataclasses import dataclass
from datetime import datetime

from viewer.data.analysis.database import cached, columns, rows
from viewer.data.analysis.names import tell_apart
from viewer.data.analysis.selection import Selection
from viewer.data.model.runtime import Runtime
from viewer.data.model.track import Track
from viewer.data.model.vocabulary import Vocabulary
from viewer.data.run import Run

_USUAL_TERMS = {"used": "heap in use", "reserved": "heap size", "resident": "resident size", "floor": "live"}
_TABLES = """pauses heap periods phases counters spans messages markers closures nodes procedures calls threads graphs
    holding_paths goroutines profiles survivors"""


@dataclass(frozen=True)
class Metadata:
    """What a run says of itself, apart from its measurements."""

    runtime: Runtime
    values: dict[str, str]  # program, command, version, date and the like
    sources: list[tuple[str, ...]]  # path and format
    problems: list[tuple[str, ...]]  # path, place and message
    notes: list[str]
    filled: frozenset[str]  # the tables that have rows

    @property
    def vocabulary(self) -> Vocabulary:
        return self.runtime.vocabulary

    @property
    def has_costs_by_code(self) -> bool:
        """Whether anything is measured by procedure. The stacks of sampled survivors alone have no costs."""
        return "procedures" in self.filled and not ("survivors" in self.filled and "profiles" not in self.filled)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for path, _ in self.sources))

    @property
    def problem_lines(self) -> list[str]:
        return [": ".join(filter(None, problem)) for problem in self.problems]

    def term(self, key: str) -> str:
        """Return the runtime's own word for `procedure` or `census`, or for a measure of the heap."""
        if key == "census" and "graphs" in self.filled:
            return "snapshot"
        return self.vocabulary.terms.get(key) or _USUAL_TERMS.get(key, key)

    def explain(self, term: str) -> str:
        """Return what the runtime's glossary says of a term, or nothing."""
        return next(
            (text for pattern, text in self.vocabulary.glossary.items() if re.fullmatch(pattern, term[:200])), ""
        )


@cached
def metadata(run: Run) -> Metadata:
    values = dict(rows(run, "FROM private.metadata"))
    if facts := rows(run, "FROM private.track_metadata"):
        main = main_track(run)
        values |= {name: value for track, name, value in facts if main and track == main.id}
    probes = " UNION ALL ".join(f"(SELECT '{table}' FROM private.{table} LIMIT 1)" for table in _TABLES.split())
    return Metadata(
        runtime=run.runtime_named(values["runtime"]),
        values=values,
        sources=rows(run, "FROM sources"),
        problems=rows(run, "FROM problems"),
        notes=[text for (text,) in rows(run, "FROM notes")],
        filled=frozenset(name for (name,) in rows(run, probes)),
    )


def origin_text(run: Run) -> str:
    """Return what the run was read from, as `saved.origin.Origin` writes it."""
    return str(rows(run, "FROM private.origin")[0][0])


@cached
def tracks(run: Run) -> dict[int, Track]:
    """Return the run's tracks by id, each with how far it goes and how much it holds. `Track` explains the columns."""
    query = """WITH extents AS (
            SELECT track, 'pauses' AS kind, count(*) AS n, min(start) AS low, max(start) AS high,
                max(start + coalesce(duration, 0)) AS last_end FROM private.pauses GROUP BY track
            UNION ALL SELECT track, 'heap', count(*), min(time), max(time), 0 FROM private.heap GROUP BY track
            UNION ALL SELECT track, 'periods', count(*), min(start), max(stop), 0 FROM private.periods GROUP BY track
            UNION ALL SELECT track, '', 0, time, time, 0 FROM private.samples JOIN private.series USING (series)
            UNION ALL SELECT track, '', 0, time, time, 0 FROM private.markers
            UNION ALL SELECT track, '', 0, min(time), max(time), 0 FROM private.counters GROUP BY track
        )
        SELECT track AS id, name, clock, counts, pause_unit, size_unit, note, coarse, unlisted, is_excerpt,
            coalesce(min(low), 0) AS start,
            greatest(max(high), max(if(clock = 'count', 0, last_end)), any_value(tracks.stop), 0) AS stop,
            max(if(kind = 'pauses', n, 0)) AS pauses, max(if(kind = 'periods', n, 0)) AS periods,
            max(if(kind = 'heap', n, 0)) AS heap_samples
        FROM private.tracks LEFT JOIN extents USING (track)
        GROUP BY track, name, clock, counts, pause_unit, size_unit, note, coarse, unlisted, is_excerpt ORDER BY track"""
    table, result = columns(run, query), {}
    # An importer sets this where a header or a first number shows that its log begins with the run.
    with_start = {track for (track,) in rows(run, "SELECT track FROM private.track_metadata WHERE name = 'has_start'")}
    for values in zip(*(column.tolist() for column in table.values()), strict=True):
        track = Track(**dict(zip(table, values, strict=True)))
        # Few formats can tell that they are an excerpt, so a late start is taken for one.
        starts_late = track.stop / 2 < track.start < track.stop and track.id not in with_start
        if track.clock == "count":  # Half a step of room at each end, for the first bar and the last.
            track.start, track.stop = track.start - 0.5, track.stop + 0.5
        elif not (track.is_excerpt or starts_late):  # The axis of a whole run starts at 0.
            track.start = min(track.start, 0)
        result[track.id] = track
    for track_id, date in rows(run, "SELECT track, zero_date FROM tracks WHERE zero_date IS NOT NULL"):
        result[track_id].zero_date = datetime.fromisoformat(date)
    for track_id, name, value in rows(run, "FROM totals"):
        result[track_id].totals[name] = value
    return result


@cached
def thread_names(run: Run) -> dict[int, str]:
    """Return each thread's name by its id. One without a name goes by its id, which also tells namesakes apart."""
    named = dict(rows(run, "SELECT thread, coalesce(nullif(name, ''), 'thread ' || thread) FROM private.threads"))
    return dict(zip(named, tell_apart(list(named.values()), map(str, named), "{} ({})".format), strict=True))


@cached
def main_track(run: Run) -> Track | None:
    """Return the busiest track, so that a browser's log opens on the process that matters."""
    return max(tracks(run).values(), key=lambda t: (t.pauses + t.periods, t.heap_samples, bool(t.totals)), default=None)


def current_track(run: Run, selection: Selection) -> Track | None:
    return tracks(run)[selection.track] if selection.track in tracks(run) else main_track(run)
