"""A lazy counter in `visit` holds every page that `page` makes."""

from tests.support import LEAK, SAMPLES, findings_of
from viewer.data import load
from viewer.views.findings.cards import finding_cards

COUNTER = SAMPLES / "ghc" / "counter"


def test_one_census_points_to_the_thunks_that_grow_in_step():
    leak = findings_of(COUNTER / "Count.hp")[0]
    assert (leak.title, leak.place) == ("Leak suspect: page", "Count.hs:6")
    assert "In step with it grows visit at Count.hs:12-15" in leak.text


def test_a_retainer_census_that_agrees_moves_the_place_to_them():
    with load(COUNTER / "Count.hp", COUNTER / "held.hp") as run:
        card = finding_cards(run, None)[0]
    assert (card.title, card.site, card.place) == ("page, held by visit", "Held in visit", "Count.hs:12-15")
    assert [line.number for line in card.excerpt.lines] == [12, 13, 14]


def test_a_retainer_census_that_names_another_drops_the_hint(write):
    held = write("held.hp", (COUNTER / "held.hp").read_text().replace("visit", "main"))
    leak = findings_of(COUNTER / "Count.hp", held)[0]
    assert (leak.place, "In step" in leak.text) == ("Count.hs:6", False)


def test_a_large_companion_is_no_hint():
    assert "In step" not in findings_of(LEAK / "tally.eventlog")[0].text


def test_a_local_definition_of_the_suspect_is_no_hint(write):
    for name in ("Count.prof", "Count.hs", "Count.hp"):
        text = (COUNTER / name).read_text()
        profile = write(name, text if name.endswith(".hs") else text.replace("visit", "page.visit"))
    leak = findings_of(profile)[0]
    assert (leak.subject, "In step" in leak.text) == ("page", False)
