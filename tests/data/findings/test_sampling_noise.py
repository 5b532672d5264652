"""A sampled census must gain more than chance could give it, after the warm-up."""

import json

import pytest

from viewer.data import load
from viewer.data.findings.leaks.verdict import leak_suspects

#: What Go's sampling made of a cache that filled and then stayed at 23 MB.
FULL_CACHE = [11.0, 16.4, 21.4, 21.9, 25.2, 24.7, 20.8, 20.8, 24.1, 25.2, 25.8, 28.0]


@pytest.mark.parametrize(("leaked_each_time", "is_leak"), [(0, False), (2.5, True)])
def test_a_warm_up_does_not_make_a_leak_of_noise(write, tmp_path, leaked_each_time, is_leak):
    for number, megabytes in enumerate(FULL_CACHE):
        size = (megabytes + number * leaked_each_time) * 1e6
        cache = {"callFrame": {"functionName": "cache", "url": "/srv/app.js", "lineNumber": 1}, "selfSize": size}
        head = {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": [cache]}
        write(f"{number}.heapprofile", json.dumps({"head": head}))
    with load(tmp_path) as run:
        assert bool(leak_suspects(run)) == is_leak
