"""Checks that time and memory grow no faster than the file, for the formats that no recipe makes large."""
