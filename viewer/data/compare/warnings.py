"""Why two runs may not be comparable."""

from viewer.data.index.about import about
from viewer.data.queries.overview import key_figures, main_census
from viewer.data.run import Run


def warnings(old: Run, new: Run) -> list[str]:
    found = []
    for fact, what in (("runtime", "runtimes"), ("time_basis", "times and allocation totals")):
        values = [about(run).metadata.get(fact) for run in (old, new)]
        if all(values) and values[0] != values[1]:
            found.append(f"The {what} differ in kind: {values[0]} against {values[1]}.")
    censuses = main_census(old), main_census(new)
    if censuses[0] and censuses[1]:
        for attribute in ("breakdown", "filter", "unit"):
            values = [getattr(census, attribute) or "none" for census in censuses]
            if values[0] != values[1]:
                found.append(f"The censuses differ in {attribute}: {values[0]} against {values[1]}.")
    elif any(censuses):
        found.append(f"Only the {'old' if censuses[0] else 'new'} run has a census, which also lengthens its pauses.")
    before, after = key_figures(old), key_figures(new)
    for name in before.keys() & after.keys() & {"allocated", "pause_time", "peak_residency"}:
        if before[name].unit != after[name].unit:
            found.append(f"{before[name].title} is in {before[name].unit} against {after[name].unit}, and is left out.")
    return found
