"""Run a program with the most useful profiling flags that its runtime has, and open the result.

The program's input, output, signals and exit status pass through. Ctrl+C stops it and keeps the profile.
With --vary or --repeat it is run many times, and the result is a table of the runs."""

import argparse
import re
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from viewer.cli.compare import show_runs
from viewer.cli.opening import add_reading_flags, opened, typed
from viewer.cli.window import show
from viewer.complaints import complain
from viewer.data import units
from viewer.data.analysis.live.census_cost import census_cost
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.sources import copy_sources
from viewer.data.analysis.stacks.code import source_names
from viewer.data.comparing.runs.digest import Digest
from viewer.data.errors import ProfileError, UsageError, cause_of
from viewer.data.reading.source_code import KEPT_SOURCES
from viewer.data.reading.text import path_text
from viewer.data.run import Run
from viewer.data.shell import find_program, quoted, split_words
from viewer.data.shown.command_lines import shown_variation
from viewer.data.writing.replacing import PRIVATE_FOLDER
from viewer.recording.adding import command_to_add, interval_to_add
from viewer.recording.attaching import attachment_to, record_running, running_process
from viewer.recording.executions import Recorded, Variant, keep, stored_command
from viewer.recording.folders import new_folder, variant_names
from viewer.recording.interval import learnt_interval, tell_cost
from viewer.recording.launchers import LauncherRecorder, is_compiled_launcher, refuse_what_cannot_be_reached
from viewer.recording.project_sources import project_sources
from viewer.recording.recorder import NO_CENSUS, AttachTarget, Recorder
from viewer.recording.recorders import RECORDERS
from viewer.recording.repeated_input import RepeatedInput

EXAMPLES = """examples:
  heapglass record -- ./tally input.txt
  heapglass record -- ./tally +RTS -hr -hcparse
  heapglass record --by none -- ./tally
  heapglass record -o before --by cost-centre --by type -- ./tally
  heapglass record --vary= --vary=-A64m --vary='-A8m -c' --repeat 3 -- ./tally
  heapglass record -- node app.js
  heapglass record -- mvn test
  heapglass record --pid 4711 --for 5m --by type
  heapglass record --vary=GOGC=100 --vary=GOGC=400 -- ./server"""
_RECORDERS: list[type[Recorder]] = [*RECORDERS, LauncherRecorder]
_MOST_RUNS = 1000
_SETTING = re.compile(r"[A-Za-z_]\w*=")  # of the environment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="default: a new PROGRAM-profile folder here")
    add_to = "join one more census to this recording of a GHC program; given no arguments, it gets those it had"
    where.add_argument("--add-to", type=Path, metavar="FOLDER", help=add_to)
    breakdowns = list(dict.fromkeys(name for recorder in RECORDERS for name in recorder.breakdown_names))
    by = f"{', '.join(breakdowns)}; each one given is a run of its own; --by none takes no census"
    parser.add_argument("--by", action="append", choices=breakdowns, metavar="BREAKDOWN", help=by)
    every = "between censuses; default: a schedule that thins out, or for GHC what suited the last recording"
    parser.add_argument("--interval", type=typed(units.parse_time), metavar="TIME", help=every)
    vary = (
        "flags or settings to try, as in --vary=-A64m or --vary=GOGC=200; each is a run of its own; --vary= adds none"
    )
    parser.add_argument("--vary", action="append", metavar="FLAGS", help=vary)
    repeat = "run each set of flags N times, in turns, to tell a difference from noise"
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help=repeat)
    running = parser.add_mutually_exclusive_group()
    running.add_argument("--pid", type=int, help="record a JVM or Go program that is running already")
    running.add_argument("--url", help="record a running Go program by the address of its /debug/pprof")
    until = "how long to record a running program; default: until Ctrl+C"
    parser.add_argument("--for", dest="seconds", type=typed(units.parse_time), metavar="TIME", help=until)
    parser.add_argument("--dump", action="store_true", help="end with a heap dump of a running JVM, which stops it")
    parser.add_argument("--no-open", action="store_true", help="open no window and print no summary")
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- PROGRAM ARGS")
    parser.set_defaults(follow=False)
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if arguments.add_to and (not command or arguments.vary or arguments.repeat != 1):
        raise UsageError("--add-to runs one command once, as in: --add-to FOLDER --by type -- ./program")
    if arguments.pid is not None or arguments.url is not None:
        if command or arguments.vary or arguments.repeat != 1:
            raise UsageError("--pid and --url record what is running already, so give no command, --vary or --repeat.")
        return _attach(arguments)
    if arguments.seconds is not None or arguments.dump:
        raise UsageError("--for and --dump are for a program that is running already. Name it with --pid or --url.")
    if not command:
        raise UsageError("Name the program to run: heapglass record -- ./program ARGS")
    if not 1 <= arguments.repeat * len(arguments.vary or [""]) <= _MOST_RUNS:
        raise UsageError(f"--repeat must be 1 or more, and one command makes at most {_MOST_RUNS:,} runs.")
    is_sweep = bool(arguments.vary) or arguments.repeat > 1
    command = command_to_add(command, arguments.add_to) if arguments.add_to else command
    variants = _variants(command, arguments, is_sweep=is_sweep)
    for warning in dict.fromkeys(text for v in variants for text in v.recorder.warnings(v.breakdowns)):
        complain(warning)
    wanted = arguments.output or Path(f"{variants[0].recorder.name}-profile")
    folder = arguments.add_to.absolute() if arguments.add_to else new_folder(wanted, variants[0].files_in)
    interval = arguments.interval
    if interval is None:
        takes_censuses = any(variant.breakdowns != [NO_CENSUS] for variant in variants)
        first = variants[0].recorder.first_interval
        if arguments.add_to:  # Its flags make it another command than the one that was learnt from.
            first = interval_to_add(folder) or first
        interval = learnt_interval(stored_command(command), folder, first) if takes_censuses else first
    given = RepeatedInput(arguments.repeat * sum(len(variant.breakdowns) for variant in variants))
    if is_sweep:
        return _sweep(variants, folder, interval, given, arguments)
    return _finish(variants[0].record(folder, interval, given), variants[0].recorder, folder, arguments)


