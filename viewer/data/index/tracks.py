"""The run's clocks, with how far each goes and how much it holds."""

from dataclasses import dataclass

from viewer.data import units
from viewer.data.index.access import rows
from viewer.data.index.cache import cached
from viewer.data.run import Run

_CLOCKS = {"wall": "", "mutator": "mutator CPU time", "cpu": "CPU time"}


@dataclass(frozen=True)
class Track:
    id: int
    name: str
    clock: str
    counts: str
    pause_unit: str
    size_unit: str
    note: str | None
    coarse: bool
    start: float
    stop: float
    pauses: int
    periods: int
    readings: int
    totals: dict[str, float]

    @property
    def time_unit(self) -> str:
        return "count" if self.clock == "count" else self.pause_unit

    @property
    def axis_label(self) -> str:
        if self.clock == "count":
            return f"{self.counts} number (no time was recorded)"
        return "megacycles" if self.time_unit == "megacycles" else _CLOCKS[self.clock]

    def when(self, time: float) -> str:
        return f"{self.counts} {time:,.0f}" if self.clock == "count" else units.brief(time, self.time_unit)


@cached
def tracks(run: Run) -> dict[int, Track]:
    totals: dict[int, dict[str, float]] = {}
    for track, name, value in rows(run, "FROM totals"):
        totals.setdefault(track, {})[name] = value
    found = rows(
        run,
        """WITH extents AS (
            SELECT track, 'pauses' AS kind, count(*) AS n, min(start) AS low, max(start) AS high,
                arg_max(duration, start) AS more FROM private.pauses GROUP BY track
            UNION ALL SELECT track, 'heap', count(*), min(time), max(time), 0 FROM private.heap GROUP BY track
            UNION ALL SELECT track, 'periods', count(*), min(start), max(stop), 0 FROM private.periods GROUP BY track
            UNION ALL SELECT track, '', 0, time, time, 0 FROM private.samples JOIN private.series USING (series)
            UNION ALL SELECT track, '', 0, time, time, 0 FROM private.markers
            UNION ALL SELECT track, '', 0, min(time), max(time), 0 FROM private.counters GROUP BY track
        )
        SELECT track, name, clock, counts, pause_unit, size_unit, note, coarse, coalesce(min(low), 0),
            greatest(max(high + if(clock = 'count', 0, coalesce(more, 0))), any_value(stop), 0),
            max(if(kind = 'pauses', n, 0)), max(if(kind = 'periods', n, 0)), max(if(kind = 'heap', n, 0))
        FROM private.tracks LEFT JOIN extents USING (track)
        GROUP BY track, name, clock, counts, pause_unit, size_unit, note, coarse ORDER BY track""",
    )
    result = {}
    for row in found:
        low, high = row[8:10]
        # An excerpt from the middle of a log starts where it starts.
        extent = (low - 0.5, high + 0.5) if row[2] == "count" else (low if high > low > high / 2 else min(low, 0), high)
        result[row[0]] = Track(*row[:8], *extent, *row[10:], totals.get(row[0], {}))  # type: ignore[call-arg]
    return result


@cached
def main_track(run: Run) -> Track | None:
    """The busiest, so that a browser's log opens on the process that matters."""
    return max(tracks(run).values(), key=lambda t: (t.pauses + t.periods, t.readings, bool(t.totals)), default=None)
