"""How much the censuses may cost, as a share of the time that the program takes for its own work."""

from __future__ import annotations

_COST_PER_OWN_TIME = 0.45  # at most, for censuses and tracing together
_FIRST_COST_PER_BLOCK = 2e-6  # CPU seconds
#: A heap that gains so much while the budget saves up for a census only makes that census dearer.
_OUTRUNNING_SHARE, _OUTRUNNING_BLOCKS = 0.5, 100_000
_SHORTEST_OUTRUNNING = 1  # seconds of the program's own; a warm-up is often over by then
_MOST_OUT_OF_TURN, _MOST_BLOCKS_OUT_OF_TURN = 2, 2_000_000  # Two censuses show what grows.


def seconds_queued() -> float:
    """Return how long the main thread has waited for a processor, which only Linux tells."""
    try:
        with open("/proc/self/schedstat", "rb") as file:
            return int(file.read().split()[1]) / 1e9
    except OSError:
        return 0


class Budget:
    """What the probe has cost so far. It counts as if the machine were idle, so a busy one gets the same censuses."""

    def __init__(self) -> None:
        self.tracing_cpu = 0.0
        self._census_cpu, self._census_wall = 0.0, 0.0
        self._cost_per_block = _FIRST_COST_PER_BLOCK
        self._censuses = 0
        self._first_refusal: tuple[float, int] | None = None  # the own time and the blocks, since the last census

    def add_census(self, *, cpu: float, wall: float, blocks: int) -> None:
        self._census_cpu += cpu
        self._census_wall += wall
        self._cost_per_block = cpu / blocks if blocks else 0
        self._censuses += 1
        self._first_refusal = None

    def allows_census(self, *, wall: float, queued: float, blocks: int) -> bool:
        """Return whether a heap of so many blocks may be walked after `wall` seconds, of which some were `queued`."""
        own_time = wall - self._census_wall - self.tracing_cpu - queued
        cost = self._census_cpu + self.tracing_cpu + self._cost_per_block * blocks
        return cost <= _COST_PER_OWN_TIME * own_time or self._is_outrun(own_time, blocks)

    def _is_outrun(self, own_time: float, blocks: int) -> bool:
        """Return whether the heap grows so fast that a census is due out of turn, as otherwise it might never be."""
        since, before = self._first_refusal = self._first_refusal or (own_time, blocks)
        has_grown = blocks - before >= max(_OUTRUNNING_SHARE * before, _OUTRUNNING_BLOCKS)
        is_bearable = self._censuses < _MOST_OUT_OF_TURN and blocks <= _MOST_BLOCKS_OUT_OF_TURN
        return has_grown and is_bearable and own_time - since >= _SHORTEST_OUTRUNNING
