"""Leaking programs on real libraries and their repaired twins, scored from `record` to the first finding."""
