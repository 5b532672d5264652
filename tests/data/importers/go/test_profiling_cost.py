"""What the program spends on serving profiles is not taken for its work."""

from tests.support import findings_of, rows
from viewer.data import load
from viewer.data.analysis.source_names import source_names_to_keep

RECORDED = "shop.heap-7-0001.pprof"
SERVE = ["net/http/pprof.Index", "net/http.(*conn).serve"]
WRITE = ["compress/flate.NewWriter", "runtime/pprof.writeHeap"]


def heap_text(*samples):
    """A text profile, from the bytes and the functions of each stack, leaf first."""
    functions = list(dict.fromkeys(function for _, stack in samples for function in stack))
    text = "heap profile: 0: 0 [0: 0] @ heap/2\n"
    for size, stack in samples:
        addresses = [hex(functions.index(function) + 1) for function in stack]
        text += f"0: 0 [1: {size}] @ {' '.join(addresses)}\n"
        for address, function in zip(addresses, stack, strict=True):
            file = "/work/main.go" if function.startswith("main.") else f"/go/{function.partition('.')[0]}/a.go"
            text += f"#\t{address}\t{function}+0x1\t{file}:9\n"
        text += "\n"
    return text


def allocated(profile):
    with load(profile) as run:
        return dict(rows(run, "SELECT procedure_name, sum(size) FROM allocations GROUP BY ALL"))


def test_it_is_one_row_and_no_top_allocator(write):
    profile = write(RECORDED, heap_text((90_000_000, [*WRITE, *SERVE]), (30_000_000, ["main.work"])))
    assert allocated(profile) == {"(serving profiles)": 90_000_000, "main.work": 30_000_000}
    assert [each.subject for each in findings_of(profile) if each.kind == "allocator"] == ["main.work"]


def test_a_profile_that_record_did_not_fetch_keeps_its_stacks(write):
    assert allocated(write("heap.txt", heap_text((900, [*WRITE, *SERVE])))) == {"flate.NewWriter": 900}


def test_an_idle_program_has_no_top_allocator(write):
    profile = write(RECORDED, heap_text((90_000_000, [*WRITE, *SERVE])))
    assert "allocator" not in [each.kind for each in findings_of(profile)]


def test_a_middleware_answers_only_for_what_it_allocates_itself(write):
    profile = write(RECORDED, heap_text((900, [*WRITE, SERVE[0], "main.wrap"]), (300, ["main.log", *WRITE, *SERVE])))
    assert allocated(profile) == {"(serving profiles)": 900, "main.log": 300}


def test_a_profile_that_the_program_writes_is_its_own_work(write):
    assert allocated(write(RECORDED, heap_text((900, [*WRITE, "main.main"])))) == {"flate.NewWriter": 900}


def test_own_sources_are_kept_first_and_the_standard_librarys_not_at_all(write):
    text = heap_text((900, ["bytes.Clone", "a.io/m@v1/x.Copy", "main.main"]))
    with load(write(RECORDED, text.replace("/go/a/", "/go/a.io/m@v1/"))) as run:
        assert source_names_to_keep(run) == ["/work/main.go", "/go/a.io/m@v1/a.go"]
