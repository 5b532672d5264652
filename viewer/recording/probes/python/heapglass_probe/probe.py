"""The probe's thread, which writes the pauses as they come and takes a census now and then."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import atexit
import os
import sys
from _thread import allocate_lock, get_ident, start_new_thread
from array import array
from os import getpid, getppid
from sys import getallocatedblocks
from time import localtime, perf_counter, process_time, sleep, thread_time, time

from .budget import Budget, seconds_queued
from .graph import Graph
from .output import Output, as_json
from .pauses import PauseLog
from .references import file_of
from .stacks import PROBE_FOLDER, is_importing
from .standstill import OutOfTime, Standstill
from .tracing import Tracer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .tracing import Stack

_TICK = 0.25  # seconds between writes of the pauses
_TRACING_TICK = 0.02
_SHORTEST_GAP = 0.4  # seconds between censuses
_GAP_PER_AGE = 0.15
_COUNT_GAP_PER_AGE = 0.01  # between counts of the blocks
#: A verdict needs some censuses however short the run is, so the first ones may take a larger share of the time.
_EARLY_GAP_PER_COST, _GAP_PER_COST = 2, 20
_LONGEST_LOADING = 2  # CPU seconds; a program may also do all its work in an import
_TRACED_SHARE = 0.5  # of a gap, at most
_TRACING_PER_GAP, _MOST_TRACING = 0.12, 0.5  # CPU seconds, nearly all of which are the tracing's cost
_MOST_BLOCKS = 12_000_000  # A walk needs about 150 bytes for each.
_LEAST_STANDSTILL, _STANDSTILL_PER_BLOCK = 10, 20e-6  # seconds; many times what a walk takes


class Probe:
    """Records one process. `mode` is `none` for pauses alone, `line` to trace throughout, and else `type`."""

    def __init__(self, stem: str, mode: str, interval: float, recorder: int) -> None:
        self._stem, self._mode, self._interval, self._recorder = stem, mode, interval, recorder
        self._pauses, self._tracer = PauseLog(), Tracer()
        self._modules = [module for name, module in sys.modules.items() if name.startswith((__package__, "ctypes"))]

    def begin(self) -> None:
        """Start on a new file: at the start of Python, and again in the child of a fork."""
        self._zero, self._main_thread = perf_counter(), get_ident()
        self._turn, self._has_ended = allocate_lock(), False
        self._censuses, self._patience = 0, 1
        self._budget, self._next_count = Budget(), 0.0
        self._pauses.take(self._zero)
        version = ".".join(map(str, sys.version_info[:3]))
        header = {"python": version, "pid": getpid(), "parent": getppid(), "date": time(), "mode": self._mode}
        machine = {"utc_offset": localtime().tm_gmtoff, "byte_order": sys.byteorder}
        self._output, self._program = Output(self._stem, {**header, **machine}), ""
        if self._mode == "line":
            self._tracer.start()
        else:
            self._tracer.stop()
        _start_thread_without_signals(self._run)

    def end(self) -> None:
        """Write the rest. The variables of `main` are gone by now, so a census would show a leak as given back."""
        try:
            with self._turn:
                is_the_command = getppid() == self._recorder
                # A script may start Python for a moment, to look something up. That leaves no file.
                if not self._has_ended and (self._program or is_the_command):
                    self._write_readings()
                    if self._mode != "none" and not self._censuses and is_the_command:
                        self._take_census()
                    self._output.add("end", {"time": self._age})
                self._has_ended = True
        except Exception:
            pass
        self._tracer.stop()

    @property
    def _age(self) -> float:
        return round(perf_counter() - self._zero, 6)

    def _run(self) -> None:
        try:
            gap = self._interval or _SHORTEST_GAP
            while self._wait_out(gap):
                cost = self._locked(self._take_census)
                per_cost = min(max(_EARLY_GAP_PER_COST, self._censuses / 2), _GAP_PER_COST)
                gap = self._interval or max(_SHORTEST_GAP, _GAP_PER_AGE * self._age, per_cost * cost)
        except BaseException as error:
            try:
                self._tracer.stop()
                self._has_ended = True
                self._output.add("failure", {"time": self._age, "error": type(error).__name__})
            except BaseException:  # The disk may be full, or the folder gone.
                pass

    def _locked(self, work: Callable[[], float | None]) -> float:
        with self._turn:
            return 0 if self._has_ended else work() or 0

    def _wait_out(self, gap: float) -> bool:
        """Wait for the next census, and trace for the last part of that time. Return whether the program goes on."""
        window = gap * _TRACED_SHARE if self._mode == "type" else 0
        until = perf_counter() + gap - window
        while (perf_counter() < until or self._must_wait(window)) and not self._has_ended:
            sleep(min(_TICK, max(until - perf_counter(), 0)) or _TICK)
            self._locked(self._write_readings)
        if self._mode == "type":
            self._trace_window(gap)
        return not self._has_ended

    def _must_wait(self, window: float) -> bool:
        """Return whether a census in `window` seconds would cost too much, or would only see modules being loaded."""
        if self._mode == "none" or self._interval:
            return self._mode == "none"
        if not self._censuses and process_time() < _LONGEST_LOADING and is_importing(self._main_thread):
            return True
        return not self._budget.allows_census(
            wall=self._age + window, queued=seconds_queued(), blocks=getallocatedblocks()
        )

    def _trace_window(self, gap: float) -> None:
        """Trace until the gap is over. A busy program soon uses up what that may cost, so its window opens late."""
        until, allowance = perf_counter() + gap * _TRACED_SHARE, min(gap * _TRACING_PER_GAP, _MOST_TRACING)
        while not self._has_ended:
            before, cpu_before = perf_counter(), process_time()
            sleep(min(_TICK, gap / 20))
            self._locked(self._write_readings)
            load = (process_time() - cpu_before) / (perf_counter() - before)
            if (until - perf_counter()) * load <= allowance:
                break
        if _why_no_census() is None:
            self._locked(self._tracer.start)
        most_cpu, written = process_time() + allowance, perf_counter()
        until = max(until, perf_counter() + allowance)
        while perf_counter() < until and process_time() < most_cpu and not self._has_ended:
            sleep(_TRACING_TICK)
            if perf_counter() > written + _TICK:
                self._locked(self._write_readings)
                written = perf_counter()
        self._budget.tracing_cpu += process_time() - cpu_before

    def _write_readings(self) -> None:
        """Write the pauses since the last call, and now and then the count of blocks."""
        if not self._program:
            self._program = _program_name()
            self._output.add("program", {"name": self._program})
        if pauses := self._pauses.take(self._zero):
            self._output.add("pauses", {"pauses": pauses})
        if self._mode != "none" and self._age >= self._next_count:
            self._output.add("blocks", {"time": self._age, "count": getallocatedblocks()})
            self._next_count = self._age * (1 + _COUNT_GAP_PER_AGE)

    def _take_census(self) -> float:
        """Write a graph, and return the CPU seconds that it cost."""
        blocks, cpu_before, age_before = getallocatedblocks(), thread_time(), self._age
        if why := _why_no_census():
            self._tracer.stop()
            self._output.add("skipped", {"time": self._age, "why": why})
            return 0
        fields: dict[str, object] = {}
        with Standstill(self._patience * (_LEAST_STANDSTILL + blocks * _STANDSTILL_PER_BLOCK)) as standstill:
            self._tracer.suspend()
            try:
                fields, payload = self._census(standstill)
            except OutOfTime:
                self._patience *= 2
            finally:
                self._tracer.resume() if self._mode == "line" else self._tracer.stop()
            duration = perf_counter() - standstill.start
        if fields:
            self._censuses += 1
            timing = {"time": round(standstill.start - self._zero, 6), "duration": round(duration, 6)}
            self._output.add("graph", {**timing, **fields}, payload)
        cpu = thread_time() - cpu_before
        self._budget.add_census(cpu=cpu, wall=self._age - age_before, blocks=blocks)
        return cpu

    def _census(self, standstill: Standstill) -> tuple[dict[str, object], bytes]:
        """Return the fields and the payload of a graph's record."""
        live = self._tracer.live_by_stack() if self._mode == "line" and self._tracer.is_on else {}
        hidden = [self, self._tracer, self._pauses, standstill, live, *self._modules, *map(vars, self._modules)]
        hidden += self._tracer.wrappers
        graph = Graph(hidden, standstill.check_time)
        try:
            graph.walk(self._main_thread)
            stacks: dict[Stack, int] = {stack: number for number, stack in enumerate(live)}
            traced = self._tracer.stacks_of(graph.objects)
            made = array("i", [stacks.setdefault(stack, len(stacks)) if stack else -1 for stack in traced])
            lines: dict[tuple[str, int], int] = {}
            tables = {
                **graph.description(),
                "stacks": [[lines.setdefault(line, len(lines)) for line in _of_program(stack)] for stack in stacks],
                "lines": list(lines),
                "functions": graph.functions_in({file for file, _ in lines}),
                "live": list(live.values()),
            }
            sizes, types, *edges = graph.columns()
        finally:
            vars(graph).clear()  # It refers to itself, and would keep the program's objects until a collection.
        payload = b"".join([as_json(tables), sizes, types, made, *edges])
        return {"objects": len(sizes), "edges": len(edges[0])}, payload


