"""Measures how often the leak rule misses a leak or raises a false alarm, on a model-labelled set."""
