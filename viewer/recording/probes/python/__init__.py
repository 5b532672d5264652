"""The folder that `record` puts first in PYTHONPATH. Its code runs in the user's Python, and never in heapglass."""
