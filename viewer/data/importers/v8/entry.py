"""What is known of V8 without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, RecorderEntry, Turn

ENTRY = Entry(
    key="v8",
    name="V8",
    runtime="v8.runtime.V8",
    order=40,
    reads="Node and V8 (--trace-gc, .heapprofile, .heapsnapshot)",
    formats=[
        FormatEntry("v8.snapshot.importer.FORMAT", signs=[rb'"snapshot"'], turn=Turn.QUOTING),
        FormatEntry("v8.heapprofile.FORMAT", signs=[rb'"selfSize"']),
        FormatEntry("v8.trace.FORMAT", signs=[rb" ms: ", rb"FATAL ERROR: "]),
    ],
    suffixes=[".heapsnapshot", ".heapprofile"],
    mime_types=[
        MimeType(
            "application/x-v8-heap-snapshot",
            comment="V8 heap snapshot",
            magic=[Magic('{"snapshot":{"meta":')],
            globs=["*.heapsnapshot", "*.heapsnapshot.gz"],
        ),
        MimeType("application/x-v8-heap-profile", comment="V8 sampled heap profile", globs=["*.heapprofile"]),
        MimeType(
            "application/x-v8-gc-log",
            comment="V8 GC trace",
            magic=[Magic(" ms: Scavenge ", offset="0:256")],
            is_text=True,
        ),
    ],
    # The snapshots are trimmed to the program's own objects, by tests/samples/v8/snapshots/record.py.
    example=Example(
        name="node",
        runtime="Node",
        about="Who holds the sessions?",
        names=["server-1.heapsnapshot.xz", "server-2.heapsnapshot.xz", "server-3.heapsnapshot.xz", "trace-gc.log"],
        manual="recording-node.md",
        recipe=["heapglass record -- node app.js"],
    ),
    recorder=RecorderEntry("node.NodeRecorder", turn=20),
)
