"""Paths of the sample files, and short ways to ask a run."""

from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"
EXAMPLES = Path(__file__).parent.parent / "resources" / "examples"
LEAK = EXAMPLES / "ghc"
FIXED = SAMPLES / "ghc" / "fixed"
GHC = SAMPLES / "ghc" / "9.10.3"
DEMO = [str(LEAK / "tally.eventlog"), str(LEAK / "tally-json.hp")]


def rows(run, query):
    return run.sql(query).fetchall()


def one(run, query):
    """The only row of a query, or its only value."""
    [row] = rows(run, query)
    return row[0] if len(row) == 1 else row


def problems(run):
    return [message for (message,) in rows(run, "SELECT message FROM problems")]
