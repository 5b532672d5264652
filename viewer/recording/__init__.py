"""Running a program with its runtime's profiling switched on: the engine, and a recorder for each runtime."""
