"""The code whose thunks hold what another cost centre made, as a lazy counter holds all the text that it has to count.

Such thunks are tiny beside what they hold, so they are no suspect by their size. But there is one for each piece.
"""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.array_types import Sizes
from viewer.data.findings.diagnosis import Site
from viewer.data.findings.ghc.recording_advice import largest_retainer
from viewer.data.findings.leaks.bands import growing_bands, largest_movers
from viewer.data.findings.leaks.witness import Witness
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run

_LEAST_CORRELATION = 0.97
_NEAR_TOP = 0.9  # of the peak, at which the thunks may be draining already
_LEAST_GAIN = 2_000  # bytes, which are some tens of thunks
_LARGEST_PART = 0.1  # of the suspect's gain; a larger band is a suspect in its own right


def with_holding_code(run: Run, groups: Grouping, leaking: int, witness: Witness) -> Witness:
    """Return the witness with the own code that grows in step with its suspect. A retainer census can confirm that."""
    if not (witness.suspect and (found := _small_band_in_step(run, groups, leaking))):
        return witness
    procedure, gain = found
    known = procedures(run)
    name, src = known.name[procedure], known.src[procedure]
    place = short_place(run, src)
    sentence = f"In step with it grows {name}{f' at {place}' if place else ''}, by {units.brief(gain, 'bytes')}."
    retainer = largest_retainer(run, witness.suspect.subject)
    if retainer is None:
        if _is_named_as_holder(run, groups, leaking):
            return witness
        return replace(
            witness, sentence=f"{witness.sentence} {sentence} What is made there, such as a thunk, may hold it."
        )
    if retainer.name != name:
        return witness
    suspect = replace(witness.suspect, held_in=Site(procedure=name, src=src))
    return replace(witness, sentence=f"{witness.sentence} {sentence}", suspect=suspect)


def _is_named_as_holder(run: Run, groups: Grouping, leaking: int) -> bool:
    """Return whether the suspect was chosen over a larger band, as the maker of the thunks that hold that one.

    The holder is then known, and a small band in step is only something else that is made for each piece of input.
    """
    return any(largest.group != leaking for largest in growing_bands(run, groups)[:1])


def _small_band_in_step(run: Run, groups: Grouping, leaking: int) -> tuple[int, float] | None:
    """Return the own procedure that gains most among the small ones which follow a group's rise, and its gain."""
    subjects = [groups.subject(group).id for group in range(len(groups.names))]
    is_own = np.array([each is not None and own_code(run).procedures[each] for each in subjects], bool)
    # What its own local definitions make is a part of the suspect.
    is_local = np.array([name.startswith(f"{groups.names[leaking]}.") for name in groups.names], bool)
    curves = dict(largest_movers(run, groups, is_own & ~is_local))
    if (leak := curves.pop(leaking, None)) is None:
        return None
    rise = slice(0, int(np.argmax(leak >= _NEAR_TOP * leak.max())) + 1)
    for group, sizes in curves.items() if rise.stop >= FEWEST_SAMPLES else ():
        gain, procedure = _gain(sizes[rise]), subjects[group]
        is_small = _LEAST_GAIN <= gain <= _LARGEST_PART * _gain(leak[rise])
        if procedure is not None and is_small and np.corrcoef(sizes[rise], leak[rise])[0, 1] >= _LEAST_CORRELATION:
            return procedure, gain
    return None


def _gain(sizes: Sizes) -> float:
    return float(sizes[-1] - sizes[0])