def _attach(arguments: argparse.Namespace) -> int:
    """Record a running program, and open the result."""
    target = AttachTarget(
        process=None if arguments.pid is None else running_process(arguments.pid),
        url=arguments.url or "",
        breakdowns=arguments.by or (),
        interval=arguments.interval or 0,
        dump=arguments.dump,
    )
    attachment = attachment_to(target)
    for warning in attachment.warnings():
        complain(warning)
    wanted = arguments.output or Path(f"{attachment.name}-profile")
    folder = new_folder(wanted, lambda folder: attachment.launch(folder / attachment.name).outputs)
    until = "until Ctrl+C" if arguments.seconds is None else f"for {units.brief(arguments.seconds, 'seconds')}"
    complain(f"Recording {attachment.name} {until}.")
    profiles = record_running(attachment, target, folder, arguments.seconds)
    if not profiles:
        raise UsageError(f"Nothing was recorded into {folder}.")
    complain(f"The recording is in {folder}")
    if not arguments.no_open:
        show(profiles, arguments, sys.stderr)
    return 0


def _variants(command: list[str], arguments: argparse.Namespace, *, is_sweep: bool) -> list[Variant]:
    """Return each distinct set of flags. Many runs are made for their timings, so by default with no census."""
    refuse_what_cannot_be_reached(command)
    executable, recorder_class = _recorder_for(command[0])
    variants: list[Variant] = []
    batch = uuid.uuid4().hex
    for text in arguments.vary or [""]:
        try:
            flags = recorder_class.runtime_flags(split_words(text))
        except ValueError as error:
            raise UsageError(f"--vary={text}: {str(error).lower()}.") from error
        if all(flags != known.flags for known in variants):
            settings = dict(word.split("=", 1) for word in flags if _SETTING.match(word))
            recorder = recorder_class(executable, command, [word for word in flags if not _SETTING.match(word)])
            breakdowns = recorder.breakdowns(arguments.by or [], census_by_default=not is_sweep)
            variant = Variant(
                command=command,
                flags=flags,
                settings=settings,
                recorder=recorder,
                breakdowns=breakdowns,
                batch=batch,
                asked_breakdowns=arguments.by or [],
                asked_interval=arguments.interval,
                joins_a_run=bool(arguments.add_to),
            )
            variants.append(variant)
    return variants


def _recorder_for(name: str) -> tuple[Path, type[Recorder]]:
    executable = find_program(name)
    if executable is None:
        near = f" Did you mean ./{name}?" if Path(name).is_file() and "/" not in name else ""
        raise UsageError(f"{name}: no such program.{near}")
    try:
        if is_compiled_launcher(executable):
            return executable.absolute(), LauncherRecorder
        recorder = next((known for known in _RECORDERS if known.recognises(executable)), None)
    except OSError as error:
        raise UsageError(f"{executable} cannot be read: {cause_of(error)}.") from error
    if recorder is None:
        kinds = "".join(f"\n  {known.accepts}" for known in _RECORDERS)
        raise UsageError(f"{name} cannot be recorded. Name one of these:{kinds}")
    return executable.absolute(), recorder


