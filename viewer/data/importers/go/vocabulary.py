"""The words and names of Go."""

from viewer.data.importers.go import own_code, terms
from viewer.data.importers.go.names import SERVING_PROFILES, shorten
from viewer.data.model.causes import Cause
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.model.vocabulary import Vocabulary

VOCABULARY = Vocabulary(
    terms={"procedure": "function", "census": "heap profile", "module": "package", "cells": "objects"},
    pause_kinds={"slice": "stop the world"},
    glossary=terms.GLOSSARY,
    plotted_topics=(terms.GOROUTINES.topic, terms.GOAL.topic, terms.ASSIST.topic),
    own_code=own_code.RULES,
    synthetic_names=(NO_STACK, SERVING_PROFILES),
    shorten=shorten,
    cause_of=lambda reason: Cause.PROGRAM if reason == terms.FORCED else Cause.OTHER,
    memory_error="out of memory|cannot allocate memory",
)
