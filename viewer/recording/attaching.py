"""Record a program that is running already, until Ctrl+C or for a time, and leave it as it was found."""

import math
import time
from pathlib import Path

import psutil

from viewer.data.errors import UsageError
from viewer.recording.companion import ProcessTree, escorting
from viewer.recording.executions import profiles_of
from viewer.recording.outputs import private_outputs
from viewer.recording.recorder import Attachment, AttachTarget
from viewer.recording.recorders import RECORDERS
from viewer.signals import noting_stops

_POLL_SECONDS = 0.1


def running_process(pid: int) -> psutil.Process:
    try:
        process = psutil.Process(pid)
        process.exe()
    except psutil.AccessDenied as error:
        raise UsageError(f"Process {pid} belongs to another user. Run heapglass as that user.") from error
    except (psutil.Error, ValueError, OverflowError) as error:
        raise UsageError(f"There is no process {pid}.") from error
    return process


def attachment_to(target: AttachTarget) -> Attachment:
    """Return the attachment of the first runtime that knows the target for its own."""
    for recorder in RECORDERS:
        if attachment := recorder.attachment(target):
            return attachment
    if target.process is None:
        raise UsageError("--url takes the address of a Go program's /debug/pprof.")
    children = ", ".join(f"{child.pid} ({child.name()})" for child in target.process.children(recursive=True)[:5])
    remedy = f"If it is a launcher, name what it has started: {children}." if children else ""
    raise UsageError(
        f"Process {target.process.pid} ({target.process.name()}) is neither a JVM nor a Go program, and so was left "
        f"alone. {remedy or 'Start it anew with `heapglass record -- COMMAND`.'}"
    )


def record_running(attachment: Attachment, target: AttachTarget, folder: Path, seconds: float | None) -> list[str]:
    """Record until the time is up, heapglass is told to stop, or the program ends. Return the files that open it."""
    launch = attachment.launch(folder / attachment.name)
    tree = ProcessTree(target.process.pid if target.process else None, with_descendants=False)

    def is_running() -> bool:
        is_lost = any(companion.has_lost_the_program for companion in launch.companions)
        return not is_lost and (target.process is None or bool(tree.processes()))

    with noting_stops() as stops, private_outputs(launch), escorting(launch.companions, launch.interval) as escorts:
        for escort in escorts:
            escort.start(tree, may_fail=True)
        end = time.monotonic() + (math.inf if seconds is None else seconds)
        while not stops and time.monotonic() < end and is_running():
            time.sleep(_POLL_SECONDS)
        if is_running():
            for escort in escorts:
                escort.before_stop()
    if launch.afterwards:
        launch.afterwards()
    return profiles_of(launch)
