"""The small facts of a run: its files, its problems, and its runtime's words."""

import re
from dataclasses import dataclass
from typing import TypeVar

from viewer.data.arrays import Array
from viewer.data.index.access import rows
from viewer.data.index.cache import cached
from viewer.data.model.formats import Advice, Topic
from viewer.data.run import Run

T = TypeVar("T", float, Array)

_MEASURES = {"used": "heap in use", "reserved": "heap size", "returned": "returned"}


@dataclass(frozen=True)
class About:
    metadata: dict[str, str]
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
    def problem_lines(self) -> list[str]:
        return [": ".join(filter(None, problem)) for problem in self.problems]

    @property
    def procedure_word(self) -> str:
        return self.metadata["procedure_word"]

    def measure_word(self, measure: str) -> str:
        return self.metadata.get(f"{measure}_word", _MEASURES.get(measure, measure))

    def sized(self, amount: T, unit: str) -> tuple[T, str]:
        """Words that were allocated, in bytes once the user has given a word size."""
        word_size = self.metadata.get("word_size")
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


@cached
def about(run: Run) -> About:
    tables = "pauses heap periods phases counters spans messages markers closures nodes procedures calls ticks"
    tables += " type_costs period_costs"
    probes = " UNION ALL ".join(f"(SELECT '{table}' FROM private.{table} LIMIT 1)" for table in tables.split())
    return About(
        metadata=dict(rows(run, "FROM private.metadata")),
        sources=rows(run, "FROM sources"),
        problems=rows(run, "FROM problems"),
        notes=[text for (text,) in rows(run, "FROM notes")],
        filled=frozenset(name for (name,) in rows(run, probes)),
        _advice={topic: Advice(text, flags) for topic, text, flags in rows(run, "FROM private.advice")},
        _glossary=[(re.compile(term), meaning) for term, meaning in rows(run, "FROM private.glossary")],
    )
