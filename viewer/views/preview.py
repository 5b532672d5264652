"""The charts and the table that stand in for a run while it is being read."""

import numpy as np

from viewer.data import units
from viewer.data.model.preview import Preview
from viewer.views.content import Content
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.tables import Column, Table


def preview_charts(preview: Preview) -> list[Content]:
    """Return the heap and the pauses read so far, on one time axis. One with nothing to draw is left out."""
    (heap_times, sizes), (pause_times, durations) = preview.heap.points(), preview.pauses.points()
    clock = Axis("seconds", 0, max(heap_times.max(initial=0), pause_times.max(initial=0)) * 1.02)
    kinds = (
        ("Live heap", "bytes", Layer("area", "bar", heap_times, sizes)),
        ("GC pauses", "seconds", Layer("bars", "paused", pause_times, durations)),
    )
    return [
        Content("preview", title, "as read so far", chart=Chart(clock, Axis(unit, 0, layer.y.max()), [layer]))
        for title, unit, layer in kinds
        if len(layer.x) > 1
    ]


def class_histogram(preview: Preview) -> Content | None:
    """Return the classes of a heap dump, which are known long before what holds their objects."""
    if not preview.classes:
        return None
    objects = np.array([row.objects for row in preview.classes], float)
    sizes = np.array([row.size for row in preview.classes], float)
    columns = [
        Column("name", "Class", "text", [row.name for row in preview.classes]),
        Column("objects", "Objects", "count", objects),
        Column("size", "Own size", "bytes", sizes, bar="live", brief=True),
        Column("share", "Share", "share", sizes / sizes.sum()),
    ]
    whole = f"{units.brief(sizes.sum(), 'bytes')} in {units.plural(int(objects.sum()), 'object')}"
    return Content("histogram", "Classes", f"{whole} · still finding what holds them", Table(columns, sort="size"))
