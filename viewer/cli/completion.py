"""Completion of commands, flags and files in a shell, by argcomplete."""

import argparse
import os
from collections.abc import Callable
from typing import Any

from viewer.cli import COMMANDS

SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


class PrintScript(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, values: Any, option_string: Any = None) -> None:
        from argcomplete.shell_integration import shellcode

        print(shellcode(["heapglass"], shell=values))
        parser.exit()


def complete(add_arguments: Callable[[str, argparse.ArgumentParser], object]) -> None:
    """Answer the shell, and end the process. Only the command that has been typed is imported."""
    from argcomplete.completers import FilesCompleter
    from argcomplete.finders import CompletionFinder

    typed = f"{os.environ['COMP_LINE'][: int(os.environ['COMP_POINT'])]}_".split()[1:-1]
    parser, files = argparse.ArgumentParser(prog="heapglass"), FilesCompleter()
    if typed and typed[0] in COMMANDS:
        add_arguments(typed[0], parser.add_subparsers().add_parser(typed[0]))
    else:
        add_arguments("window", parser)

    def commands_and_files(prefix: str, **more: Any) -> list[str]:
        return [*(() if typed else COMMANDS), *files(prefix=prefix, **more)]

    CompletionFinder()(parser, always_complete_options=False, default_completer=commands_and_files)  # type: ignore[arg-type]
