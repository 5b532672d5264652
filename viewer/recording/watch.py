"""Run a program to its end: pass signals on to it, and sample its resident size and CPU time."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from concurrent import futures
from contextlib import suppress
from typing import NamedTuple

import psutil

from viewer.data.model.process import Sample
from viewer.data.shell import BATCH_SUFFIXES, find_program, joined
from viewer.recording.companion import ProcessTree, escorting
from viewer.recording.recorder import Launch
from viewer.recording.repeated_input import RepeatedInput
from viewer.recording.stream_filters import filtered_streams, pipe_identities
from viewer.signals import handling, named_signals

_SAMPLE_SECONDS = 0.01
_MOST_SAMPLES = 1000  # Past this, neighbours are merged, so that the file stays small however long the run is.
#: A terminal sends these to the program as well, and a second Ctrl+C would end it before it has written its files.
_FROM_THE_KEYBOARD = named_signals("SIGINT", "SIGQUIT")
_PASSED_ON = named_signals("SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_ENDING = named_signals("SIGTERM", "SIGHUP", "SIGQUIT")
_WAKING_SECONDS = 0.1
_GRACE_SECONDS = 2.0  # for the program to act on such a signal, if the sender gave it one too


class ExecutionOutcome(NamedTuple):
    """How one execution ended, and what it used."""

    exit_status: int  # as a shell gives it: 128 and the number, after a signal
    wall_seconds: float
    cpu_seconds: float
    peak_rss: float
    peak_rss_is_sampled: bool
    samples: list[Sample]
    signals: list[int]  # that heapglass received meanwhile

    @property
    def was_terminated(self) -> bool:
        return any(number in _ENDING for number in self.signals)

    @property
    def was_stopped(self) -> bool:
        return self.was_terminated or signal.SIGINT in self.signals


class Sampler(threading.Thread):
    """Reads the resident size and CPU time of one process, until that ends or `ended` is set."""

    def __init__(self, pid: int, started: float) -> None:
        super().__init__(daemon=True)
        self.samples: list[Sample] = []
        self.ended = threading.Event()
        self.lifetime = 0.0  # seconds, once it has ended
        self._pid = pid
        self._origin = min(started, time.monotonic())  # The system rounds a start, which may then lie ahead.
        self._readings_per_sample = 1

    def run(self) -> None:
        with suppress(psutil.Error):  # It has gone, or may not be looked at.
            process, readings = psutil.Process(self._pid), 0
            while not self.ended.is_set() and (rss := process.memory_info().rss):
                cpu = process.cpu_times()
                reading = Sample(round(time.monotonic() - self._origin, 4), rss, round(cpu.user + cpu.system, 4))
                if readings % self._readings_per_sample:
                    self.samples[-1] = _merged(self.samples[-1], reading)
                else:
                    self._hide_growth_if_crowded()
                    self.samples.append(reading)
                readings += 1
                self.ended.wait(_SAMPLE_SECONDS)
        self.lifetime = time.monotonic() - self._origin

    @property
    def peak_rss(self) -> float:
        return max(sample.rss for sample in self.samples)

    def _hide_growth_if_crowded(self) -> None:
        if len(self.samples) == _MOST_SAMPLES:
            self.samples = list(map(_merged, self.samples[::2], self.samples[1::2]))
            self._readings_per_sample *= 2


def _merged(earlier: Sample, later: Sample) -> Sample:
    return Sample(later.time, max(earlier.rss, later.rss), later.cpu_seconds)


def run_watched(launch: Launch, environment: Mapping[str, str], given: RepeatedInput) -> ExecutionOutcome:
    received, children = list[int](), list[subprocess.Popen[bytes]]()

    def send(number: int) -> None:
        for child in children:
            if child.returncode is None:
                with suppress(OSError):
                    os.kill(child.pid, number)  # `send_signal` would reap the child, and lose its figures.

    def pass_on(number: int, delay: float) -> None:
        due = time.monotonic() + delay
        if number == signal.SIGINT or number in _ENDING:
            for escort in escorts:
                escort.before_stop()
        time.sleep(max(due - time.monotonic(), 0))
        send(number)

    def on_signal(number: int) -> None:
        received.append(number)
        if children and (number in _PASSED_ON or not _has_the_keyboard()):
            delay = 0 if number in _PASSED_ON else _GRACE_SECONDS
            threading.Thread(target=pass_on, args=[number, delay], daemon=True).start()

    with (
        handling([*_FROM_THE_KEYBOARD, *_PASSED_ON], on_signal),
        escorting(launch.companions, launch.interval) as escorts,
        given.from_the_start() as stdin,
        filtered_streams(launch.filters) as pipes,
    ):
        started = time.monotonic()
        stdout, stderr = pipes.get("stdout"), pipes.get("stderr")
        environment = {**environment, **pipe_identities(pipes)}
        children.append(
            child := subprocess.Popen(
                _startable(launch.words), stdin=stdin, stdout=stdout, stderr=stderr, env=environment
            )
        )
        for number in list(received):  # These came before there was anyone to pass them to.
            send(number)
        (sampler := Sampler(child.pid, started)).start()
        for escort in escorts:
            escort.start(ProcessTree(child.pid), may_fail=False)
        cpu_seconds, counted_peak = _wait_heeding_signals(child)
        wall_seconds = time.monotonic() - started
    sampler.ended.set()
    sampler.join()
    samples = sampler.samples
    return ExecutionOutcome(
        128 - child.returncode if child.returncode < 0 else child.returncode,
        round(wall_seconds, 6),
        round(cpu_seconds or max((sample.cpu_seconds for sample in samples), default=0), 6),
        max([counted_peak or 0, *(sample.rss for sample in samples)]),
        counted_peak is None,
        samples,
        received,
    )


def _startable(words: list[str]) -> list[str] | str:
    """Return a command as `Popen` needs it. Windows finds no batch file itself, and has cmd.exe read its words."""
    if sys.platform == "win32" and (program := find_program(words[0])) and program.suffix.lower() in BATCH_SUFFIXES:
        return joined([str(program.absolute()), *words[1:]])
    return words


def _has_the_keyboard() -> bool:
    """Return whether heapglass and the program are a terminal's foreground job."""
    if sys.platform == "win32":
        return True
    try:
        with open("/dev/tty", "rb") as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _wait_heeding_signals(child: subprocess.Popen[bytes]) -> tuple[float | None, float | None]:
    """Return what `_wait` does, while the main thread stays free to run the handlers of signals.

    A signal that the system hands to another thread does not end a wait of the main thread, so that wakes by itself.
    """
    with futures.ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(_wait, child)
        while not waiting.done():
            futures.wait([waiting], _WAKING_SECONDS)
    return waiting.result()


def _wait(child: subprocess.Popen[bytes]) -> tuple[float | None, float | None]:
    """Wait for the child. Return its CPU time and peak resident size, each if the system has counted it."""
    if sys.platform == "win32":
        child.wait()
        return None, None
    import resource

    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    # A child starts with its parent's peak, so the count is its own only if it lies above that.
    is_its_own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, peak if is_its_own else None
