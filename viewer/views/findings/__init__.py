"""Findings as the window and the report show them: cards, with source lines and the path that holds a leak."""
