"""What a chart looks like, as a value that can be compared. A chart that looks the same need not be drawn again."""

from dataclasses import fields, is_dataclass

import numpy as np

from viewer.views.content.charts import Chart
from viewer.views.content.common import Lazy, Target


def looks_of(chart: Chart) -> object:
    """Return a copy of all that is drawn of a chart, without what the pointer does to it."""
    return _plain(chart)


def _plain(part: object) -> object:
    if isinstance(part, np.ndarray):
        return part.tolist() if part.dtype == object else part.tobytes()
    if isinstance(part, Target) or callable(part):
        return None
    if isinstance(part, Lazy):
        return [part[at] for at in range(len(part))]
    if is_dataclass(part):
        return [_plain(getattr(part, field.name)) for field in fields(part)]
    if isinstance(part, list | tuple):
        return [_plain(each) for each in part]
    return part
