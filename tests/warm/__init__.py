"""A stand-in for Python that has imported heapglass already, which takes longer than most commands do.

The stand-in is `client.py`. It hands its words, streams, folder and environment to `server.py`, which forks a process
to run them. Killing the client kills that process, but no other signal reaches it, so tests of signals and of the start
itself take `sys.executable`.
"""

import atexit
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
# These are read now, since the test that first asks may have changed them.
_ENVIRONMENT, _TEMPORARY = dict(os.environ), tempfile.gettempdir()


@cache
def warm_python():
    """The program that takes `-c CODE` or `-m MODULE`. Where forking is not safe, it is Python itself."""
    if sys.platform != "linux" or " " in sys.executable:
        return sys.executable
    folder = tempfile.TemporaryDirectory(prefix="warm-", dir=_TEMPORARY)
    atexit.register(folder.cleanup)
    program = Path(folder.name, "python")
    program.write_text(f"#!{sys.executable} -IS\n{(_HERE / 'client.py').read_text()}")
    program.chmod(0o700)
    words = [sys.executable, "-P", _HERE / "server.py", f"{program}.socket"]
    server = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_ENVIRONMENT, cwd=_HERE)
    atexit.register(server.communicate)  # It ends with its input.
    return str(program) if server.stdout.readline() == b"ready\n" else sys.executable


class WarmSys:
    """Stands for `sys` in a module that starts `sys.executable`."""

    def __getattr__(self, name):
        return warm_python() if name == "executable" else getattr(sys, name)
