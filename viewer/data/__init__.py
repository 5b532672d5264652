"""Read heap profiles and GC logs into SQL views. Only the names in `__all__` are public."""

from viewer.data.errors import ProfileError
from viewer.data.loading.load import load
from viewer.data.run import Run

__all__ = ["ProfileError", "Run", "load"]
