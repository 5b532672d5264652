"""The line that fills a leak's holder is read from the source."""

import json
import shutil

import pytest

from tests.support import EXAMPLES, alone
from viewer.data import load
from viewer.data.findings.leaks.storing import storing_lines, storing_site

SERVER = """const answers = new Map();
function answer(url) {
  const page = Array.from({ length: 200 }, (_, at) => [url, at]);
  answers.set(url, page);
}
globalThis.answer = answer;
for (let round = 0, url = 0; round < 3; round++) {
  for (let request = 0; request < 100; request++) answer(url++);
  require('v8').writeHeapSnapshot();
}
"""


@pytest.mark.parametrize(
    ("line", "adds"),
    [
        ("this.trees.put(file, root);", True),
        ("trees[id] ??= parse(id)", True),
        ("trees.push(tree)", True),
        ("if (trees[id] === tree) return trees.get(id);", False),
        ("subtrees.add(tree);", False),
        ("  // trees.add(tree);", False),
    ],
)
def test_a_line_adds_to_a_collection(line, adds):
    assert storing_lines([line], "trees") == [1] * adds


def test_a_java_field_is_filled_in_the_file_that_declares_it():
    with load(EXAMPLES / "jvm") as run:
        site = storing_site(run, "Sessions.OPEN", ["shop/Sessions.java"])
        assert storing_site(run, "Sessions.CLOSED", ["shop/Sessions.java"]) is None
    lines = (EXAMPLES / "jvm/Shop.java").read_text().splitlines()
    assert "OPEN.put(" in lines[int(site.src.rpartition(":")[2]) - 1]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_plain_objects_in_a_variable_have_the_line_that_stores_them(write, heapglass, tmp_path):
    write("app.js", SERVER)
    alone("record", "-o", "out", "--no-open", "--by", "none", "--", "node", "app.js", cwd=tmp_path)
    leak = json.loads(heapglass("summary", tmp_path / "out", "--json")[1])["findings"][0]
    assert (leak["kind"], leak["place"]) == ("leak", "app.js:4")
