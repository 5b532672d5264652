"""The manual's pictures, or a sheet of every runtime to look over. `scripts/screenshots` runs it."""

import io
import itertools
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication
from shiboken6 import delete

from tests.support import EXAMPLES, FAULTS, GHC, SAMPLES
from viewer.bundled import examples_by_name
from viewer.data.analysis.selection import Range, Selection, Subject, folding
from viewer.data.loading.load import Options
from viewer.ui import pictures
from viewer.ui.compare.difference import DifferenceWindow
from viewer.ui.compare.runs import RunsWindow
from viewer.ui.parts import settings, theme
from viewer.ui.startup import start_qt
from viewer.ui.window import Window, window_of_run

RUNS = {name: paths for name, paths in examples_by_name().items() if name != "ghc-flags"} | {
    "ghc-threads": [FAULTS / "batches.eventlog"],
    "ghc-nonmoving": [GHC / "workers-nonmoving.eventlog"],
    "spidermonkey-browser": [SAMPLES / "spidermonkey/profile/ff153-browser.log"],
    "spidermonkey-census": [SAMPLES / "spidermonkey/census/sm102-leaky-class.json"],
}
SIZES = (1280, 720), (1920, 1080)
MANUAL_SIZE = 1360, 820
THEMES = "light", "dark"


def until(done):
    while not done():
        QApplication.processEvents()
        time.sleep(0.01)
    for _ in range(10):
        QApplication.processEvents()


def opened(paths, size):
    window = Window(Options())
    window.resize(*size)
    window.show()
    window.session.open([str(path) for path in paths])
    until(lambda: window.idle)
    return window


def save(window, name):
    """Writes the picture with a palette, which makes it a third of the size."""
    image = Image.open(io.BytesIO(pictures.as_png(pictures.of_widget(window)))).convert("RGB")
    # A median cut would give small swatches the colours of others, and k-means gives large areas theirs back.
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1000, dither=Image.Dither.NONE).save(
        f"docs/images/{name}.png", optimize=True
    )


def select(window, change):
    window.session.state.propose(change)
    until(lambda: window.idle)


def manual_pictures():
    for name, paths in {
        "window": RUNS["jvm"],
        "leak-node": RUNS["node"],
        "allocation-line": RUNS["ghc-allocation"],
        "pause": RUNS["ghc-pauses"],
    }.items():
        window = opened(paths, MANUAL_SIZE)
        save(window, name)
        window.close()

    window = opened(RUNS["jvm"], MANUAL_SIZE)
    arrays = Selection(measure="allocated", range=Range(0, 0.8, 1.2)).choose(Subject("type", "long[]"))
    select(window, lambda _: folding(library=True)(arrays.showing(data="types")))
    save(window, "allocation-range")
    window.close()

    compared = DifferenceWindow([str(EXAMPLES / "jvm")], [str(EXAMPLES / "jvm-fixed")], Options())
    compared.resize(*MANUAL_SIZE)
    compared.show()
    until(lambda: compared.is_loaded)
    save(compared, "compare")
    compared.close()

    table = RunsWindow(Options(), window_of_run)
    table.resize(1440, 760)
    table.show()
    table.add([str(EXAMPLES / "ghc-flags")])
    until(lambda: table.is_loaded)
    save(table, "runs")
    table.close()


def sheets(folder):
    """Writes a sheet for each run, with a row for each size and a column for each theme."""
    folder.mkdir(parents=True, exist_ok=True)
    (_, small_height), (large_width, large_height) = SIZES
    for name, paths in RUNS.items():
        sheet = QImage(large_width * len(THEMES), small_height + large_height, QImage.Format.Format_RGB32)
        sheet.fill("grey")
        for (column, mode), (row, size) in itertools.product(enumerate(THEMES), enumerate(SIZES)):
            theme.apply(mode)
            window = opened(paths, size)
            with QPainter(sheet) as painter:
                painter.drawPixmap(column * large_width, row * small_height, window.grab())
            window.close()
            delete(window)  # Else each change of theme restyles all the closed ones.
        sheet.save(str(folder / f"{name}.png"))
        print(folder / f"{name}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        settings.store = lambda: QSettings(f"{scratch}/heapglass.ini", QSettings.Format.IniFormat)
        start_qt(offscreen=True)
        if sys.argv[1:]:
            sheets(Path(sys.argv[1]))
        else:
            manual_pictures()
