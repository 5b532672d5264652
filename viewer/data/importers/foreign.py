"""Name the files of other tools, so that a refusal says where to go instead."""

import re

_OTHER_TOOLS = [
    (
        rb"\A(?:\x7fELF|MZ\x90|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe)",
        "an executable. Run it with profiling on, and open what it writes",
    ),
    (rb"\A%!PS", "PostScript, such as hp2ps draws. Open the .hp file that it was made from"),
    (rb"\A%PDF", "a PDF document"),
    (rb"\Aversion https://git-lfs", "a Git LFS pointer, not the file itself. Fetch that with `git lfs pull`"),
    (rb"(?m)^ms_print arguments:", "what ms_print makes of a massif file. Open the massif.out file itself"),
    (
        rb"\Av [0-9a-f]+ [0-9a-f]+\r?\n[XIx] ",
        "a raw recording of heaptrack, which names no function. Where the program's binaries are, run "
        "`zstd -dcf FILE | /usr/lib/heaptrack/libexec/heaptrack_interpret | zstd -o OUT.zst`, and open OUT.zst",
    ),
    (
        rb"\AMercury deep profiler data",
        "a Mercury Deep.data file, for mdprof. Build with --grade asm_fast.gc.memprof instead",
    ),
    (
        rb"\AJAVA PROFILE 1\.0\.3",
        "a heap dump of Android, and only those of HotSpot are read. Open it in Android Studio",
    ),
    (rb"\A\0\x12portable heap dump", "a heap dump of IBM J9 or OpenJ9 (.phd). Open it in Eclipse MAT with DTFJ"),
    (
        rb"<verbosegc",
        "a GC log of IBM J9 or OpenJ9, and only those of HotSpot are read. Open it in IBM's GCMV or in GCViewer",
    ),
    (
        rb"\Amemray\0|(?s:\A\x04\x22\x4d\x18.{0,24}memray\0)",
        "a capture of memray, which only the version that wrote it can read. Run `memray flamegraph FILE`, or record "
        "the program with `heapglass record -- python app.py`",
    ),
    (rb"\ASQLite format 3", "an SQLite database. Export its table as CSV"),
    (rb"(?s)\A[\xfb{][\xa9)(\xa8].{0,400}(?:\.py|<built-in|<method|~)", "a Python cProfile file. Read it with pstats"),
    (
        rb"\x32\x0bcontentions|\A--- (?:mutex|contention):",
        "a Go contention profile, of mutexes or blocking. Read it with `go tool pprof`",
    ),
    (
        rb"\x32\x00\x32.(?:goroutineleak|threadcreate)|\A(?:goroutineleak|threadcreate) profile: total",
        "a Go profile of threads or leaked goroutines. Read it with `go tool pprof`, or save /debug/pprof/goroutine",
    ),
    (
        rb"\Ago 1\.\d+ trace\0",
        "a Go execution trace. Read it with `go tool trace`, or record GODEBUG=gctrace=1 instead",
    ),
    (rb"\Aheap profile: +\d.*@ heap(?:_v2|profile)", "a heap profile of gperftools. Convert it with `pprof -proto`"),
    (rb"(?m)^gc\d+\(\d+\): ", "a GC trace of Go 1.4 or older, and only those from Go 1.5 on are read"),
    (
        rb"\Aheap_v2/\d",
        "a heap profile of jemalloc. Read it with `jeprof PROGRAM FILE`, or record the program with `heapglass record`",
    ),
    (
        rb"\[memory ?\] (?:GC mode: |\[[YO]C#\d|[\d.-]+: (?:parallel nursery )?GC )",
        "a GC log of JRockit, and only those of HotSpot are read. Open it in GCViewer",
    ),
    (
        rb'\A\{\s*"version":\s*\d+,\s*"type":\s*"(?:Inspector|GCDebugging)"',
        "a heap snapshot of JavaScriptCore, from Bun or Safari. Open it in Safari's Web Inspector. For heapglass, "
        "have Bun call writeHeapSnapshot() of node:v8",
    ),
    (
        rb'Safepoint "\w+", Time since last|\[safepoint *\] |Total time for which application threads were stopped',
        "a JVM's log of safepoints, without its collections. Run with -Xlog:gc*,safepoint, or on JDK 8 add "
        "-XX:+PrintGCDetails",
    ),
    (rb'\A\{"nodes":\[\{"id":1,"callFrame"', "a V8 CPU profile. Open it in Chrome's DevTools, or run node --heap-prof"),
]
#: Logs that an importer would take for its own, and misread.
_LOOKALIKES = [
    (
        rb"\[(?:Incremental GC \(|Full GC \(CollectOnAllocation)"
        rb"|GC\(\d+\) (?:Pause )?(?:Incremental|Full) GC \(|GC\(\d+\) Collect on allocation",
        "the GC log of a GraalVM native image, and only those of HotSpot are read. Run the program on a JVM with "
        "-Xlog:gc*, or read the pauses in the log itself",
    ),
]


def why_misleading(text: bytes) -> str | None:
    """Why a text that an importer recognises is refused all the same, or None if it is not."""
    return next((f"this is {what}." for pattern, what in _LOOKALIKES if re.search(pattern, text)), None)


def why_unknown(start: bytes) -> str:
    """Why a file that starts like this, and that no importer knows, is refused."""
    if not start.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
        return "the file is empty, as a killed program leaves it. Let the program exit, or stop it with Ctrl+C."
    for pattern, what in _OTHER_TOOLS + _LOOKALIKES:
        if re.search(pattern, start):
            return f"this is {what}."
    return "no heap profile or GC log was found in it. `heapglass --help` lists the formats that can be read."
