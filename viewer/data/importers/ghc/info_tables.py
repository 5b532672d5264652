"""Name the addresses of a -hi census from the eventlog's provenance."""

from collections.abc import Mapping

from viewer.data.importers.ghc.bands import ADDRESS, NO_PROVENANCE, kind_of
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band, Series
from viewer.data.reading.text import decode

_SHAPES = ("", "_1_0", "_0_1", "_2_0", "_1_1", "_0_2")
_CLOSURE_TYPES = [
    "INVALID",
    *(f"CONSTR{shape}" for shape in (*_SHAPES, "_NOCAF")),
    *(f"FUN{shape}" for shape in (*_SHAPES, "_STATIC")),
    *(f"THUNK{shape}" for shape in (*_SHAPES, "_STATIC", "_SELECTOR")),
    *("BCO", "AP", "PAP", "AP_STACK", "IND", "IND_STATIC"),
]
_NAMES_BY_CODE = {str(code): name for code, name in enumerate(_CLOSURE_TYPES)}


def name_info_tables(recording: Recording, series: Series, tables: Mapping[int, bytes]) -> None:
    if series.breakdown != "info table":
        return
    payloads = [tables.get(int(band.name, 16)) if ADDRESS.fullmatch(band.name) else None for band in series.bands]
    if not any(payloads):
        series.advice = "To name these addresses, build with -finfo-table-map and run with +RTS -hi -l."
        return
    series.bands = [
        _band(recording, band.name, payload) if payload else Band(NO_PROVENANCE, band.name)
        for band, payload in zip(series.bands, payloads, strict=True)
    ]
    if unnamed := sum(band.name == NO_PROVENANCE for band in series.bands):
        series.advice = f"{unnamed:,} addresses have no provenance: build their packages with -finfo-table-map."


def _band(recording: Recording, address: str, payload: bytes) -> Band:
    table, code, type_name, label, module, src, *_ = map(decode, [*payload.split(b"\0"), *[b""] * 5])
    closure_type = _NAMES_BY_CODE.get(code, code)
    kind = kind_of(closure_type)
    owner = label or module or table
    what = " ".join(filter(None, (kind if kind != "constructor" else None, type_name))) or table
    return Band(
        f"{what} in {owner}",
        address,
        procedure=recording.procedure(owner, module or None),
        type=type_name or None,
        src=src.strip(":") or None,
        subtype=closure_type,
        description=table,
        kind=kind,
    )
