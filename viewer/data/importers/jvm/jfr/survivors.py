"""Old-object samples: a few hundred of the objects that had not been collected when the recording was written.

With `path-to-gc-roots=true` each has the chain of references that holds it, from the object up to a root:

    long[40] <- basket : shop.Session <- value : LinkedHashMap$Entry <- ... <- OPEN : java.lang.Class (shop.Sessions)

They are no census, and cannot be scaled to bytes. Dead objects of the old generation are among them, so they alone
prove no leak. With ZGC and Shenandoah, JDK 21 recorded none.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.jfr.chunks import JfrChunk
from viewer.data.importers.jvm.jfr.samples import OLD_OBJECT, JfrSampleReader, class_names
from viewer.data.importers.jvm.jfr.values import JfrValues, events
from viewer.data.importers.jvm.names import type_name
from viewer.data.model.holding_paths import ELEMENT, Step

_MOST_SURVIVORS = 10_000  # The JVM keeps 256, unless it is told otherwise.
_LONGEST_CHAIN = 256  # The JVM writes the hundred references at each end of a longer one.
_FEWEST_LET_GO, _LEAST_LET_GO = 3, 0.02  # of the samples that had a chain and are still there
_SAME_DATE = 0.001  # seconds
_CLASS_NAME = "Class Name: "


class Survivors(NamedTuple):
    """The old-object samples that were written at one moment, as columns with a row for each object."""

    sampled_at: float  # in seconds since 1970
    allocated_at: Array
    stack: Array  # an index into the chunk's `StackTraces`
    type: list[str | None]
    chain: list[list[Step]]  # from the root down to the object, and empty if none was found


def read_survivors(chunk: JfrChunk, reader: JfrSampleReader) -> Survivors | None:
    """Return the chunk's last batch. Each dump of the recording adds one, whose events all have one start time."""
    samples = events(chunk, OLD_OBJECT)
    if not len(samples):
        return None
    written_at = samples.cells("startTime")[:, 0]
    samples = samples.only(np.flatnonzero(written_at == written_at.max())[:_MOST_SURVIVORS])
    allocated_at = chunk.dates(samples.cells("allocationTime")[:, 0])
    types = class_names(samples["object"]["type"])
    return Survivors(
        sampled_at=float(chunk.dates(written_at).max()),
        allocated_at=allocated_at,
        stack=reader.stack_indexes(samples["stackTrace"]),
        type=types,
        chain=_chains(samples),
    )


def were_let_go(earlier: Survivors, later: Survivors) -> bool:
    """Return whether many samples have lost their chains in the later batch, as at exit those do that `main` held."""
    was_held = np.sort(earlier.allocated_at[np.array([bool(chain) for chain in earlier.chain], bool)])
    if not len(was_held):
        return False
    # A sample is known by its date. Each chunk has its own clock, so that may differ by a trifle.
    firsts = np.searchsorted(was_held, later.allocated_at - _SAME_DATE)
    is_in_both = firsts < np.searchsorted(was_held, later.allocated_at + _SAME_DATE)
    is_loose = np.array([not chain for chain in later.chain], bool)
    return bool((is_in_both & is_loose).sum() >= max(_FEWEST_LET_GO, _LEAST_LET_GO * is_in_both.sum()))


def _chains(samples: JfrValues) -> list[list[Step]]:
    """Follow all chains upwards at once. One ends at a static field, since what holds its class says nothing more."""
    roots = samples["root"]["type"].texts()
    chains: list[list[Step]] = [[] for _ in roots]
    rows, objects = np.flatnonzero(~samples["root"].is_null), samples["object"].only(~samples["root"].is_null)
    for _ in range(_LONGEST_CHAIN):
        if not len(rows):
            break
        references, goes_on = objects["referrer"], np.zeros(len(rows), bool)
        columns = zip(
            class_names(objects["type"]),
            objects["description"].texts(),
            references["field"]["name"].texts(),
            ~references["array"].is_null,
            references.numbers("skip") > 0,
            references.is_null,
            strict=True,
        )
        for at, (name, description, field, is_element, is_skipped, is_root) in enumerate(columns):
            chain = chains[rows[at]]
            if name == "java.lang.Class" and chain and description and description.startswith(_CLASS_NAME):
                chain.append(Step("", type_name(description.removeprefix(_CLASS_NAME))))
            elif is_root:
                chain += [Step("", name or "?"), Step("", roots[rows[at]] or "root")]
            else:
                how = "" if is_skipped else ELEMENT if is_element else f".{field}" if field else ""
                chain.append(Step(how, name or "?"))
                goes_on[at] = True
        rows, objects = rows[goes_on], references["object"].only(goes_on)
    return [chain[::-1] for chain in chains]
