"""Snapshots as a series, with a band for each allocation site."""

from collections import Counter
from dataclasses import replace

from viewer.data.importers.mercury.names import demangle, procedure_of
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band, Series

RUNTIME = Band("runtime structures", type="<runtime structs>", kind="runtime")
UNATTRIBUTED = Band("unattributed", type="unknown")

_KINDS: dict[str, str] = {"closure": "function", "array.array/1": "array", "<runtime structs>": "runtime"}


def new_series(recording: Recording, note: str) -> Series:
    """Return a series on a new track, which counts snapshots, since they carry no time."""
    track = recording.track("snapshots", "count", counts="snapshot", size_unit="words")
    return recording.new_series(track, "allocation site", "words", note=note)


def site_band(recording: Recording, label: str | None, type_name: str | None, src: str | None) -> Band:
    """Return the band of a site. A report may leave out any part of it."""
    label = None if label == "unknown" else label
    src = None if src and src.endswith(":0") else src
    name = " in ".join(filter(None, (type_name, label and demangle(label).short))) or UNATTRIBUTED.name
    return Band(
        name,
        " ".join(filter(None, (type_name, type_name and label and "in", label, src and f"({src})"))) or name,
        procedure=procedure_of(recording, label) if label else None,
        type=type_name,
        src=src,
        kind=_KINDS.get(type_name or ""),
    )


def band_index(series: Series, band: Band) -> int:
    """Return the band's index in the series, adding it if it is new. Sites that nothing tells apart share a band."""
    key = (band.name, band.procedure, band.src)
    is_shared = band is RUNTIME or band is UNATTRIBUTED  # by all runs, so this one must not change it
    return series.band_index(key, replace(band) if is_shared else band)


def tell_names_apart(series: Series) -> None:
    """Add the line to the names of sites that share a procedure and a type."""
    uses = Counter(band.name for band in series.bands)
    for band in series.bands:
        if uses[band.name] > 1 and band.src:
            band.name += f", line {band.src.rpartition(':')[2]}"


def next_number(series: Series, printed: int) -> float:
    """Return a snapshot's place on the axis: its printed number, so that one that is left out shows as a gap."""
    return max(printed, series.times[-1] + 1) if series.times else printed
