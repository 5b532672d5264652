"""The sentences of a leak that say where it is made and held."""

import pytest

from viewer.data.analysis.names import short_source
from viewer.data.findings.diagnosis import Diagnosis, Site
from viewer.data.findings.leaks.words import description


@pytest.mark.parametrize(
    ("held", "said"),
    [("app.js:5", "It is made and held at app.js:5."), ("app.js:9", "It is made at app.js:5. It is held at app.js:9.")],
)
def test_a_line_is_named_once(demo, held, said):
    made, held_in = Site(procedure="handle", src="app.js:5"), Site(procedure="handle", src=held)
    diagnosis = Diagnosis(what=None, made=made, held_in=held_in, holder=None, path=(), evidence=())
    assert description(demo, diagnosis) == said


@pytest.mark.parametrize(
    ("src", "place"),
    [
        ("/app/shop/cart.py:7", "cart.py:7"),
        ("/app/shop/__init__.py:7", "shop/__init__.py:7"),
        ("C:\\app\\shop\\__main__.py:7", "shop/__main__.py:7"),
    ],
)
def test_a_file_that_every_package_has_is_named_with_its_package(src, place):
    assert short_source(src) == place
