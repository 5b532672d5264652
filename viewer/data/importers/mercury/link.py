"""Links Mercury's files into one run, so that nothing counts twice."""

from collections import Counter
from pathlib import PurePath

import numpy as np

from viewer.data.importers.mercury.costs import write_procedures, write_types
from viewer.data.importers.mercury.evidence import FileKind, MercuryEvidence, MercuryFile
from viewer.data.importers.mercury.names import OR
from viewer.data.model.series import Series

_LOG_ROUNDING = 1e-7  # a log prints eight significant digits
_REPORT_ROUNDING = 10


def link(recordings: list[MercuryFile]) -> None:
    _leave_out_unproven_logs(recordings)
    logs = [recording for recording in recordings if recording.sources and recording.evidence.origin is FileKind.LOG]
    for other in logs[1:]:
        other.leave_out("this run has a log already. Use compare to see both.")
    kept = sorted((r for r in recordings if r.sources), key=lambda r: (r.evidence.origin, not r.evidence.calls))
    _join_snapshots(kept)
    if with_costs := [recording for recording in kept if recording.evidence.procedures]:
        best = with_costs[0]
        if logs and logs[0] is not best:
            _share_procedures(best, logs[0])
        for other in with_costs[1:]:
            _join_costs(best, other)
        write_procedures(best, best.evidence)
    for log in logs[:1]:
        write_types(log, log.evidence)
        if "program" in log.metadata:  # The user chose this name; a set has only its folder's.
            for recording in kept:
                recording.metadata["program"] = log.metadata["program"]


def _leave_out_unproven_logs(recordings: list[MercuryFile]) -> None:
    """Keep a log that only lies in the folder of a set if the costs in its full report fit those of the set."""
    sets = [recording for recording in recordings if recording.evidence.origin is FileKind.SET]
    found = [recording for recording in recordings if recording.evidence.origin is FileKind.LOG and not recording.named]
    for log in found if sets else ():
        _share_procedures(sets[0], log)
        if not _same_execution(sets[0].evidence, log.evidence):
            log.leave_out(None)
            name = PurePath(log.path).name
            sets[0].notes.append(f"Nothing shows that {name} is of this execution. To add it, name it with Prof.Decl.")


def _join_snapshots(recordings: list[MercuryFile]) -> None:
    seen: list[tuple[FileKind, Series]] = []
    for recording in recordings:
        for series in list(recording.series):
            origin = recording.evidence.origin
            # mprof's totals are not those of the file that it read.
            if any(s.labels == series.labels and (o is not origin or s.totals == series.totals) for o, s in seen):
                recording.series.remove(series)
                recording.tracks.remove(series.track)
                recording.notes.append(f"The snapshots in {recording.path} repeat another file's, and count once.")
                continue
            if seen:
                series.estimated, series.note = True, "These snapshots come from another execution or report."
                series.track.name = f"snapshots {len(seen) + 1}"
            seen.append((origin, series))


def _share_procedures(best: MercuryFile, log: MercuryFile) -> None:
    """Give the log's procedures the ids of `best` where that spells them otherwise: as `a or b`, or demangled."""
    known, best_ids = list(best.store.procedures), best.evidence.procedures
    id_by_spelling = {label: procedure for procedure in best_ids for label in known[procedure].label.split(OR)}
    if best.evidence.origin is FileKind.REPORT:
        uses = Counter(known[procedure].name for procedure in best_ids)
        demangled = (p for p in best_ids if known[p].label.startswith("<"))
        id_by_spelling |= {known[p].name: p for p in demangled if uses[known[p].name] == 1}
    new_ids = [id_by_spelling.get(p.label, id_by_spelling.get(p.name, id_)) for id_, p in enumerate(known)]
    for rows in (profile.rows for profile in log.profiles if "procedure" in profile.rows):
        rows["procedure"] = np.array(new_ids, int)[rows["procedure"]]
    listed, log.evidence.costs = log.evidence.costs, {}
    for measure, costs in listed.items():
        for procedure, cost in costs.items():
            log.evidence.add(measure, new_ids[procedure], cost)


def _join_costs(best: MercuryFile, other: MercuryFile) -> None:
    """Take from `other` only the measures that `best` lacks, as when mprof reports one at a time."""
    if _same_execution(best.evidence, other.evidence):
        if set(other.evidence.procedures) & set(best.evidence.procedures):
            best.evidence.costs = other.evidence.costs | best.evidence.costs
    elif other.evidence.origin is FileKind.LOG:
        other.problem(
            f"It seems to come from another execution than {best.path}. Its types and periods are shown, "
            "but do not add up to the costs of the procedures."
        )
    else:
        other.another_run = True
        other.problem(f"Its costs are left out, since the run has those of {best.path}. Use compare to see both.")


def _same_execution(best: MercuryEvidence, other: MercuryEvidence) -> bool:
    if other.origin is not FileKind.LOG:
        return _call_counts(best) == _call_counts(other) and (other.origin is not FileKind.SET or best == other)
    # The log's last full report may come before the end, so it can only be less.
    slack = _REPORT_ROUNDING if best.origin is FileKind.REPORT else 0
    return bool(set(other.procedures) & set(best.procedures)) and all(
        cost * (1 - _LOG_ROUNDING) <= best.costs[measure].get(procedure, cost) + slack
        for measure in other.costs.keys() & best.costs.keys()
        for procedure, cost in other.costs[measure].items()
    )


def _call_counts(evidence: MercuryEvidence) -> list[float]:
    return sorted(count for count in evidence.costs.get("entries", {}).values() if count)
