"""Seeded curves of live size, each labelled as a leak or as healthy by the formula that makes it.

A shape is a function from the times of the samples (0 to 1) to their sizes in megabytes. `draw(low, high)` gives it
random parameters. The rule was tuned on `TUNING` alone; `HELD_OUT` has other formulas for the same kinds.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array

SAMPLE_COUNTS = (8, 12, 20, 30, 60, 100, 300, 1000)
NOISES = (0, 0.005, 0.02, 0.05)  # the standard deviation of a sample, as a share of its size


class Draw:
    """Random parameters for a shape."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random

    def __call__(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)


Shape = Callable[[Array, Draw], Array]


class Shapes(NamedTuple):
    leaks: dict[str, Shape]
    healthy: dict[str, Shape]


class Curve(NamedTuple):
    kind: str
    is_leak: bool
    noise: float
    sizes: Array  # bytes


def ramp(t: Array, start: float, stop: float) -> Array:
    """Return 0 up to `start`, 1 from `stop` on, and a straight line between them."""
    return np.clip((t - start) / (stop - start), 0, 1)


def _spike(t: Array, start: float, width: float) -> Array:
    return (t >= start) & (t < start + width)


def _teeth(t: Array, draw: Draw) -> Array:
    return (t * draw(4, 15) + draw(0, 1)) % 1


def _arch(t: Array, top: float, end: float) -> Array:
    return ramp(t, 0, top) - ramp(t, top, end)


def _walk(t: Array, draw: Draw, pull: float) -> Array:
    """Return a random walk of about unit spread, which is pulled back to 0 about `pull` times in the run."""
    steps, kept = draw.random.normal(size=len(t)) / np.sqrt(len(t)), np.exp(-pull / len(t))
    walk = np.zeros(len(t))
    for at in range(1, len(t)):
        walk[at] = walk[at - 1] * kept + steps[at]
    return walk * float(np.sqrt(max(2 * pull, 1)))


def _uneven_steps(t: Array, draw: Draw) -> Array:
    count = int(draw(5, 12))
    return np.asarray(np.sum([draw(4, 12) * (t > (step + draw(0, 1)) / count) for step in range(count)], axis=0) + 5)


TUNING = Shapes(
    leaks={
        "steady": lambda t, draw: draw(1, 20) + draw(20, 100) * t,
        "on a large base": lambda t, draw: 200 + draw(30, 100) * t,
        "spike before": lambda t, draw: 5 + 50 * t + draw(60, 200) * _spike(t, draw(0, 0.1), draw(0.03, 0.15)),
        "spike during": lambda t, draw: 5 + 50 * t + draw(40, 200) * _spike(t, draw(0.3, 0.8), draw(0.03, 0.12)),
        "under a sawtooth": lambda t, draw: 10 + 50 * t + draw(10, 40) * _teeth(t, draw),
        "in steps": lambda t, draw: 10 + 10 * np.floor(t * draw(4, 10)),
        "starting late": lambda t, draw: 20 + draw(20, 80) * ramp(t, draw(0.4, 0.7), 1),
        "slow after a warm-up": lambda t, draw: 2 + 50 * ramp(t, 0, draw(0.05, 0.25)) + draw(12, 40) * t,
        "doubling array": lambda t, draw: 2 + 2 ** np.ceil(np.log2(1 + t * draw(32, 64))),
        "thunks that drain": lambda t, draw: 1 + 60 * _arch(t, top := draw(0.6, 0.9), draw(top + 0.01, 1)),
    },
    healthy={
        "level": lambda t, draw: draw(5, 200) + 0 * t,
        "fills once": lambda t, draw: draw(1, 10) + 60 * ramp(t, 0, draw(0.05, 0.55)),
        "bounded": lambda t, draw: 2 + 60 * (1 - np.exp(-t * draw(5, 15))),
        "sawtooth": lambda t, draw: draw(5, 40) + 40 * _teeth(t, draw),
        "one jump": lambda t, draw: 20 + draw(10, 60) * (t > draw(0.1, 0.9)),
        "waves": lambda t, draw: 50 + draw(5, 30) * np.sin(2 * np.pi * (t * draw(2, 8) + draw(0, 1))),
        "wandering": lambda t, draw: 50 * np.exp(draw(0.05, 0.25) * _walk(t, draw, max(draw(-4, 12), 0))),
        "shrinking": lambda t, draw: 80 - draw(20, 70) * t,
    },
)

HELD_OUT = Shapes(
    leaks={
        "steady": lambda t, draw: 5 + 60 * t ** draw(0.8, 2),
        "on a large base": lambda t, draw: 150 * ramp(t, -0.01, 0.04) + draw(30, 90) * t,
        "spike before": lambda t, draw: 3 + 40 * ramp(t, 0.2, 1) + 120 * np.exp(-(((t - 0.1) / draw(0.02, 0.05)) ** 2)),
        "spike during": lambda t, draw: 5 + 50 * t + 80 * (draw.random.random(len(t)) < 0.08),
        "under a sawtooth": lambda t, draw: (10 + 40 * t) * (1 + draw(0.3, 1) * _teeth(t, draw)),
        "in steps": _uneven_steps,
        "starting late": lambda t, draw: 30 * ramp(t, -0.02, 0.1) + 50 * ramp(t, draw(0.4, 0.65), 1) ** 1.5,
        "slow after a warm-up": lambda t, draw: 2 + 60 * (1 - np.exp(-t * draw(12, 30))) + draw(15, 40) * t,
        "doubling array": lambda t, draw: 5 + 2 ** np.floor(t * draw(5, 8)),
        "thunks that drain": lambda t, draw: 2 + 80 * t * (t < draw(0.7, 0.97)),
    },
    healthy={
        "level": lambda t, draw: 40 + 60 * (draw.random.random(len(t)) < 0.05),
        "fills once": lambda t, draw: 5 + 50 * ramp(t, start := draw(0.1, 0.4), start + draw(0.05, 0.25)),
        "bounded": lambda t, draw: 3 + 70 / (1 + np.exp(-(t - draw(0.15, 0.35)) * draw(12, 25))),
        "sawtooth": lambda t, draw: 30 * ramp(t, -0.02, 0.15) + 30 * (t * draw(3, 20) % 1),
        "one jump": lambda t, draw: 30 + 30 * (t > draw(0.2, 0.8)) + 8 * _teeth(t, draw),
        "waves": lambda t, draw: 60 + 15 * np.sin(t * draw(12, 25)) + 10 * np.sin(t * draw(30, 80) + draw(0, 6)),
        "wandering": lambda t, draw: 20 + np.abs(30 + 12 * _walk(t, draw, 3)),
        "shrinking": lambda t, draw: 20 + 80 * ramp(t, -0.01, 0.05) * np.exp(-t * draw(1, 4)),
    },
)


def curves(shapes: Shapes, seeds: range) -> Iterator[Curve]:
    """Yield every shape at every length and noise, once for each seed."""
    for seed in seeds:
        draw = Draw(np.random.default_rng(seed))
        for is_leak, kinds in ((True, shapes.leaks), (False, shapes.healthy)):
            for kind, shape in kinds.items():
                for count in SAMPLE_COUNTS:
                    for noise in NOISES:
                        sizes = shape(np.linspace(0, 1, count), draw) * draw.random.normal(1, noise, count)
                        yield Curve(kind, is_leak, noise, np.rint(sizes * 1e6))
