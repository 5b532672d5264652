"""A lazy counter in `visit` holds every page that `page` makes."""

from tests.support import LEAK, SAMPLES, findings_of, heap_profile, report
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


def test_a_suspect_that_is_named_as_the_holder_of_a_larger_band_needs_no_hint(write):
    def leak_if_count_allocates(allocated):
        stacks = [(0, "MAIN", 1), (1, "emit", 10**9), (1, "count", allocated), (1, "option", 10**5)]
        write("a.prof", report(stacks).replace(" 1 0.0", " 9 0.0").replace("-P -RTS", "-P -hc -RTS"))
        sizes = [{"(2)emit": n * 10**6, "(3)count": n * 200_000, "(4)option": n * 900} for n in range(1, 13)]
        leak = findings_of(write("a.hp", heap_profile(sizes, "-P -hc")))[0]
        return leak.subject, "In step with it grows option" in leak.text

    assert leak_if_count_allocates(3 * 10**6) == ("count", False)
    assert leak_if_count_allocates(10**9) == ("emit", True)


def test_what_holds_itself_is_called_a_chain_of_thunks(write):
    held = write("held.hp", (COUNTER / "held.hp").read_text().replace("visit", "page"))
    step = findings_of(COUNTER / "Count.hp", held)[0].next_step
    assert step.text.startswith("What page makes is held chiefly by its other results, as in a chain of thunks.")
    assert step.text.endswith("To tell thunks, which are named in <...>, from values, run with")
    assert step.flags == "+RTS -hd -hcpage"
