"""Class histograms that stand under their dates, as `record` writes them."""

import shutil
from datetime import datetime, timedelta

import pytest

from tests.support import EXAMPLES, rows
from viewer.data import load

TABLE = """{date}
 num     #instances         #bytes  class name (module)
-------------------------------------------------------
   1:            10           {size}  shop.Session
Total            10           {size}
"""


@pytest.mark.parametrize(("days_later", "times"), [(0, [0.5, 1.0]), (1, None)])
def test_they_join_the_clock_of_a_log_only_if_its_dates_cover_them(tmp_path, days_later, times):
    log = shutil.copy(EXAMPLES / "jvm/shop.log", tmp_path / "shop.gclog")
    date, uptime = log.read_text()[1:].split("][")[:2]
    start = datetime.fromisoformat(date) + timedelta(days=days_later, seconds=-float(uptime.removesuffix("s")))
    dates = [(start + timedelta(seconds=seconds)).isoformat(timespec="milliseconds") for seconds in (0.5, 1)]
    (tmp_path / "shop.histo").write_text("".join(TABLE.format(date=date, size=1000) for date in dates))
    with load(log) as run:
        assert len(rows(run, "SELECT * FROM tracks")) == (1 if times else 2)
        assert [time for (time,) in rows(run, "SELECT time FROM private.samples")] == pytest.approx(times or [1, 2])
