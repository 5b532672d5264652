import pytest

from tests.support import EXAMPLES, FAULTS, SAMPLES, cell, one, problems
from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.data.comparing.matching import by_procedure
from viewer.data.findings.ranking import findings
from viewer.data.model.native_names import is_library, shorten
from viewer.views.difference.tables import matched_table
from viewer.views.registry import VIEWS

LEAKY = EXAMPLES / "massif/massif.out.leaky"
MASSIF = SAMPLES / "massif"


@pytest.mark.parametrize(("name", "peak"), [("leaky", 2_973_800), ("fixed", 320_016), ("stacks", 2_958_728)])
def test_the_peak_is_the_largest_total_of_ms_print(name, peak):
    with load(LEAKY if name == "leaky" else MASSIF / f"massif.out.{name}") as run:
        assert one(run, "SELECT max(size) FROM (SELECT sum(size) AS size FROM census GROUP BY sample)") == peak
        assert problems(run) == []


def test_it_has_a_tree_a_source_line_findings_and_a_comparison():
    with load(LEAKY) as leaky, load(MASSIF / "massif.out.fixed") as fixed:
        assert cell(VIEWS["tree"].content(leaky, Selection()).table, "serve", "Peak live") == 2_599_500 + 32_000
        assert VIEWS["source"].content(leaky, Selection()).subtitle == "server.c:8"
        assert [(f.kind, f.subject) for f in findings(leaky)] == [("leak", "copy_body")]
        assert [f.kind for f in findings(fixed)] == ["none"]
        assert (
            cell(matched_table(leaky, fixed, by_procedure(leaky, fixed), "peak_live"), "copy_body", "Change")
            == 320_000 - 2_899_500
        )


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("void std::vector<int, std::allocator<int> >::push_back(int const&)", "vector::push_back"),
        ("app::(anonymous namespace)::Cache::operator()(int) const", "Cache::operator()"),
        ("operator new(unsigned long)", "operator new"),
        ("<alloc::vec::Vec<T> as core::clone::Clone>::clone::h0123456789abcdef", "Vec::clone"),
        ("a::b::f(int):12 ← main:3", "b::f:12 ← main:3"),
        ("(small callers)", "(small callers)"),
    ],
)
def test_long_names_are_cut_to_their_last_parts(name, short):
    assert shorten(name) == short


def test_wrappers_are_told_from_functions_that_make_one_kind_of_thing():
    wrappers = [
        "xmalloc",
        "g_malloc0",
        "safe_strdup",
        "mem_get",
        "operator new(unsigned long)",
        "void std::vector<A>::resize(int)",
    ]
    own = ["alloc_session", "open_session", "Cache::insert(std::string const&)", "main"]
    assert [name for name in wrappers + own if is_library(name, None)] == wrappers


def test_text_has_short_names_and_json_whole_ones(heapglass):
    text, told = (heapglass("summary", FAULTS / "freed.massif", *more)[1] for more in ([], ["--json"]))
    assert max(map(len, text.splitlines())) < 300
    assert "std::allocator<" in told
    assert "std::allocator<" not in text
