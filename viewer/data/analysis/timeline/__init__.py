"""What else lies on a track's clock: counters, spans, markers, messages and the states of threads."""
