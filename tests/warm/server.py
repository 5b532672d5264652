"""Imports heapglass once, and forks a process for each client."""

import gc
import importlib
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import threading
from pathlib import Path

import duckdb

COMMANDS = ("check", "compare", "dump", "export", "record", "sql", "summary")
LIBRARIES = ("numpy.ma", "rich.console", "rich.table")  # These are imported when they are first used.
READ_AT_THE_START = ("PYTHON", "HEAPGLASS_INTERPRETED", "LANG", "LC_", "TZ")
LONGEST_REQUEST = 200_000  # bytes


def import_heapglass():
    duckdb.default_connection().close()  # This ends the threads that its import has started.
    for name in (*LIBRARIES, *(f"viewer.cli.{command}" for command in COMMANDS)):
        importlib.import_module(name)
    for module in pkgutil.walk_packages(importlib.import_module("viewer.data").__path__, "viewer.data."):
        importlib.import_module(module.name)
    gc.freeze()


def start_settings(environment):
    return {name: value for name, value in environment.items() if name.startswith(READ_AT_THE_START)}


def accept_in_a_fork(listener):
    """Returns a client's connection, in a new process for each. The server itself ends with its input."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return connection
        connection.close()
    os._exit(0)


def answer(connection, status):
    """Tells the client its exit status, or with None that it needs a Python of its own, and ends this process."""
    try:
        connection.send(marshal.dumps(status))
    finally:
        os._exit(0)


def status_of(child, connection):
    """Waits for the child, which is killed if the client has gone."""

    def kill_when_alone():
        connection.recv(1)
        if not has_ended.is_set():
            os.kill(child, signal.SIGKILL)

    has_ended = threading.Event()
    threading.Thread(target=kill_when_alone, daemon=True).start()
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)  # Until it is reaped, no other process can get its id.
    has_ended.set()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def take_over(streams):
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        os.close(streams[number])
        earlier = getattr(sys, name)
        buffering = 1 if name == "stderr" else -1
        stream = open(number, earlier.mode, buffering, earlier.encoding, earlier.errors, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def run(words):
    option, target, *arguments = words[1:] if words[0] == "-P" else words
    sys.argv = [option, *arguments]
    if option == "-m":
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        exec(target, {"__name__": "__main__"})


def can_fork():
    """Whether no library has started a thread, which a fork would lack."""
    return len(list(Path("/proc/self/task").iterdir())) == 1


def serve(address):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(address)
        listener.listen()
        print("ready", flush=True)
        connection = accept_in_a_fork(listener)
    with connection:
        request, streams, *_ = socket.recv_fds(connection, LONGEST_REQUEST, 3)
        if not request:  # The client was killed as it started.
            os._exit(0)
        words, folder, environment, mask = marshal.loads(request)
        if start_settings(environment) != start_settings(os.environ):
            for stream in streams:
                os.close(stream)
            answer(connection, None)
        if child := os.fork():
            for stream in streams:
                os.close(stream)
            answer(connection, status_of(child, connection))
    take_over(streams)
    os.chdir(folder)
    os.umask(mask)
    os.environ.clear()
    os.environ.update(environment)
    run(words)


if __name__ == "__main__":
    import_heapglass()
    if can_fork():
        serve(sys.argv[1])
