"""Dialogs. None of ours blocks: each acts when it is accepted."""
