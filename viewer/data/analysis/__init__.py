"""From a run and a selection to numbers under stable keys. The only words here are those of findings."""
