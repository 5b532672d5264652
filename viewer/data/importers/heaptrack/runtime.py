"""heaptrack as a runtime: its words, and how its files join."""

from viewer.data.importers.heaptrack import own_code
from viewer.data.importers.heaptrack.entry import ENTRY
from viewer.data.model.linker import Linker
from viewer.data.model.native_names import ROOT, shorten
from viewer.data.model.runtime import Runtime
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.model.timeline import name_tracks_by_file
from viewer.data.model.vocabulary import Vocabulary

LOST_CALLERS = "(callers not recorded)"

VOCABULARY = Vocabulary(
    terms={"procedure": "function", "census": "snapshot", "cells": "blocks"},
    never_records=("pauses",),
    own_code=own_code.RULES,
    synthetic_names=(ROOT, NO_STACK, LOST_CALLERS),
    shorten=shorten,
    glossary={
        r"\(callers not recorded\)": "heaptrack keeps only the innermost 62 calls of a stack.",
        r"\?\?\? in .*": "All the code of this file that has no symbols. Install its debug symbols, and record again.",
        "census": "The live blocks of each stack, at even intervals, at the peak and at the end.",
        "live": "The bytes that malloc has handed out and that are not yet freed, without its own overhead.",
    },
)

HEAPTRACK = Runtime(ENTRY.name, key=ENTRY.key, vocabulary=VOCABULARY, linker=Linker(link=name_tracks_by_file))
