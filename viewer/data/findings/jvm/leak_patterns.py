"""The usual ways in which a JVM program leaks, told apart by the path to what accumulates in a heap dump."""

import re

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import string_id, strings
from viewer.data.analysis.graph.accumulation import AccumulationPoint
from viewer.data.analysis.graph.owners import owned_by
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.metadata import metadata
from viewer.data.array_types import Mask
from viewer.data.arrays import count_by
from viewer.data.findings.adviser import LeakPattern
from viewer.data.findings.next_step import Advice
from viewer.data.kernels.forests import nearest_marked
from viewer.data.model.edge_columns import EdgeColumns
from viewer.data.model.owners import LOCAL_FIELD, LOCAL_OWNER, THREAD_LOCAL

_QUEUE = re.compile(r"java\.util\.(concurrent\.)?[\w$]*(Queue|Deque)")
_WEAK_MAP, _WEAK_ENTRY = "java.util.WeakHashMap", "java.util.WeakHashMap$Entry"
#: Guava and Caffeine use these classes only for a cache that has neither a limit nor an expiry.
_UNBOUNDED_CACHE = re.compile(r".*\.cache\.(LocalCache\$StrongEntry|UnboundedLocalCache)")
#: The JVM itself makes many classes of these names.
_GENERATED_CLASS = re.compile(r".*\$\$Lambda.*|(java|jdk|sun)\..*")
_FEWEST_COPIES = 3  # of a class; two are usual while an application is replaced
_FEWEST_WAITING = 10  # objects in a queue


def leak_pattern(snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    """Return the kind of leak that an accumulation point is, if it is a well-known one."""
    patterns = (_class_loaders, _values_hold_keys, _thread_local, _unbounded_cache, _queue, _local_variable)
    return next(filter(None, (pattern(snapshot, point) for pattern in patterns)), None)


def _class_loaders(snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    """One class has many copies, and most of what the owner holds hangs on classes and their loaders."""
    is_owned = owned_by(snapshot, point.owner)
    is_class = is_owned & snapshot.of_type("java.lang.Class")
    if is_class.sum() < _FEWEST_COPIES:
        return None
    copies, texts = count_by(snapshot["name"][is_class]), strings(snapshot.run)
    repeated = np.flatnonzero(copies >= _FEWEST_COPIES).tolist()
    counts = {texts[name]: int(copies[name]) for name in repeated if not _GENERATED_CLASS.fullmatch(texts[name])}
    if not counts:
        return None
    is_loader = np.zeros(len(is_class), bool)
    is_loader[snapshot["holder"][is_class & _has_field(snapshot, "[loaded class]")]] = True
    hangs_on_class = is_owned & (nearest_marked(snapshot["holder"], is_class | is_loader) >= 0)
    if snapshot["size"][hangs_on_class].sum() < snapshot["size"][is_owned].sum() / 2:
        return None
    name = max(counts, key=lambda name: counts[name])
    short_name = metadata(snapshot.run).vocabulary.shorten(name)
    return LeakPattern(
        sentence=f"It is a class-loader leak: {short_name} is loaded {counts[name]:,} times, and each copy keeps "
        "its loader, with all its classes and their static fields.",
        next_step=Advice(f"When a loader is done with, remove it and all objects of its classes from {point.owner}."),
        fills_other_memory=True,
    )


def _values_hold_keys(snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    """Most keys of a weak map are alive only by way of its own entries."""
    if not any(step.type == _WEAK_MAP for step in point.steps):
        return None
    is_entry = owned_by(snapshot, point.owner) & snapshot.of_type(_WEAK_ENTRY)
    node, references = snapshot["node"], EdgeColumns(snapshot.run.database.folder, snapshot.graph)
    edges, _ = references.leaving(node[is_entry])
    is_key_node = np.zeros(len(node), bool)
    is_key_node[references.target(edges[references.field(edges) == string_id(snapshot.run, ".referent")])] = True
    is_behind_entry = nearest_marked(snapshot["dominator"], is_entry) >= 0
    held_keys = int((is_key_node[node] & is_behind_entry).sum())
    if not held_keys or held_keys < is_entry.sum() / 2:
        return None
    return LeakPattern(
        sentence=f"The values of this WeakHashMap hold their own keys, so {held_keys:,} entries can never be dropped.",
        next_step=Advice("Have the value refer to its key by a WeakReference, or not at all."),
    )


def _thread_local(snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    variable = next((step.field for step in point.steps if step.field.partition(" ")[0] == THREAD_LOCAL), None)
    if variable is None:
        return None
    threads = int(_has_field(snapshot, variable).sum())
    of_threads = f" of {units.plural(threads, 'thread')}" * (variable != THREAD_LOCAL)
    return LeakPattern(
        sentence=f"It is in a ThreadLocal{of_threads}, and stays for as long as a thread lives.",
        next_step=Advice("Call remove() on the ThreadLocal in a finally block, when each task ends."),
    )


def _unbounded_cache(_snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    # The path to what piles up inside one entry leads through the cache too.
    entries = (step for step in point.held_steps[-3:] if _UNBOUNDED_CACHE.fullmatch(step.type))
    if not any(entries):
        return None
    return LeakPattern(
        sentence="They are in a cache that has no limit and no expiry.",
        next_step=Advice("Build the cache with maximumSize(), and check that its keys have equals() and hashCode()."),
    )


def _queue(snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    # A queue inside each of the objects is not what they pile up in.
    collection = next((step for step in reversed(point.held_steps[-2:]) if _QUEUE.fullmatch(step.type)), None)
    if collection is None or point.objects < _FEWEST_WAITING:
        return None
    if collection.type.endswith("$DelayedWorkQueue"):
        return LeakPattern(
            sentence="They wait in the unbounded queue of a scheduled executor, which keeps each task until it is due.",
            next_step=Advice("Cancel the tasks that are no longer needed, and call setRemoveOnCancelPolicy(true)."),
        )
    name = metadata(snapshot.run).vocabulary.shorten(collection.type)
    is_executors = collection.field == ".workQueue"
    bound = "the executor a bounded queue and a rejection policy" if is_executors else "the queue a capacity"
    return LeakPattern(
        sentence=f"They wait in an unbounded queue: this {name} is filled faster than it is emptied.",
        next_step=Advice(f"Give {bound}, so that producers have to wait; or make the consumers faster."),
    )


def _local_variable(_snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    is_local = any(step.field.startswith(LOCAL_FIELD) for step in point.steps)
    if not (is_local and point.owner.startswith(LOCAL_OWNER)):
        return None
    return LeakPattern(
        sentence=f"Only a running method of {point.steps[0].name} holds it.",
        next_step=Advice("Have that method work in batches or stream its data, and not collect all of it."),
    )


def _has_field(snapshot: Snapshot, field: str) -> Mask:
    """Return which objects their holder refers to by this field."""
    return np.asarray(snapshot["field"] == string_id(snapshot.run, field))
