"""A run whose files count words, shown in bytes by the word size that they imply."""

from viewer.data.analysis.database import cached
from viewer.data.analysis.metadata import metadata
from viewer.data.loading.assume import copy_in_bytes
from viewer.data.run import Run


@cached
def in_inferred_bytes(run: Run) -> Run:
    """Return the run as the window shows it: a copy in bytes if its files imply a word size, with the same ids."""
    values = metadata(run).values
    if "word_size" in values or "inferred_word_size" not in values:
        return run
    return copy_in_bytes(run, int(values["inferred_word_size"]))
