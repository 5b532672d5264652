"""Shorten the names that a pane shows, such as C++ functions. Tooltips and exported rows keep the whole name."""

from collections.abc import Callable

from viewer.views.content import Content
from viewer.views.content.common import Cells, Lazy


def with_short_names(content: Content, shorten: Callable[[str], str]) -> Content:
    """Return the same content, with its tables' names and its boxes' labels shown short."""
    for table in (content.table, content.side):
        if table is not None and table.columns[0].key == "name" and table.columns[0].shorten is str:
            table.columns[0].shorten = shorten
    for layer in content.chart.layers if content.chart else ():
        layer.labels = _shortened(layer.labels, shorten)
        layer.name = layer.name and shorten(layer.name)
    if content.chart and content.chart.y.names:
        content.chart.y.names = [shorten(name) for name in content.chart.y.names]
    return content


def _shortened(labels: Cells, shorten: Callable[[str], str]) -> Cells:
    return Lazy(len(labels), lambda box: shorten(labels[box]))
