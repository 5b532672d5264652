"""Open a saved set of runs as it was left."""

from pathlib import Path

from viewer.data.loading.load import Options
from viewer.data.loading.saved_archive import run_paths
from viewer.data.model.manifest import Manifest
from viewer.ui.compare.difference import DifferenceWindow
from viewer.ui.compare.runs import RunOpener, RunsWindow
from viewer.ui.compare.window import CompareWindow


def window_of_saved_set(path: str, listing: Manifest, options: Options, window_of_run: RunOpener) -> CompareWindow:
    paths = run_paths(path, listing)
    if listing.shows == "difference" and len(paths) == 2:
        window: CompareWindow = DifferenceWindow(
            paths[:1], paths[1:], options, (listing.runs[0].name, listing.runs[1].name)
        )
    else:
        window = table = RunsWindow(options, window_of_run)
        table.add(paths)
    window.take_saved(Path(path).absolute(), listing)
    return window
