"""Hold the first finding of each set of heap dumps to its verdict, and see that no view shows a secret.

    python -m tests.verdicts FOLDER

The folder's verdicts.json lists sets of files. Each says whether it leaks, and has patterns for the subject and the
holder. The programs that wrote the dumps start each confidential string with `secret-`.
"""

import json
import re
import sys
from pathlib import Path

from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.data.findings.ranking import findings
from viewer.views.registry import VIEWS

SECRET = "secret-"


def faults(folder, verdict):
    with load(*(folder / name for name in verdict["files"]), siblings=False) as run:
        first = findings(run)[0]
        if (first.kind == "leak") != verdict["leak"]:
            yield f"the first finding is {first.title!r}"
        for key, named in (("subject", first.subject), ("holder", first.held_by)):
            if verdict[key] and not re.search(verdict[key], named or ""):
                yield f"the {key} is {named!r}"
        yield from (f"{name} shows a secret" for name, text in outputs(run) if SECRET in text)


def outputs(run):
    """Yield the name and the text of the findings, of each view and of each SQL view."""
    yield "a finding", repr(findings(run))
    for name, view in VIEWS.items():
        if table := view.content(run, Selection()).exported():
            yield name, str([column.values[row] for column in table.columns if column.is_text for row in table.rows()])
    for (name,) in run.sql("SHOW TABLES").fetchall():
        yield name, str(run.sql(f"FROM {name}").fetchall())


def main(folder):
    verdicts = json.loads((folder / "verdicts.json").read_text())
    found = [f"{verdict['files'][0]}: {fault}" for verdict in verdicts for fault in faults(folder, verdict)]
    print(*found, f"{len(verdicts)} verdicts, {len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
