"""What to record next of a GHC program: the flags that fill a gap, and the census that takes a suspect one step on."""

import re
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.census import census, series_tracks
from viewer.data.analysis.live.groupings import grouping
from viewer.data.analysis.losses import all_losses
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.library import own_callers
from viewer.data.findings.advice import for_shell
from viewer.data.findings.adviser import Question
from viewer.data.findings.ghc.flags import RunFlags
from viewer.data.findings.next_step import Advice
from viewer.data.findings.recorded import recording_of
from viewer.data.run import Run
from viewer.data.shell import quoted

_USUAL_INTERVAL = 0.1  # seconds
_SHORTEST_INTERVAL = 0.001
#: Types that say nothing of who made a value, and are as often those of thunks.
_PLAIN_TYPE = re.compile(r"Int(eger|\d*)|Word\d*|Double|Float|Char|Bool|Natural|\*|->.*")
_SLOW = "Each census is a major collection, so it runs slower."
_FORCE_THEM = "force them with foldl', modifyIORef', a bang or a strict field."
_TELL_THUNKS = "To tell thunks, which are named in <...>, from values, run with"


class Retainer(NamedTuple):
    """A set of retainers, and the filter of the census that found it."""

    name: str
    selectors: str | None


def advise_on_recording(run: Run, question: Question, flags: RunFlags) -> Advice | None:
    """Return what to record. For a run that `record` made, a further census is one command that joins it to the run."""
    advice, recording = _flags_to_record(run, question, flags), recording_of(run)
    is_further_census = advice and (advice.flags or "").startswith("+RTS -h") and series_tracks(run)
    if not (advice and recording and is_further_census and flags.is_profiling_build):
        return advice
    command = f"heapglass record --add-to {quoted(recording.folder)} -- {recording.program} {advice.flags}"
    return Advice(re.sub(r",? with$", "", advice.text) + ":", command)


def _flags_to_record(run: Run, question: Question, flags: RunFlags) -> Advice | None:
    topic, name, recorded = question
    if topic in ("no_census", "leak_trend"):
        return _first_census(run, flags)
    if topic == "no_types" and not series_tracks(run):
        return _first_census(run, flags, "-hy")
    if topic == "few_censuses":
        return _more_censuses(flags)
    if topic == "leak" and recorded and recorded.breakdown == "info table":
        return Advice(
            "Look at that line: force a thunk with foldl', a bang or a strict field; else find what keeps it."
        )
    if topic in ("leak", "holders_of_procedure"):
        return _holders(run, name)
    if topic == "leak_holder":
        return _after_holder(name, recorded.filter if recorded else None)
    if topic == "leak_type":
        return _after_type(name, recorded.filter if recorded else None)
    if topic == "leak_band" and recorded:
        return _holders(run, name) if recorded.of_stacks else _after_band(name, recorded.breakdown, recorded.filter)
    if topic in ("types_of_procedure", "allocator"):
        lead = "To see them" if topic == "types_of_procedure" else "To see how much of it stays live"
        advice = _selecting(f"{lead}, {_run_profiled(flags)}", "-hy", _selector(run, name), _label(run, name))
        return _what_stays_live(run, advice) if topic == "allocator" else advice
    if topic == "procedures_of_type":
        return _selecting(f"To see them, {_run_profiled(flags)}", "-hc", "-hy", name)
    return _other_file(topic, flags)


def _what_stays_live(run: Run, advice: Advice) -> Advice:
    """Return the answer in place of the advice, if the run has the census that it asks for."""
    for series in (census(run, number) for number in series_tracks(run)):
        if series.filtered_as(advice.flags):
            most = units.at_most(series.totals.max(), series.unit)
            return Advice(f"At most {most} of it is live at a time. See who calls for it, under Inverted.")
    return advice


def _run_profiled(flags: RunFlags) -> str:
    return "run with" if flags.is_profiling_build else "build with -prof -fprof-auto, and run with"


