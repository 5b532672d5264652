import duckdb
import pytest

from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.snapshots import BandSize, CensusSnapshot, SnapshotBreakdown, Snapshots, join_snapshots
from viewer.data.model.store import Store

BY_CLASS = SnapshotBreakdown("class")


@pytest.fixture
def join(tmp_path):
    """Join files, each given as its name and its snapshots, and return their series."""
    store = Store(tmp_path, duckdb.connect())

    def joined(**files):
        recordings = [Recording(store, name, named=True) for name in files]
        for recording, snapshots in zip(recordings, files.values(), strict=True):
            recording.evidence = Snapshots(snapshots)
        join_snapshots(recordings)
        for recording in recordings:
            recording.flush()
        return [series for recording in recordings for series in recording.series]

    yield joined
    store.close()


def snapshot(size, time=None, breakdown=BY_CLASS):
    return CensusSnapshot(breakdown, [BandSize(Band("String"), size, 1)], time)


def test_numbered_files_go_by_their_numbers(join):
    [series] = join(heap10=[snapshot(30)], heap2=[snapshot(10), snapshot(20)])
    assert (series.track.clock, series.times, series.totals) == ("count", [1, 2, 3], [10, 20, 30])
    assert (series.labels, series.bands) == (["heap2 #1", "heap2 #2", "heap10"], [Band("String")])


def test_times_order_the_samples_and_give_a_clock(join):
    [series] = join(heap1=[snapshot(20, time=7.5)], heap2=[snapshot(10, time=0)])
    assert (series.track.clock, series.times, series.totals) == ("wall", [0, 7.5], [10, 20])


@pytest.mark.parametrize("second_time", [None, 7.5])
def test_a_missing_or_repeated_time_leaves_the_given_order(join, second_time):
    [series] = join(start=[snapshot(20, time=7.5)], end=[snapshot(10, time=second_time)])
    assert (series.track.clock, series.times, series.labels) == ("count", [1, 2], ["start", "end"])


def test_each_breakdown_has_its_own_series(join):
    other = SnapshotBreakdown("class", variant="with garbage")
    series = join(a=[snapshot(1)], b=[snapshot(2, breakdown=other)], c=[snapshot(3)])
    assert [one.totals for one in series] == [[1, 3], [2]]
