"""Completion of commands, flags and files in a shell, by argcomplete."""

import argparse
import glob
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from viewer.cli import COMMANDS

SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


class PrintScript(argparse.Action):
    """The option that prints the script for a shell to source, and exits before any file is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, values: Any, option_string: Any = None) -> None:
        from argcomplete.shell_integration import shellcode

        print(shellcode(["heapglass"], shell=values))
        parser.exit()


def _paths_from(prefix: str) -> list[str]:
    """Return the paths that start so. argcomplete's own completer would start bash, which Windows lacks."""
    paths = glob.glob(f"{glob.escape(prefix)}*")  # noqa: PTH207 (The typed start must stay as it is.)
    return [path + os.sep * Path(path).is_dir() for path in sorted(paths)]


def _protect_backslashes() -> None:
    """Double those of the typed line, which argcomplete reads as sh would. Within single quotes they are safe."""
    typed = os.environ["COMP_LINE"][: int(os.environ["COMP_POINT"])]
    pieces = typed.split("'")
    pieces[::2] = [piece.replace("\\", "\\\\") for piece in pieces[::2]]
    line = "'".join(pieces)
    os.environ["COMP_LINE"], os.environ["COMP_POINT"] = line, str(len(line))


def complete(add_arguments: Callable[[str, argparse.ArgumentParser], object]) -> None:
    """Answer the shell, and end the process. Only the command that has been typed is imported."""
    from argcomplete.finders import CompletionFinder

    if os.environ.get("_ARGCOMPLETE_SHELL") == "powershell":
        _protect_backslashes()
    typed = f"{os.environ['COMP_LINE'][: int(os.environ['COMP_POINT'])]}_".split()[1:-1]
    parser = argparse.ArgumentParser(prog="heapglass")
    if typed and typed[0] in COMMANDS:
        add_arguments(typed[0], parser.add_subparsers().add_parser(typed[0]))
    else:
        add_arguments("window", parser)

    def commands_and_files(prefix: str, **_: Any) -> list[str]:
        return [*(() if typed else COMMANDS), *_paths_from(prefix)]

    CompletionFinder()(parser, always_complete_options=False, default_completer=commands_and_files)  # type: ignore[arg-type]
