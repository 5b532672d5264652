"""The words for what else than the code may have changed a figure, by the keys of `comparing.changes.doubt`."""

from viewer.data.comparing.setups import TUNING
from viewer.views.setups import MISMATCH_NAMES

#: Each completes "since".
REASONS = {
    "loss": "a run is incomplete",
    "basis": "they are not measured alike",
    "repeat": "both runs are of one executable, with the same arguments and flags",
    "censuses": "censuses take part of it",
    "profiler": "the profiler takes most of it",
    "processor": "the runs got unlike shares of a processor",
    "ending": "a run may have been stopped before its work was done",
} | {key: f"the {name} differ" for key, name in MISMATCH_NAMES.items()}
#: The same in the few words that a tile has room for.
NOTES = {
    "loss": "run incomplete",
    "basis": "not measured alike",
    "repeat": "same executable",
    "censuses": "with censuses",
    "profiler": "with the profiler",
    "processor": "other CPU share",
    "ending": "end unknown",
}
NOTES |= dict.fromkeys(MISMATCH_NAMES, "other setup") | dict.fromkeys(TUNING, "other flags")
