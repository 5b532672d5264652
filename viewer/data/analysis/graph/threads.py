"""The threads of a heap graph, with the calls that they were in."""

from typing import NamedTuple

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.run import Run


class ThreadFrame(NamedTuple):
    """One frame of a thread's stack."""

    procedure: str
    src: str | None  # `file:line`
    is_own: bool


class RunningThread(NamedTuple):
    """A thread at the moment of a snapshot."""

    name: str
    calls: list[ThreadFrame]  # from the innermost
    ran_out_of_memory: bool


@cached
def running_threads(run: Run, snapshot: Snapshot) -> list[RunningThread]:
    """Return the threads that have a stack, any that ran out of memory first."""
    query = """SELECT thread, name, ran_out_of_memory, procedure, file || ':' || line
        FROM private.graph_threads JOIN private.graph_frames USING (graph, thread)
        WHERE graph = ? ORDER BY ran_out_of_memory DESC, thread, depth"""
    own, threads = own_code(run), dict[int, RunningThread]()
    for number, name, has_failed, procedure, src in rows(run, query, snapshot.graph):
        thread = threads.setdefault(number, RunningThread(name=name, calls=[], ran_out_of_memory=has_failed))
        thread.calls.append(ThreadFrame(procedure=procedure, src=src, is_own=own.is_own_method(procedure)))
    return list(threads.values())
