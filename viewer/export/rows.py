"""The forms in which the rows of a pane are saved, for `heapglass export` and the export dialog alike."""

from viewer.export.stacks import save_stacks
from viewer.export.tables import save_csv

#: By suffix. Each takes a content, the file to write, and the run's own files, which it never overwrites.
ROW_WRITERS = {".csv": save_csv, ".folded": save_stacks}
