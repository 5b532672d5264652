"""The bytes of live Buffers and typed arrays as a witness. They lie outside the heap, where no profile sees them."""

import re
from collections.abc import Iterator

from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.timeline.counters import counter_ids, readings
from viewer.data.findings.advice import advise
from viewer.data.findings.finding import showing, with_track
from viewer.data.findings.leaks.callers import gaining_caller
from viewer.data.findings.leaks.curves import from_to, growth_of, rise_of
from viewer.data.findings.leaks.witness import Covers, Curve, Says, Suspect, Weight, Witness
from viewer.data.importers.v8.evidence import BUFFERS
from viewer.data.run import Run

LEAST_BUFFER_GAIN = 2_000_000  # bytes; streams and pools come and go by less
_MAKES_A_BUFFER = re.compile(
    r"FastBuffer|createUnsafeBuffer|ArrayBuffer|(?:Big)?(?:Uint|Int|Float)\d+(?:Clamped)?Array"
)


def buffer_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness for each process whose Buffers keep growing."""
    if (counter := counter_ids(run).get(BUFFERS.name)) is None:
        return
    for track in tracks(run).values():
        times, sizes = readings(run, track.id, counter)
        growth = growth_of(run, times, sizes)
        if not growth or growth.gain < LEAST_BUFFER_GAIN:
            continue
        rise = rise_of(run, Curve(track=track, times=times, sizes=sizes, unit="bytes"), growth)
        maker = gaining_caller(run, lambda routine: bool(_MAKES_A_BUFFER.fullmatch(routine)))
        sentence = f"Outside the heap, Buffers and typed arrays rise {from_to(rise)}."
        yield Witness(
            source="the size of Buffers",
            says=Says.RISES,
            weight=Weight.CENSUS,
            covers=Covers.OUTSIDE_HEAP,
            sentence=sentence + " Who makes them is known from a few samples." * bool(maker),
            rise=rise,
            suspect=Suspect(
                subject=maker.procedure if maker else BUFFERS.name,
                what=BUFFERS.name,
                made=maker,
                next_step=advise(run, "outside_heap"),
                evidence=with_track(showing(heap="memory"), BUFFERS),
            ),
        )
