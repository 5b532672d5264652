"""What is known of heaptrack without loading its importer."""

from viewer.data.model.entry import Entry, Example, FormatEntry, MimeType, RecorderEntry, Turn

ENTRY = Entry(
    key="heaptrack",
    name="heaptrack",
    runtime="heaptrack.runtime.HEAPTRACK",
    order=48,
    reads="heaptrack",
    formats=[
        FormatEntry("heaptrack.importer.FORMAT", signs=[rb"\Av [0-9a-f]+ [0-9a-f]+\n"], turn=Turn.QUOTING, within=32),
    ],
    mime_types=[
        # Only its name tells it from any compressed file. For `heaptrack.*.zst`, GLib prefers the plain suffix.
        MimeType(
            "application/x-heaptrack",
            comment="heaptrack profile",
            globs=["*.heaptrack.gz"],
            container="application/gzip",
        ),
    ],
    example=Example(
        name="heaptrack",
        runtime="C and C++",
        about="A leak under heaptrack",
        names=["heaptrack.tickets.zst"],
        manual="recording-heaptrack.md",
        recipe=["c++ -O2 -g tickets.cpp -o tickets", "heapglass record -- ./tickets"],
    ),
    recorder=RecorderEntry("native.NativeRecorder", turn=90),  # It takes any executable, and falls back on massif.
)