def _first_census(run: Run, flags: RunFlags, profiling_breakdown: str = "-hc") -> Advice:
    taken = metadata(run).values.get("censuses")
    if taken and int(taken) and flags.selectors:
        text = f"The filter {' '.join(flags.selectors)} matched nothing. It takes a bare label, with no module."
        return Advice(text)
    if taken == "0":
        more = _more_censuses(flags)
        return more._replace(text=f"The program ended before its first census. {more.text}")
    if flags.has("-h[a-zA-Z]?"):
        return Advice("The run took censuses. Add its .hp file to this run.")
    without = " Leave out the non-moving collector, which older runtimes cannot profile." * flags.is_nonmoving
    breakdown = profiling_breakdown if flags.is_profiling_build else "-hT"
    if _has_lost_its_flags(run):
        text = "The end of the eventlog is lost, where its censuses would be. If the run took any, add its .hp file."
        return Advice(f"{text} Otherwise run with", f"+RTS {breakdown}")
    return Advice(f"{_SLOW}{without} To see what fills the heap, run with", f"+RTS {breakdown}")


def _has_lost_its_flags(run: Run) -> bool:
    """Return whether an eventlog is cut before its command line, which older runtimes write last, with the samples."""
    about = metadata(run)
    has_eventlog = any(name == "ghc-eventlog" for _, name in about.sources)
    return has_eventlog and "command" not in about.values and bool(all_losses(run))


def _more_censuses(flags: RunFlags) -> Advice:
    interval = flags.number("-i")
    shorter = max((_USUAL_INTERVAL if interval is None else interval) / 10, _SHORTEST_INTERVAL)
    if interval is not None and shorter >= interval:
        return Advice("Censuses can come no faster. Give the program more to do.")
    return Advice(
        f"More censuses would show it, though each slows the run. Take one every {shorter * 1000:g} ms, with",
        f"+RTS -i{shorter:g}",
    )


def _other_file(topic: str, flags: RunFlags) -> Advice | None:
    logs, before_9_4 = (
        flags.has("-l.*"),
        "" if flags.version >= (9, 4) or flags.way else " (before GHC 9.4, link with -eventlog)",
    )
    if topic == "no_pauses":
        if logs and flags.way is None:
            return Advice("The run wrote an eventlog, which has each pause. Add it to this run.")
        return (
            Advice("To see each pause, write a GC log; it costs next to nothing:", "+RTS -Srun.gclog")
            if logs
            else Advice(f"To see each pause, write an eventlog{before_9_4}:", "+RTS -l")
        )
    if topic == "no_events":
        text = 'Call traceEvent "START x", "STOP x" or traceMarker'
        return (
            Advice(f"{text} in the program.")
            if logs
            else Advice(f"{text}, and write an eventlog{before_9_4}:", "+RTS -l")
        )
    if topic == "no_threads":
        if logs and flags.way is None:
            return Advice("The run wrote an eventlog, which has the threads. Add it to this run.")
        if logs:
            return Advice("This eventlog has no scheduler events. Give -l without class letters, or add s to them.")
        return Advice(f"To see what each thread did, write an eventlog{before_9_4}:", "+RTS -l")
    if topic == "no_closures":
        if flags.is_before(9, 2):
            return Advice("To count entries and allocation by closure, build with -ticky and GHC 9.2 or later.")
        return Advice("Build with -ticky -ticky-allocd (GHC 9.2), which slows it down, and run with", "+RTS -lT")
    build = "" if flags.is_profiling_build else "build with -prof -fprof-auto, which slows it down, and "
    if topic == "no_types":
        return Advice(f"For types, {build}add a second run to this one, made with", "+RTS -hy")
    if topic == "no_tree":
        if flags.has("-[pP][aj]?"):
            return Advice("The tree is in the .prof, which the program writes when it exits. Open it with this run.")
        return Advice(f"For a tree of cost centres, {build}run with", "+RTS -P")
    return None


def _selector(run: Run, name: str) -> str:
    """Return -hC, which takes in a cost centre's callees, if library frames were charged to it; else -hc."""
    tree = call_tree(run)
    is_named = np.array([name == unique for unique in procedures(run).unique_name], bool)
    callers = own_callers(run)
    is_charged = is_named[tree.procedure[callers]] & (callers != np.arange(len(tree)))
    return "-hC" if is_charged.any() else "-hc"


def _label(run: Run, name: str) -> str:
    """Return the bare label that a selector takes: `step` for `Main.step`, and `CAF` for `Main.CAF`."""
    known = procedures(run)
    label = known.name[known.unique_name.index(name)] if name in known.unique_name else name
    return "CAF" if label.endswith(".CAF") else str(label)


