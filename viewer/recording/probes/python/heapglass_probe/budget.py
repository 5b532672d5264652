"""How much the censuses may cost, as a share of the time that the program takes for its own work."""

from __future__ import annotations

_CENSUS_PER_OWN_TIME = 0.33  # at most
_FIRST_COST_PER_BLOCK = 3e-6  # CPU seconds


class Budget:
    """What the probe has cost so far. It counts as if the machine were idle, so a busy one gets the same censuses."""

    def __init__(self) -> None:
        self.tracing_cpu = 0.0
        self._census_cpu, self._census_wall = 0.0, 0.0
        self._cost_per_block = _FIRST_COST_PER_BLOCK

    def add_census(self, *, cpu: float, wall: float, blocks: int) -> None:
        self._census_cpu += cpu
        self._census_wall += wall
        self._cost_per_block = cpu / blocks if blocks else 0

    def allows_census(self, *, cpu: float, wall: float, blocks: int) -> bool:
        """Return whether a heap of so many blocks may be walked, when the process has taken so much time."""
        slowdown = max(self._census_wall / self._census_cpu, 1) if self._census_cpu else 1
        working = max(cpu - self._census_cpu, 0)
        waiting = max(wall - self._census_wall - working * slowdown, 0)
        own_time = min(working - self.tracing_cpu + waiting, wall - self._census_wall)
        return self._census_cpu + self._cost_per_block * blocks <= _CENSUS_PER_OWN_TIME * own_time
