"""The charts that stand in for a run while it is being read."""

from viewer.data.model.preview import Preview
from viewer.views.content import Content
from viewer.views.content.charts import Axis, Chart, Layer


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
