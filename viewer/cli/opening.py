"""What every command that reads profiles shares: its flags, and opening them with progress."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from viewer.complaints import complain
from viewer.data import units
from viewer.data.comparing.runs.digest import Digest
from viewer.data.comparing.runs.digest_job import DigestJob
from viewer.data.loading.files import are_of_one_series
from viewer.data.loading.load import Options, open_run
from viewer.data.run import Run
from viewer.data.run_database import DEFAULT_MEMORY_LIMIT

_POLL_SECONDS = 0.05


def typed(parse: Callable[[str], float], *, positive: bool = False) -> Callable[[str], float]:
    """Return an argument type whose own message reaches the user."""

    def convert(text: str) -> float:
        try:
            value = parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(
                str(error) if parse is not float else f"{text!r} is not a number"
            ) from error
        if not 0 <= value < float("inf") or (positive and not value):
            raise argparse.ArgumentTypeError(f"{text!r} must be {'positive' if positive else 'zero or more'}")
        return value

    return convert


def _prefix(text: str) -> str:
    if not text.lstrip("+-"):
        raise argparse.ArgumentTypeError("the prefix is empty")
    return text


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--word-size", type=int, choices=(2, 4, 8, 16), metavar="BYTES", help="show words and cells as bytes"
    )
    group.add_argument("--clock-mhz", type=typed(float, positive=True), metavar="N", help="show megacycles as seconds")
    group.add_argument(
        "--own",
        action="append",
        type=_prefix,
        metavar="PREFIX",
        help="your code, by the start of its names or paths; +PREFIX adds to the guess, --own=-PREFIX takes from it",
    )
    group.add_argument(
        "--memory-limit",
        type=typed(units.parse_size, positive=True),
        default=DEFAULT_MEMORY_LIMIT,
        metavar="SIZE",
        help="memory to aim for; tables spill to disk past it (default 2GB)",
    )


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or a folder of one run; - is standard input")
    add_reading_flags(parser)


def options_of(arguments: argparse.Namespace) -> Options:
    # Snapshots that are compared with each other must each stand alone.
    compared = getattr(arguments, "runs", None)
    if baseline := getattr(arguments, "baseline", None):
        compared = compared or [baseline, *getattr(arguments, "files", [])]
    siblings = not (compared and are_of_one_series(compared))
    return Options(
        siblings=siblings,
        word_size=arguments.word_size,
        clock_mhz=arguments.clock_mhz,
        memory_limit=max(int(arguments.memory_limit), 1),
        own=arguments.own,
    )


def opened(paths: Sequence[str], arguments: argparse.Namespace, *, in_memory: bool = False) -> Run:
    with progress_line() as show:
        return open_run(
            paths, options_of(arguments), lambda share: show(f"Reading {share:.0%}"), in_memory=in_memory, warn=complain
        )


def digests(paths: Sequence[str], arguments: argparse.Namespace) -> list[Digest]:
    job = DigestJob(paths, options_of(arguments))
    try:
        with progress_line() as show:
            has_warned = False
            while not job.finished:
                if job.warning and not has_warned:
                    complain(job.warning)
                    has_warned = True
                show(job.status)
                time.sleep(_POLL_SECONDS)
        return job.result()
    finally:
        job.cancel()


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a few words in place of the last, if standard error is a terminal."""
    try:
        yield _show
    finally:
        _show("")


def _show(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<32}\r", end="", file=sys.stderr, flush=True)
