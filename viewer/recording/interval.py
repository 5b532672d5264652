"""The interval between censuses: what an earlier recording found to suit the program, and what this one's cost."""

from contextlib import suppress
from pathlib import Path

from viewer.complaints import complain
from viewer.data import units
from viewer.data.analysis.live.census_cost import CensusCost
from viewer.data.errors import Unreadable
from viewer.data.importers.process import decode
from viewer.data.model.process import SUFFIX, Process


def learnt_interval(command: list[str], beside: Path, first: float) -> float:
    """Return the interval that suited the latest recording of this command in a folder next to `beside`, or `first`."""
    earlier: list[tuple[Process, Path]] = []
    with suppress(OSError):
        for path in beside.parent.glob(f"*/*{SUFFIX}"):
            with suppress(OSError, Unreadable):
                if path.is_file() and (process := decode(path.read_bytes())).command == command:
                    earlier += [(process, path)] * bool(process.suited_interval)
    if not earlier:
        return first
    process, path = max(earlier, key=lambda pair: (pair[0].date, pair[1].stat().st_mtime))
    interval = process.suited_interval or first
    if interval != first:
        reason = f"A census every {_typed(interval)} suits this program, by the recording in {path.parent.name}."
        complain(f"{reason} Times can be compared only between recordings with the same --interval.")
    return interval


def tell_cost(cost: CensusCost, *, is_learnt_from: bool) -> None:
    """Say what the censuses cost, and which interval would have suited better."""
    text = f"{units.plural(cost.censuses, 'census')} took {units.brief(cost.seconds, 'seconds')} of "
    text += f"{units.brief(cost.run_seconds, 'seconds')} ({cost.share:.0%})."
    if cost.suited_interval != cost.interval:
        aim = "For a quicker run" if cost.suited_interval > cost.interval else "For more of them"
        how = "record it again: that will use" if is_learnt_from else "give"
        text += f" {aim}, {how} --interval {_typed(cost.suited_interval)}."
    complain(f"{text} --by none records the pauses undisturbed.")


def _typed(interval: float) -> str:
    return units.tick(interval, "seconds").replace(" ", "")
