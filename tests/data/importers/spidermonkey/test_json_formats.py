import json

import pytest
from pytest import approx

from tests.support import SAMPLES, one, problems, rows
from viewer.data import ProfileError, load

FILES = SAMPLES / "spidermonkey"
FIREFOX = FILES / "firefox" / "ff153-markers-trimmed.json"
CENSUS = FILES / "census"
LEAKY, FIXED = CENSUS / "sm102-leaky-class.json", CENSUS / "sm102-fixed-class.json"
PAUSES = "SELECT count(*), count(DISTINCT track), count(*) FILTER (nested), round(sum(duration), 6) FROM pauses"
SAMPLE_SIZES = "SELECT time, sample_label, sum(size) FROM census GROUP BY ALL ORDER BY time"


def test_firefox_markers_give_a_lane_for_each_thread_on_one_clock():
    with load(FIREFOX) as run:
        assert one(run, PAUSES) == (110, 7, 18, 0.516963)
        page = "FROM pauses JOIN tracks USING (track) WHERE name = 'file:// Content 825' AND collection = 1"
        assert one(run, f"SELECT count(*), any_value(scope) {page}") == (13, "some zones")
        assert one(run, "SELECT count(*), max(size) FROM heap") == (22, 81555456)
        assert problems(run) == []


def test_the_logs_of_the_same_browser_run_add_no_pauses():
    with load(FILES / "profile" / "ff153-browser.log", FIREFOX) as run:
        assert one(run, PAUSES) == (110, 7, 18, 0.516963)
        assert "counted once" in one(run, "SELECT text FROM notes")


def test_a_profile_saved_by_the_web_page_has_columns_and_microseconds(saved):
    data = {"type": "GCSlice", "timings": {"pause": 4.0, "reason": "API", "phase_times": {"mark.mark_roots": 1500}}}
    markers = {"startTime": [100.0], "endTime": [104.0], "data": [data]}
    profile = {"meta": {"preprocessedProfileVersion": 50}, "threads": [{"name": "GeckoMain", "markers": markers}]}
    with load(saved(json.dumps(profile).encode())) as run:
        assert one(run, "SELECT start, duration FROM pauses") == approx((0.1, 0.004))
        assert one(run, "SELECT phase, duration FROM phases") == ("Mark/Mark Roots", approx(0.0015))


def test_a_cut_recording_keeps_its_whole_markers(saved):
    recording = FIREFOX.read_bytes()
    with load(saved(recording[: recording.index(b'"DOM Worker","processName"')])) as run:
        assert one(run, PAUSES)[:2] == (26, 1)
        assert "cut off" in problems(run)[0]


@pytest.mark.parametrize("threads", ["7", "[7]", '[{"markers": {"schema": {"data": []}, "data": [[1], 2]}}]'])
def test_a_recording_of_the_wrong_shape_is_refused(saved, threads):
    with pytest.raises(ProfileError, match="no GC markers"):
        load(saved(b'{"meta": {"stackwalk": 0}, "threads": %s}' % threads.encode()))


def test_a_nested_census_names_its_groups_by_path():
    with load(CENSUS / "sm102-leaky-nested.json") as run:
        assert one(run, "SELECT sum(objects), sum(size) FROM census") == (142469, 15140336)
        assert one(run, "SELECT objects, size FROM census WHERE type = 'objects/Map'") == (20000, 5440320)
        assert problems(run) == []


def test_absent_bytes_are_unknown_not_zero():
    with load(CENSUS / "sm102-leaky-countonly.json") as run:
        assert one(run, "SELECT sum(objects), count(size) FROM census") == (142469, 0)


def test_censuses_named_together_make_a_series_in_that_order():
    with load(FIXED, LEAKY) as run:
        assert rows(run, SAMPLE_SIZES) == [(1, FIXED.name, 1621968), (2, LEAKY.name, 15140624)]
        assert one(run, "SELECT breakdown, clock FROM series") == ("class", "count")


def test_numbered_censuses_in_a_folder_go_by_their_numbers(saved, tmp_path):
    saved(LEAKY.read_bytes(), "heap-10.json")
    saved(FIXED.read_bytes(), "heap-9.json")
    with load(tmp_path) as run:
        assert rows(run, SAMPLE_SIZES) == [(1, "heap-9.json", 1621968), (2, "heap-10.json", 15140624)]


def test_different_breakdowns_are_not_mixed():
    with load(CENSUS) as run:
        query = "SELECT count(DISTINCT sample) AS samples FROM census GROUP BY series ORDER BY samples"
        assert rows(run, query) == [(1,), (1,), (2,)]


def test_several_censuses_in_the_output_of_a_program_make_a_series(saved):
    output = b"start {}\n" + FIXED.read_bytes() + b"working\n" + LEAKY.read_bytes() + b'{"count":9,"bytes":90}\n'
    with load(saved(output)) as run:
        assert rows(run, SAMPLE_SIZES) == [(1, "gc.log #1", 1621968), (2, "gc.log #2", 15140624)]
        assert problems(run) == []


def test_other_json_with_a_count_in_it_is_refused(saved):
    with pytest.raises(ProfileError, match="no census"):
        load(saved(b'{"name": "report", "version": 2, "tests": {"count": 3}}'))
