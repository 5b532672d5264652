"""Desktop registration: one module for each system, with `install()` and `remove()`."""
