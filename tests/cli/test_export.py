"""The figures and pictures that `export` writes, against the SQL views."""

from xml.etree import ElementTree as ET

import numpy as np
import pytest
from PySide6.QtGui import QImage

from tests.support import DEMO, EXAMPLES, FAULTS, SAMPLES, gc_log, records, rows
from viewer.data import load


@pytest.fixture
def export(heapglass, tmp_path):
    def exported(*words, form="csv"):
        (target := tmp_path / f"out.{form}").unlink(missing_ok=True)
        status, _, errors = heapglass("export", *words, "-o", target)
        assert status == 0, errors
        return records(target) if form == "csv" else QImage(str(target))

    return exported


def test_track_picks_one_of_the_runs_in_a_log(export, heapglass, tmp_path):
    log = SAMPLES / "spidermonkey/profile/sm102-two-processes.log"
    with load(log) as run:
        starts = dict(rows(run, "SELECT track, list(round(start, 9) ORDER BY start) FROM pauses GROUP BY track"))
    assert len({tuple(times) for times in starts.values()}) > 1
    for track, expected in starts.items():
        exported = export(log, "--view", "pauses", "--track", track)
        assert [float(row["start (seconds)"]) for row in exported] == expected
    status, _, errors = heapglass("export", log, "--view", "pauses", "--track", 99, "-o", tmp_path / "a.csv")
    assert (status, "There is no track 99" in errors) == (2, True)


def test_by_size_pairs_each_pause_with_what_it_copied(export, demo):
    exported = export(*DEMO, "--view", "copied", "--from", 1, "--to", 4.6)
    in_range = "start + duration > 1 AND start <= 4.6"
    expected = rows(demo, f"SELECT copied, round(duration, 9) FROM pauses WHERE {in_range} ORDER BY start")
    assert [(int(row["copied (bytes)"]), float(row["Pause (seconds)"])) for row in exported] == expected


def test_utilisation_is_the_share_of_the_worst_window(export, write):
    # One pause of 1 s in a run of 10 s: a window of w seconds keeps 1 - 1/w.
    log = write("a.gclog", gc_log([(8, 8, 0, 0.5, 0), (8, 8, 1, 3, 1), (8, 8, 0, 10, 0)]))
    exported = export(log, "--view", "utilisation")
    windows = np.array([float(row["Window (seconds)"]) for row in exported])
    assert (windows[0], windows[-1]) == pytest.approx((1 / 3, 10))
    shares = [float(row["Minimum utilisation (fraction)"]) for row in exported]
    assert shares == pytest.approx(np.maximum(1 - 1 / windows, 0), abs=1e-8)


def share_of_pixels(image, colour):
    pixels = np.frombuffer((image := image.convertToFormat(QImage.Format.Format_RGB32)).constBits(), np.uint32)
    return float((pixels & 0xFFFFFF == colour).mean())


@pytest.mark.parametrize(("view", "least"), [("heap", 0.05), ("window", 0.01)])
def test_a_picture_shows_the_selected_band_in_its_colour_and_the_rest_pale(export, view, least):
    image = export(*DEMO, "--view", view, "--procedure", "record", form="png")
    colour_of_record, blue_of_ingest, pale_blue, text = 0xE69F00, 0x0072B2, 0x99C7E0, 0x171B24
    assert share_of_pixels(image, colour_of_record) > least
    assert share_of_pixels(image, pale_blue) > least > share_of_pixels(image, blue_of_ingest)
    assert share_of_pixels(image, text) > 0


def test_the_pause_list_has_every_pause_and_a_column_for_each_phase(export):
    log = EXAMPLES / "spidermonkey/leaky.log"
    exported = export(log, "--view", "pause-list")
    with load(log) as run:
        query = "SELECT round(pauses.duration, 9), round(phases.duration, 9) FROM pauses JOIN phases USING (number)"
        expected = rows(run, f"{query} WHERE phase = 'Sweep' ORDER BY 1 DESC")
    assert [(float(row["Length (seconds)"]), float(row["Sweep (seconds)"])) for row in exported] == expected


def test_counters_are_those_of_the_sql_view(export):
    log = SAMPLES / "xsb/v5.0/fixed-indirection-vec.log"
    exported = sorted((row["Name"], round(float(row["Value"]), 6)) for row in export(log, "--view", "counters"))
    with load(log) as run:
        assert exported == sorted(rows(run, "SELECT name, round(value, 6) FROM counters"))
    assert ("references from the local stack", 8) in exported


def test_thread_selects_by_name_or_id(export, heapglass, tmp_path):
    log = FAULTS / "batches.eventlog"
    assert len(export(log, "--view", "threads")) == 9
    for thread in ("worker-3", 8):
        [row] = export(log, "--view", "threads", "--thread", thread)
        assert (row["Thread"], row["Running (seconds, whole run)"]) == ("worker-3", "0.001548291")
    counts = [len(export(log, "--view", "messages", "--thread", f"worker-{number}")) for number in (1, 2, 3)]
    assert min(counts) > 0
    assert sum(counts) == len(export(log, "--view", "messages")) == 2 * 66
    status, _, errors = heapglass("export", log, "--view", "threads", "--thread", "x", "-o", tmp_path / "a.csv")
    assert (status, "no thread named x" in errors) == (2, True)


def test_measure_ranks_the_rows_or_says_how_to_record_it(export, heapglass, tmp_path):
    first = [export(*DEMO, "--view", "flat", "--measure", measure)[0]["Name"] for measure in ("live", "allocated")]
    assert first == ["bump", "parseLine"]
    words = "--view", "heap", "--measure", "time", "-o", tmp_path / "a.csv"
    status, _, errors = heapglass("export", SAMPLES / "ghc/killed/wide.hp", *words)
    assert (status, "Not recorded" in errors) == (2, True)


def test_folded_stacks_add_up_to_all_that_was_allocated(heapglass, tmp_path):
    heapglass("export", *DEMO, "--view", "flame", "--measure", "allocated", "-o", target := tmp_path / "a.folded")
    costs = dict(line.rsplit(" ", 1) for line in target.read_text().splitlines())
    assert sum(map(int, costs.values())) == 947_675_568
    assert "MAIN;main;ingest;record" in costs


@pytest.mark.parametrize("view", ["heap", "pauses", "flame", "memory", "histogram"])
def test_an_svg_is_a_drawing_with_its_words_as_text(heapglass, tmp_path, view):
    heapglass("export", *DEMO, "--view", view, "-o", target := tmp_path / "a.svg")
    elements = list(ET.parse(target).iter())
    tags = [element.tag.rpartition("}")[2] for element in elements]
    assert "image" not in tags
    assert {"path", "rect", "polyline"} & set(tags)
    texts = " ".join(element.text or "" for element in elements)
    assert "tally" in texts
    assert "▾" not in texts
