"""What is known of Go without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, RecorderEntry, Turn

#: There is no magic number, and fields come in any order. Any plain numbers are followed by one of these.
_PPROF_START = (
    rb"\A(?:[\x38\x40\x48\x50\x60\x68\x70\x78]%v)*+(?:"
    rb"[\x0a\x5a][\x04-\x08]\x08[\x80-\xff]{0,2}[\x01-\x7f]\x10"  # a sample type
    rb"|\x32\x00\x32"  # the strings, of which the first is empty
    rb"|[\x1a\x22\x2a]%v\x08%v[\x10\x18\x20\x22\x28]"  # a mapping, a location or a function, with its id
    rb"|\x12%v(?:\x08%v[\x08\x10\x12]|\x0a%v[^\0]{1,2000}?[\x10\x12])"  # a sample: its stack, then its values
    rb")".replace(b"%v", rb"[\x80-\xff]{0,9}[\x00-\x7f]")
)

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
        recipe=["GODEBUG=gctrace=1 ./server 2> gctrace.log", "heapglass ."],
        needs="Have it save heap profiles into the same folder.",
    ),
    recorder=RecorderEntry("go.GoRecorder", turn=40),
)