def _finish(recorded: Recorded, recorder: Recorder, folder: Path, arguments: argparse.Namespace) -> int:
    """Say where one recording is and what its censuses cost, and open it. Return the program's exit status."""
    status = recorded.last.exit_status
    if not recorded.profiles:
        complain(f"The program wrote no profile into {folder}. {'' if status else recorder.why_no_profile}".strip())
        return status or 2
    complain(f"The recording is in {folder}")
    try:
        with opened(recorded.profiles, arguments) as profile:
            if not arguments.add_to:  # Those that the folder has kept are of the same build.
                _keep_sources(profile, folder, recorded)
            _weigh_censuses(profile, recorded, arguments)
        if not (arguments.no_open or recorded.last.was_terminated):
            show([str(folder)] if arguments.add_to else recorded.profiles, arguments, sys.stderr)
    except ProfileError as error:
        complain(str(error))
    return status


def _keep_sources(profile: Run, folder: Path, recorded: Recorded) -> None:
    """Copy the source files that the profile names, so that its costs stay on the right lines after a fix."""
    program = recorded.process.command[0]
    executable = Path.cwd() / (find_program(program) or program)
    try:
        sources = project_sources(profile, Path.cwd(), executable)
        copy_sources(sources, folder)
        if sources:
            (folder / KEPT_SOURCES).chmod(PRIVATE_FOLDER)
    except OSError as error:
        complain(f"{error.filename} cannot be copied: {cause_of(error)}.")
        return
    vocabulary = metadata(profile).vocabulary
    is_searched_for = vocabulary.locate_source or vocabulary.paths_start_at_package
    if sources:
        complain(f"It has a copy of {units.plural(len(sources), 'source file')}, in {KEPT_SOURCES}.")
    elif is_searched_for and source_names(profile):
        complain("None of its source files was found under this folder. To keep them, record from the project's top.")


def _weigh_censuses(profile: Run, recorded: Recorded, arguments: argparse.Namespace) -> None:
    """Tell what they cost, and keep for the next recording which interval would suit."""
    if (cost := census_cost(profile)) and cost.interval:
        tell_cost(cost, is_learnt_from=arguments.interval is None)
        recorded.process.suited_interval = cost.suited_interval
        keep(recorded.process, recorded.process_file)


def _shown_refusal(variant: Variant) -> str:
    """Return why flags cannot be run. The runtime's own answer may quote what is hidden of them."""
    is_all_shown = shown_variation(variant.flags) == variant.flags
    return variant.recorder.refusal if is_all_shown else "the runtime refuses these flags."


def _sweep(
    variants: list[Variant], folder: Path, interval: float, given: RepeatedInput, arguments: argparse.Namespace
) -> int:
    """Record each variant in turn, as often as asked, and show the table. Return the first failure's exit status."""
    names, repeats = variant_names([variant.flags for variant in variants]), arguments.repeat
    plan = [(turn, *pair) for turn in range(1, repeats + 1) for pair in zip(variants, names, strict=True)]
    folders, refused, status = list[str](), dict[str, Digest](), 0
    for number, (turn, variant, name) in enumerate(plan, 1):
        label = " ".join(shown_variation(variant.flags)) or "no further flags"
        if variant.recorder.refusal:
            refusal = _shown_refusal(variant)
            complain(f"Run {number} of {len(plan)}: {label} is left out, since {refusal}")
            refused[name] = Digest(path_text(label), refusal)
            status = status or 2
            continue
        complain(f"Run {number} of {len(plan)}: {label}" + f", turn {turn} of {repeats}" * (repeats > 1))
        own_name = name + f"-{turn:0{len(str(repeats))}}" * (repeats > 1)
        own_folder = new_folder(folder / own_name, variant.files_in)
        recorded = variant.record(own_folder, interval, given)
        outcome = recorded.last
        folders.append(str(own_folder))
        if outcome.exit_status:
            complain(f"With {label} the program ended with exit status {outcome.exit_status}.")
            status = status or outcome.exit_status
        if outcome.was_terminated:
            return outcome.exit_status
        if recorded.profiles and variant.breakdowns != [NO_CENSUS]:
            with suppress(ProfileError), opened(recorded.profiles, arguments) as profile:  # The table will say why.
                _keep_sources(profile, own_folder, recorded)
        if outcome.was_stopped:
            break
    if folders:
        complain(f"The runs are in {folder}; `heapglass compare {quoted(str(folder))}` shows them again.")
        try:
            show_runs(folders, list(refused.values()), arguments, sys.stderr, in_window=not arguments.no_open)
        except ProfileError as error:
            complain(str(error))
    return status