def _of_program(stack: Stack) -> Stack:
    return [line for line in stack if not line[0].startswith(PROBE_FOLDER)]


def _why_no_census() -> str | None:
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        return "free-threaded"
    return "size" if getallocatedblocks() > _MOST_BLOCKS else None


def _program_name() -> str:
    """Return the name of the script or module that is run, and none of its arguments."""
    main = vars(sys.modules["__main__"])
    module = getattr(main.get("__spec__"), "name", "").removesuffix("__main__").rstrip(".")
    return module or os.path.basename(file_of(main) or "") or "python"


def _start_thread_without_signals(function: Callable[[], None]) -> None:
    """Start a thread that `threading` does not list. If it took a signal, that would not wake the program."""
    if not hasattr(_signal, "pthread_sigmask"):
        start_new_thread(function, ())
        return
    blocked = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
    try:
        start_new_thread(function, ())
    finally:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, blocked)


def _hide_thread_from_fork() -> None:
    """Keep Python from warning of a fork beside other threads, if the only other one is the probe's."""
    if sys.version_info >= (3, 12) and len(sys._current_frames()) <= 2:
        import warnings

        warnings.filterwarnings("ignore", r"This process .* is multi-threaded", DeprecationWarning)


def start() -> None:
    """Record this process, as HEAPGLASS_PYTHON_PROBE says: the mode, the interval, the recorder's pid and the stem."""
    if any("from multiprocessing.resource_tracker" in word for word in getattr(sys, "orig_argv", ())):
        return  # This side process runs none of the program's code.
    mode, interval, recorder, stem = os.environ["HEAPGLASS_PYTHON_PROBE"].split(" ", 3)
    probe = Probe(stem, mode, float(interval), int(recorder))
    probe.begin()
    atexit.register(probe.end)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_hide_thread_from_fork, after_in_child=probe.begin)
