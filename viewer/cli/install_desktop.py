"""Register heapglass and its icon for this user, so that a double-click opens a profile."""

import argparse
import sys

from viewer.cli.desktop import linux, macos, windows
from viewer.data.errors import UsageError, cause_of

EXAMPLES = """examples:
  heapglass install-desktop
  heapglass install-desktop --remove"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="undo it")


def run(arguments: argparse.Namespace) -> None:
    system = {"win32": windows, "darwin": macos}.get(sys.platform, linux)
    try:
        print(system.remove() if arguments.remove else system.install())
    except OSError as error:
        raise UsageError(f"{error.filename or 'The desktop'}: {cause_of(error)}.") from error