def _selecting(text: str, breakdown: str, selector: str, label: str) -> Advice:
    """Return advice to break down only what has one label, or as near as a selector can come to that."""
    if label.endswith("..."):
        return Advice("Its label is cut short, and a filter needs all of it. First run with", "+RTS -L200")
    if re.search(r"[,{}]", label):
        return Advice(f"No filter can name {label}, so this covers the whole heap. {text}", f"+RTS {breakdown}")
    return Advice(text, f"+RTS {breakdown} {selector}{for_shell(label)}")


def largest_retainer(run: Run, name: str) -> Retainer | None:
    """Return who holds most of what a procedure made, if the run has the census that `_holders` asks for."""
    flags = _retainer_census(run, name).flags
    for series in (census(run, number) for number in series_tracks(run)):
        if series.of_holders and series.filtered_as(flags):
            holders = grouping(run, series.id, "band")
            return Retainer(holders.names[int(holders.peaks.argmax())], series.filter)
    return None


def _retainer_census(run: Run, name: str) -> Advice:
    text = "To see who holds it, run your -prof build, several times slower, with"
    return _selecting(text, "-hr", _selector(run, name), _label(run, name))


def _holders(run: Run, name: str) -> Advice:
    if not (retainer := largest_retainer(run, name)):
        return _retainer_census(run, name)
    following = _after_holder(retainer.name, retainer.selectors)
    if _makers_among(retainer.name, retainer.selectors):
        return following
    return following._replace(text=f"Its largest retainer is {retainer.name}. {following.text}")


def _selected(selectors: str | None) -> list[tuple[str, str]]:
    """Return the flag and the label of each filter by cost centre."""
    return re.findall(r"(-h[cC])(\S+)", selectors or "")


def _members(holder: str) -> set[str]:
    return set(re.sub(r"^\(\d+\)", "", holder).split(","))


def _makers_among(holder: str, selectors: str | None) -> set[str]:
    """Return the retainers of a set that also made what the census counts."""
    return _members(holder) & {label for _, label in _selected(selectors)}


def _after_holder(holder: str, selectors: str | None) -> Advice:
    flags = " ".join(["+RTS -hd", *(flag + for_shell(label) for flag, label in _selected(selectors))])
    if makers := _makers_among(holder, selectors):
        text = f"What {min(makers)} makes is held chiefly by its other results, as in a chain of thunks."
        return Advice(f"{text} Look there for lazy updates of one value, and {_FORCE_THEM} {_TELL_THUNKS}", flags)
    if _members(holder) & {"SYSTEM", "MAIN", "MANY"}:
        text = "It may be held by the stack, as a chain of thunks is."
        return Advice(f"{text} If they are thunks, {_FORCE_THEM} {_TELL_THUNKS}", flags)
    return Advice(f"Look in {holder} for a lazy accumulator, or a reference that outlasts its use.")


def _after_type(name: str, selectors: str | None) -> Advice:
    if _PLAIN_TYPE.fullmatch(name) or "-hc" in (selectors or "").lower():
        return _selecting(f"These may be thunks. If so, {_FORCE_THEM} {_TELL_THUNKS}", "-hd", "-hy", name)
    return _selecting("To see who makes it, run with", "-hc", "-hy", name)


def _after_band(name: str, breakdown: str, selectors: str | None) -> Advice:
    if breakdown == "biography" and name != "INHERENT_USE":  # No filter selects that state.
        return Advice("To see who makes it, run with", f"+RTS -hc -hb{name.lower()}")
    if breakdown == "module":
        return _selecting("To see which of its cost centres makes it, run with", "-hc", "-hm", name)
    if breakdown == "description" and "-hc" in (selectors or "").lower():
        if name.startswith("<"):
            return Advice(f"These are thunks: {_FORCE_THEM}")
        return Advice("These are values, not thunks: look for what keeps them.")
    if breakdown == "description":
        return _selecting("To see who makes it, run with", "-hc", "-hd", name)
    return Advice("To see who makes it, build with -prof -fprof-auto, which slows it down, and run with", "+RTS -hc")
