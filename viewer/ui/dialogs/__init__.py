"""Dialogs. None of them blocks: each acts when it is accepted."""
