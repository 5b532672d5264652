"""The `heapglass` command: one small module for each of its subcommands."""

import argparse
import glob
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from types import ModuleType

from viewer.cli.streams import prepare_streams
from viewer.process_setup import prepare_process
from viewer.signals import exiting_on_termination, noting_stops

COMMANDS = {
    "summary": "key figures, findings, top rows and problems",
    "export": "one pane as CSV, PNG, SVG or folded stacks",
    "report": "one HTML page to share",
    "save": "a run with its bookmarks and sources, as one file",
    "compare": "an old run against a new one, or many runs in a table",
    "check": "hold a budget in CI",
    "sql": "query the run's views",
    "dump": "every view as Parquet",
    "record": "run a program with the right flags, and open the result",
    "install-desktop": "open profiles by double-click",
}
WRONG_CALL = 2


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in COMMANDS else "window"
    if arguments is None:
        prepare_process(runs_a_program=name == "record")
    if "_ARGCOMPLETE" in os.environ:  # The script that --completion prints is asking.
        from viewer.cli.completion import complete

        complete(lambda typed, parser: _command(typed).add_arguments(parser))
    prepare_streams()
    try:
        return _run(name, words)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # such as `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _command(name: str) -> ModuleType:
    """Each command brings its own libraries, so none waits for another's."""
    return importlib.import_module(f"viewer.cli.{name.replace('-', '_')}")


def _matches(pattern: str) -> list[str]:
    """Return the paths that fit a pattern with `*` or `?`; or the pattern itself, if none does."""
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]  # noqa: PTH207 (It may be absolute.)


def _run(name: str, words: list[str]) -> int:
    with noting_stops() as stops:
        from viewer.complaints import complain
        from viewer.data.errors import ProfileError, UsageError
        from viewer.data.writing.temporary import remove_abandoned_folders

        remove_abandoned_folders()
        command = _command(name)
    if stops:
        return 128 + stops[0]
    parser = argparse.ArgumentParser(
        prog="heapglass" if name == "window" else f"heapglass {name}",
        description=command.__doc__,
        epilog=command.EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    options = parser.parse_args(words) if name == "record" else parser.parse_intermixed_args(words)
    if sys.platform == "win32":  # Its shells leave wildcards to the program.
        for paths in (getattr(options, key) for key in ("files", "runs") if hasattr(options, key)):
            paths[:] = [match for path in paths for match in _matches(path)]
    try:
        with exiting_on_termination():
            return int(command.run(options) or 0)
    except (ProfileError, UsageError) as error:
        complain(str(error))
    except BrokenPipeError:
        raise
    except Exception as error:
        if "interrupt" in str(error).lower():  # DuckDB turns Ctrl+C into an error of its own.
            raise KeyboardInterrupt from error
        if os.environ.get("HEAPGLASS_DEBUG"):
            traceback.print_exc()
        cause = "there is not enough memory" if isinstance(error, MemoryError) else f"{type(error).__name__}: {error}"
        complain(f"Something unforeseen went wrong ({cause}). Set HEAPGLASS_DEBUG=1 to see the details.")
    return WRONG_CALL
