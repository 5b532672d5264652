"""What is known of Go without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, RecorderEntry, Turn

#: There is no magic number: only the tag of some field, and soon a byte that no text has.
_PPROF_START = rb"\A[\x0a-\x78][^\0\x08]*+[\0\x08]"

ENTRY = Entry(
    key="go",
    name="Go",
    runtime="go.runtime.GO",
    order=30,
    reads="Go (pprof, gctrace)",
    formats=[
        FormatEntry("go.pprof.FORMAT", signs=[_PPROF_START], turn=Turn.BINARY),
        FormatEntry("go.heap_text.FORMAT", signs=[rb"heap profile:"]),
        FormatEntry("go.gctrace.FORMAT", signs=[rb"gc[ \t]+\d+[ \t]+@"]),
        FormatEntry("go.goroutine_text.COUNTS_FORMAT", signs=[rb"goroutine profile: "]),
        FormatEntry("go.goroutine_text.DUMP_FORMAT", signs=[rb"goroutine \d"], turn=Turn.LOOSE),
    ],
    suffixes=[".pprof"],
    mime_types=[
        # It is gzipped, and has no sign of its own.
        MimeType("application/x-pprof", comment="pprof profile", globs=["*.pprof", "*.pprof.gz"]),
        MimeType(
            "application/x-go-gc-log",
            comment="Go GC trace or text heap profile",
            magic=[Magic("gc 1 @"), Magic("heap profile: ")],
            is_text=True,
        ),
    ],
    example=Example(
        name="go",
        runtime="Go",
        about="Sessions that never expire",
        names=["."],
        manual="recording-go.md",
        recipe=["GODEBUG=gctrace=1 ./server 2> server.gclog", "heapglass ."],
        needs="Have it save heap profiles into the same folder.",
    ),
    recorder=RecorderEntry("go.GoRecorder", turn=40),
)
