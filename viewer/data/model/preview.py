"""What has been read so far, to show while a long import goes on: outlines of the heap and the pauses, and classes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from viewer.data.array_types import Amounts, Times

_STEPS = 1024


@dataclass
class Envelope:
    """The highest value in each step of time, or 0. The step doubles whenever the run outgrows them all."""

    step: float = 2.0**-20  # seconds
    highest: Amounts = field(default_factory=lambda: np.zeros(_STEPS))

    def add(self, seconds: Times, values: Amounts) -> None:
        known = np.isfinite(seconds) & (seconds >= 0) & np.isfinite(values)
        seconds, values = seconds[known], values[known]
        while seconds.max(initial=0) / self.step >= _STEPS:
            self.step *= 2
            self.highest = np.concatenate([self.highest.reshape(-1, 2).max(axis=1), np.zeros(_STEPS // 2)])
        np.maximum.at(self.highest, (seconds / self.step).astype(int), values.astype(float))

    def points(self) -> tuple[Times, Amounts]:
        """Return the times and the values of the steps that have one."""
        filled = np.flatnonzero(self.highest)
        return filled * self.step, self.highest[filled]


class ClassTotal(NamedTuple):
    """One line of a class histogram."""

    name: str
    objects: int
    size: int


@dataclass
class Preview:
    """The outlines that importers add to while they read, and the way to announce the steps that follow."""

    heap: Envelope = field(default_factory=Envelope)  # in bytes
    pauses: Envelope = field(default_factory=Envelope)  # in seconds
    classes: list[ClassTotal] = field(default_factory=list)  # of the heap dump that was read last
    #: Hears of each long step after a file has been read, as a phrase: "following references".
    announce: Callable[[str], None] = lambda _: None

    def as_json(self) -> dict[str, Any]:
        envelopes = [(envelope.step, envelope.highest.tolist()) for envelope in (self.heap, self.pauses)]
        return {"envelopes": envelopes, "classes": self.classes}

    @staticmethod
    def from_json(told: dict[str, Any]) -> "Preview":
        heap, pauses = (Envelope(step, np.array(highest)) for step, highest in told["envelopes"])
        return Preview(heap=heap, pauses=pauses, classes=[ClassTotal(*row) for row in told["classes"]])
