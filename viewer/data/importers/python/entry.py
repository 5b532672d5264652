"""What is known of Python without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, RecorderEntry, Turn

ENTRY = Entry(
    key="python",
    name="Python",
    runtime="python.runtime.PYTHON",
    order=45,
    reads="Python (.pyheap, tracemalloc dumps)",
    formats=[
        FormatEntry("python.probe_file.FORMAT", signs=[rb'"heapglass-python"'], turn=Turn.BINARY, within=64),
        FormatEntry("python.dump.FORMAT", signs=[rb"(?s)\A\x80.*tracemalloc"], turn=Turn.BINARY, within=64),
    ],
    suffixes=[".pyheap", ".tracemalloc"],
    mime_types=[
        MimeType(
            "application/x-heapglass-python",
            comment="Python heap recording",
            magic=[Magic('{"format":"heapglass-python"')],
            globs=["*.pyheap"],
        ),
        MimeType("application/x-python-tracemalloc", comment="Python tracemalloc snapshot", globs=["*.tracemalloc"]),
    ],
    example=Example(
        name="python",
        runtime="Python",
        about="What keeps every pricer alive?",
        names=["pricing.pyheap"],
        manual="recording-python.md",
        recipe=["heapglass record -- python app.py"],
    ),
    recorder=RecorderEntry("python.PythonRecorder", turn=50),  # before native programs, of which Python is one
)
