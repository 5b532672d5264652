"""The few words that say which files a run has, and what a pane shows in place of what was asked for."""

import pytest

from tests.support import SAMPLES
from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.views.overview import inventory
from viewer.views.panes import panes


def test_a_series_of_files_is_named_once():
    with load(SAMPLES / "go/fixed") as run:
        assert set(inventory(run)[0].split(" · ")) == {"cpu.pb.gz", "gctrace.log", "heap-*.pb.gz (12)"}


@pytest.mark.parametrize(("sample", "is_said"), [("v8/probe-1", True), ("go/fixed", False)])
def test_live_sizes_do_not_pass_for_allocation(sample, is_said):
    with load(SAMPLES / sample) as run:
        subtitle = panes(run, Selection(measure="allocated"))["code"].subtitle
    assert ("who allocates was not recorded" in subtitle) == is_said
