"""The small facts of a run: its files, problems, tracks, and its runtime's words."""

import re
from dataclasses import dataclass
from typing import TypeVar

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.index.access import kept, rows
from viewer.data.model.formats import Advice, Topic
from viewer.data.run import Run

T = TypeVar("T", float, Array)

_MEASURES = {"used": "heap in use", "reserved": "heap size", "returned": "returned"}
_CLOCKS = {"wall": "", "mutator": "mutator CPU time", "cpu": "CPU time"}


@dataclass(frozen=True)
class About:
    facts: dict[str, str]
    sources: list[tuple[str, ...]]
    problems: list[tuple[str, ...]]
    notes: list[str]
    filled: frozenset[str]  # the tables that have rows
    _advice: dict[str, Advice]
    _glossary: list[tuple[re.Pattern[str], str]]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for path, _ in self.sources))

    @property
    def procedure_word(self) -> str:
        return self.facts["procedure_word"]

    def measure_word(self, measure: str) -> str:
        return self.facts.get(f"{measure}_word", _MEASURES.get(measure, measure))

    def sized(self, amount: T, unit: str) -> tuple[T, str]:
        """Words that were allocated, in bytes once the user has given a word size."""
        word_size = self.facts.get("word_size")
        return (amount * int(word_size), "bytes") if unit == "words" and word_size else (amount, unit)

    def advice(self, topic: Topic, name: str = "", fallback: str = "") -> Advice:
        text, flags = self._advice.get(topic, Advice(fallback))
        if flags and "{name}" in flags:
            # The flags go to a shell, and a name such as main.\ or <*> must arrive whole.
            quoted = name if re.fullmatch(r"[\w./:]*", name) else "'" + name.replace("'", "'\\''") + "'"
            flags = flags.replace("{name}", quoted)
        return Advice(text.replace("{name}", name), flags)

    def explain(self, term: str) -> str:
        return next((meaning for pattern, meaning in self._glossary if pattern.fullmatch(term[:200])), "")


@kept
def about(run: Run) -> About:
    tables = "pauses heap periods phases counters spans messages markers closures nodes procedures calls ticks"
    tables += " type_costs period_costs"
    probes = " UNION ALL ".join(f"(SELECT '{table}' FROM private.{table} LIMIT 1)" for table in tables.split())
    return About(
        facts=dict(rows(run, "FROM private.facts")),
        sources=rows(run, "FROM sources"),
        problems=rows(run, "FROM problems"),
        notes=[text for (text,) in rows(run, "FROM notes")],
        filled=frozenset(name for (name,) in rows(run, probes)),
        _advice={topic: Advice(text, flags) for topic, text, flags in rows(run, "FROM private.advice")},
        _glossary=[(re.compile(term), meaning) for term, meaning in rows(run, "FROM private.glossary")],
    )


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


@kept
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


@kept
def main_track(run: Run) -> Track | None:
    """The busiest, so that a browser's log opens on the process that matters."""
    return max(tracks(run).values(), key=lambda t: (t.pauses + t.periods, t.readings, bool(t.totals)), default=None)
