"""A coarse outline of the heap and the pauses that have been read so far, to draw while a long import goes on."""

from collections.abc import Callable
from dataclasses import dataclass, field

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


@dataclass
class Preview:
    """The outlines that importers add to while they read, and the way to announce the steps that follow."""

    heap: Envelope = field(default_factory=Envelope)  # in bytes
    pauses: Envelope = field(default_factory=Envelope)  # in seconds
    #: Hears of each long step after a file has been read, as a phrase: "following references".
    announce: Callable[[str], None] = lambda _: None

    def as_json(self) -> list[tuple[float, list[float]]]:
        return [(envelope.step, envelope.highest.tolist()) for envelope in (self.heap, self.pauses)]

    @staticmethod
    def from_json(envelopes: list[tuple[float, list[float]]]) -> "Preview":
        heap, pauses = (Envelope(step, np.array(highest)) for step, highest in envelopes)
        return Preview(heap=heap, pauses=pauses)
