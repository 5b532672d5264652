"""What is known of GHC without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, RecorderEntry, Turn

ENTRY = Entry(
    key="ghc",
    name="GHC",
    runtime="ghc.runtime.GHC",
    order=1,
    reads="GHC (.hp, .prof, eventlog, -S/-s/-t logs)",
    formats=[
        FormatEntry("ghc.eventlog.importer.FORMAT", signs=[rb"hdrb"], turn=Turn.BINARY),
        FormatEntry("ghc.hp.FORMAT", signs=[rb'JOB "', rb"BEGIN_SAMPLE"]),
        FormatEntry("ghc.prof_json.FORMAT", signs=[rb'"cost_centres"']),
        FormatEntry(
            "ghc.prof_text.FORMAT",
            signs=[rb"Time and Allocation Profiling Report", rb"COST CENTRE", rb"Retainer Profiling:"],
        ),
        FormatEntry(
            "ghc.gc_log.FORMAT",
            signs=[rb"\(Gen: ", rb'bytes allocated(?: in the heap|")', rb"<<ghc:", rb"Alloc\s+Copied"],
        ),
    ],
    suffixes=[".hp", ".eventlog", ".gclog"],
    shared_suffixes=[".prof"],  # Python uses it too.
    mime_types=[
        # C++ headers claim this ending too; claiming it as well makes the content decide. The type is not
        # called text, so that any other text with this ending stays a header.
        MimeType("application/x-ghc-heap-profile", comment="GHC heap profile", magic=[Magic('JOB "')], globs=["*.hp"]),
        MimeType("application/x-ghc-eventlog", comment="GHC eventlog", magic=[Magic("hdrbhetb")]),
        MimeType(
            "application/x-ghc-prof",
            comment="GHC time and allocation profile",
            magic=[
                Magic("Time and Allocation Profiling Report", offset="0:256"),
                Magic('"rts_arguments"', offset="0:1024"),
                Magic("Retainer Profiling: 0", offset="0:8"),
            ],
            is_text=True,
        ),
        MimeType(
            "application/x-ghc-gc-log",
            comment="GHC GC log",
            magic=[
                Magic("Alloc    Copied     Live", offset="0:1024"),
                Magic("bytes allocated in the heap", offset="0:1024"),
                Magic("<<ghc: ", offset="0:1024"),
                Magic('[("bytes allocated"', offset="0:1024"),
            ],
            is_text=True,
        ),
    ],
    example=Example(
        name="ghc",
        runtime="Haskell",
        about="A space leak",
        names=["tally.eventlog", "tally-json.hp"],
        manual="recording-ghc.md",
        recipe=["ghc -O -prof -fprof-auto -rtsopts Main.hs", "heapglass record -- ./Main ARGS"],
    ),
    recorder=RecorderEntry("ghc.GhcRecorder", turn=30),
)
