"""What the user can ask of an import."""

from dataclasses import dataclass

from viewer.data.database import DEFAULT_MEMORY_LIMIT


@dataclass(frozen=True)
class Options:
    siblings: bool = True
    word_size: int | None = None
    clock_mhz: float | None = None
    memory_limit: int = DEFAULT_MEMORY_LIMIT
    following: bool = False  # the program still runs, so an unfinished end is no problem

    def __post_init__(self) -> None:
        for name in ("word_size", "clock_mhz", "memory_limit"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise ValueError(f"{name} must be positive, not {value}")
