"""The binary eventlog: `framing` finds the events, and one reader for each subject takes those it knows."""
