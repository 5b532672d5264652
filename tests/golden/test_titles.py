"""Rewording the window changes nothing that a program, a finding or a stored setting relies on."""

import ast
import json
import re
import shutil
import subprocess

from tests.golden.snapshot import CASES, ROOT
from tests.warm import warm_python

#: Prints what must not change, for the samples that between them have every kind of column: first with the views as
#: they are, and then with those of the folder that it is given. No lower layer imports a view, so the runs are kept.
PROBE = """
import json, sys
import viewer
from viewer.data import load
from viewer.data.analysis.selection import Range, Selection

def keys(value):
    if isinstance(value, dict):
        return {key: keys(inner) for key, inner in value.items()}
    return [keys(inner) for inner in value] if isinstance(value, list) else None

def probe(pairs):
    from viewer.export.headers import column_name, header
    from viewer.export.comparison import difference_json
    from viewer.export.summary import summary_json
    from viewer.export.tables import records
    from viewer.views.registry import VIEWS

    stable, titles = [], []
    for run, twin in pairs:
        summary = summary_json(run)
        stable += [keys(summary), summary["figures"], summary["findings"], keys(difference_json(run, twin))]
        for view in VIEWS.values():
            for selection in (Selection(), Selection(Range(0, 0.5, 3))):
                content = view.content(run, selection)
                titles.append(content.title)
                if (table := content.exported()) is not None:
                    stored_as = [f"{content.view}/{column_name(column)}" for column in table.columns]
                    stable += [stored_as, [header(column) for column in table.columns], table.sort]
                    stable.append(records(table, table.rows()) if content.view == "statistics" else None)
    return stable, titles

pairs = [(load(*files.split()), load(twin)) for files, twin in json.loads(sys.argv[2])]
as_they_are = probe(pairs)
for name in [name for name in sys.modules if name.startswith(("viewer.views", "viewer.export"))]:
    del sys.modules[name]
viewer.__path__.insert(0, sys.argv[1])
json.dump([as_they_are, probe(pairs)], sys.stdout)
"""


class Reword(ast.NodeTransformer):
    """Changes every string with a capital or a blank in it. Keys have neither."""

    def visit_Constant(self, node):
        is_wording = isinstance(node.value, str) and re.search(r"[A-Z]|[a-z] | [a-z]", node.value)
        return ast.Constant(f"{node.value}¡") if is_wording else node


def test_no_key_header_finding_or_setting_follows_from_a_title(tmp_path):
    shutil.copytree(ROOT / "viewer/views", tmp_path / "views", ignore=shutil.ignore_patterns("__pycache__"))
    for path in tmp_path.rglob("*.py"):
        path.write_text(ast.unparse(Reword().visit(ast.parse(path.read_text(encoding="utf-8")))), encoding="utf-8")
    pairs = json.dumps([(case.files, case.twin) for case in CASES.values()])
    printed = subprocess.check_output([warm_python(), "-P", "-c", PROBE, tmp_path, pairs], cwd=ROOT)
    (stable, titles), (stable_reworded, titles_reworded) = json.loads(printed)
    assert {"Live heap¡", "GC pauses¡", "Source¡"} <= set(titles_reworded) - set(titles)
    assert stable_reworded == stable
