"""Keep a run, or a set of compared runs, as one file that opens anywhere.

A selection or a note becomes a bookmark. Saving a saved file again keeps its bookmarks and sources."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from viewer.cli.opening import add_files, digests, opened, progress_line
from viewer.cli.selecting import add_selection_flags, has_selection, selection_of
from viewer.cli.terminal import Terminal, warn_of_problems
from viewer.complaints import complain
from viewer.data import units
from viewer.data.comparing.runs.standings import Standings
from viewer.data.errors import UsageError
from viewer.data.loading.run_folders import are_several_runs, runs_in
from viewer.data.loading.saved_archive import manifest_or_none, saved_set
from viewer.data.model.manifest import Bookmark, StoredSelection
from viewer.data.reading.text import path_text
from viewer.data.saved.origin import origin
from viewer.data.saved.selections import store_selection
from viewer.data.writing.replacing import refuse_if_irreplaceable
from viewer.export.saving.contents import RunToSave, SaveContents, confidentiality_warnings, describe
from viewer.export.saving.earlier import SavedOutput, lost_sources, merged_bookmarks
from viewer.export.saving.writer import save

EXAMPLES = """examples:
  heapglass save tally.eventlog -o leak.heapglass --with-sources --procedure record --note "never forced"
  heapglass save before/ after/ -o fix.heapglass
  heapglass save --compare old.hp new.hp -o fix.heapglass"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.heapglass")
    parser.add_argument("--note", metavar="TEXT", help="the note of the bookmark")
    parser.add_argument("--with-sources", action="store_true", help="include the source files that the profile names")
    parser.add_argument("--compare", action="store_true", help="each FILE is a run, as each of several folders is")
    add_selection_flags(parser)
    add_files(parser)


def run(arguments: argparse.Namespace) -> None:
    with ExitStack() as keep_open:
        is_a_set = arguments.compare or are_several_runs(arguments.files)
        contents, selection = (_of_a_set if is_a_set else _of_one_run)(arguments, keep_open)
        if selection or arguments.note is not None:
            contents.bookmarks = [*contents.bookmarks, Bookmark(path_text(arguments.note or ""), selection)]
            contents.view = selection or contents.view
        contents.with_sources = arguments.with_sources
        if not arguments.with_sources:
            contents.keep_only_saved_sources()
        elif not any(each.sources for each in contents.runs):
            complain("None of the source files that the profile names was found near it or in the working folder.")
        _save(contents, arguments.output)


def _of_one_run(arguments: argparse.Namespace, keep_open: ExitStack) -> tuple[SaveContents, StoredSelection]:
    profile = keep_open.enter_context(opened(arguments.files, arguments, in_memory=True))
    warn_of_problems(profile)
    contents = SaveContents([RunToSave.of_run(profile, [Path.cwd()])])
    if earlier := origin(profile).own_investigation:
        contents.bookmarks, contents.view = earlier.bookmarks, earlier.view
    return contents, store_selection(profile, selection_of(profile, arguments))


def _of_a_set(arguments: argparse.Namespace, keep_open: ExitStack) -> tuple[SaveContents, StoredSelection]:
    if has_selection(arguments):
        raise UsageError("A selection is of one run. In a set, use --note alone, or make bookmarks in the window.")
    if len(paths := runs_in(arguments.files)) < 2:
        raise UsageError("--compare needs two runs or more.")
    earlier = saved_set(arguments.files)
    if earlier.shows == "difference" if earlier else paths == arguments.files and len(paths) == 2:
        pair = [keep_open.enter_context(opened([path], arguments)) for path in paths]
        contents = SaveContents([RunToSave.of_run(each, [Path.cwd()]) for each in pair], "difference")
    else:
        runs = Standings(digests(paths, arguments)).runs
        complain("\n".join(f"{each.path} is left out: {each.cause}" for each in runs if each.error))
        contents = SaveContents(RunToSave.of_digests(runs, [Path.cwd()]), "table")
    if earlier:
        contents.bookmarks, contents.view = earlier.bookmarks, earlier.view
    return contents, {}


def _save(contents: SaveContents, target: Path) -> None:
    refuse_if_irreplaceable(target, SavedOutput(contents))
    if lost := lost_sources(contents, target):
        raise UsageError(f"Replacing {target} would lose {lost}. Choose another name, or save that file itself.")
    if earlier := manifest_or_none(target):
        contents.bookmarks = merged_bookmarks(base=(), ours=earlier.bookmarks, theirs=contents.bookmarks)
    is_a_device = target.exists() and not target.is_file()  # Standard output may then be the file itself.
    terminal = Terminal(sys.stderr if is_a_device else sys.stdout)
    terminal.line(f"{target} will hold:")
    for line in describe(contents):
        terminal.line(f"  {line}")
    terminal.line(" ".join(confidentiality_warnings(contents)))
    with progress_line() as show:
        save(contents, target, lambda share: show(f"Saving {share:.0%}"))
    if not is_a_device:
        terminal.line(f"Saved, in {units.brief(target.stat().st_size, 'bytes')}.")
