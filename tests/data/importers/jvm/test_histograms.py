import pytest

from tests.support import SAMPLES, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.importers.jvm.names import type_name

HISTOGRAMS = SAMPLES / "jvm/histogram"
HEADER = " num     #instances         #bytes  class name (module)\n------------\n"
TOTALS = "SELECT sum(size), sum(objects) FROM census GROUP BY sample ORDER BY sample"


def table(*classes):
    lines = [f"{number:4}: {objects:13} {size:14}  {name}\n" for number, (name, objects, size) in enumerate(classes, 1)]
    return HEADER + "".join(lines) + f"Total {sum(row[1] for row in classes)} {sum(row[2] for row in classes)}\n"


@pytest.mark.parametrize(
    ("raw", "name"),
    [
        ("[B", "byte[]"),
        ("[[I", "int[][]"),
        ("[Ljava.util.HashMap$Node;", "java.util.HashMap$Node[]"),
        ("[LB;", "B[]"),
        ("B", "B"),
        ("shop/Shop$$Lambda$12/0x000000080006b840", "shop.Shop$$Lambda"),
        ("shop.Shop$$Lambda+0x00007f3c4c000a00.1234", "shop.Shop$$Lambda"),
        ("shop.Shop$$Lambda$3/1831932724", "shop.Shop$$Lambda"),
    ],
)
def test_a_type_is_spelled_as_in_the_source(raw, name):
    assert type_name(raw) == name


def test_each_table_is_a_sample_that_the_line_before_it_labels():
    with load(HISTOGRAMS / "11-jmap-dated.histo.xz") as run:
        assert rows(run, TOTALS)[1:] == [(12_477_928, 195_304)]
        assert one(run, "SELECT min(sample_label) FROM census") == "Sat Dec 26 10:13:02 UTC 2026"
        assert (one(run, "SELECT clock FROM series"), problems(run)) == ("count", [])


def test_a_class_of_several_loaders_is_one_band(saved):
    with load(saved("4711:\n" + table(("app.A", 1, 16), ("[B (java.base@21)", 2, 48), ("app.A", 3, 48)))) as run:
        assert rows(run, "SELECT name, label, size, objects, sample_label FROM census ORDER BY 1") == [
            ("app.A", "app.A", 64, 4, "gc.log"),
            ("byte[]", "[B", 48, 2, "gc.log"),
        ]


def test_a_folder_of_files_is_one_series_in_the_order_of_their_numbers(write):
    paths = [write(f"app/heap-{number}.txt", table(("app.A", number, 16 * number))) for number in (2, 10, 1)]
    with load(paths[0].parent) as run:
        assert rows(run, TOTALS) == [(16, 1), (32, 2), (160, 10)]


def test_a_table_that_is_cut_or_has_lost_a_row_says_so(saved):
    lines = table(("app.A", 1, 16), ("app.B", 1, 8)).splitlines(keepends=True)
    with load(saved("".join(lines[:3]))) as run:
        assert (rows(run, TOTALS), "no Total line" in problems(run)[0]) == ([(16, 1)], True)
    with load(saved("".join(lines[:3] + lines[4:]))) as run:
        assert "do not add up" in problems(run)[0]
    with pytest.raises(ProfileError, match="before its first row"):
        load(saved(HEADER))


def test_in_a_log_only_the_table_after_the_collection_counts():
    with load(HISTOGRAMS / "17-in-log.log.xz") as run:
        assert rows(run, TOTALS) == [(11_724_952, 160_893)]
        assert one(run, "SELECT DISTINCT time, clock FROM census JOIN series USING (series)") == (2.69, "wall")
        assert rows(run, "SELECT kind FROM pauses WHERE census") == [("major",)]
