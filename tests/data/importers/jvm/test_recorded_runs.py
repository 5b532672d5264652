"""What recording adds to a JVM's run is not put down to the program, and advice suits how it was recorded."""

import re
import shutil

import pytest

from tests.support import EXAMPLES, findings_of
from viewer.data import load
from viewer.data.comparing.changes import setup_mismatches
from viewer.data.comparing.runs.digest import tuning_flags
from viewer.data.findings.advice import advise

OF_RECORD = "-XX:+StartAttachListener -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=after/app.hprof"


def legacy_log(flags):
    collection = "1.000: [GC (Allocation Failure)  33280K->800K(125952K), 0.0020000 secs]\n"
    return f"CommandLine flags: -XX:+PrintGC {flags}\n{collection}"


@pytest.mark.parametrize(("flags", "differing"), [("", []), ("-XX:MaxHeapSize=1073741824", ["flags"])])
def test_the_flags_of_record_are_no_difference(write, flags, differing):
    files = write("old/app.log", legacy_log("")), write("new/app.log", legacy_log(f"{OF_RECORD} {flags}"))
    with load(files[0]) as old, load(files[1]) as new:
        assert [mismatch.key for mismatch in setup_mismatches(old, new)] == differing
        assert tuning_flags(new) == flags.split()


@pytest.mark.parametrize("topic", ["no_census", "leak_trend", "leak", "leak_type"])
def test_a_program_that_was_running_is_told_to_attach_by_type(write, topic):
    line = "[{}.000s][info][gc] GC({}) Pause Full (Ergonomics) 24M->4M(64M) 2.000ms\n"
    with load(write("app.log", "".join(line.format(600 + step, 7 + step) for step in range(9)))) as run:
        assert advise(run, topic).flags == "heapglass record --pid PID --by type --for 5m"


@pytest.mark.parametrize(("operation", "is_found"), [("RedefineClasses", False), ("ThreadDump", True)])
def test_the_safepoint_that_starts_the_flight_recorder_is_no_finding(write, tmp_path, operation, is_found):
    log = (EXAMPLES / "jvm/shop.log").read_text()
    long_stop = f'"{operation}", Time since last: 1 ns, Reaching safepoint: 1 ns, Cleanup: 1 ns, '
    long_stop += "At safepoint: 300000000 ns, Total: 300000002 ns"
    path = write("shop.log", re.sub(r'"RedefineClasses".*', long_stop, log, count=1))
    shutil.copy(next((EXAMPLES / "jvm").glob("shop.jfr*")), tmp_path)
    assert ("safepoint" in [finding.kind for finding in findings_of(path)]) == is_found
