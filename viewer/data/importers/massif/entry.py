"""What is known of Valgrind's massif without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, Turn

ENTRY = Entry(
    key="massif",
    name="Valgrind massif",
    runtime="massif.runtime.VALGRIND",
    order=50,
    reads="Valgrind's massif",
    formats=[
        FormatEntry("massif.importer.FORMAT", signs=[rb"time_unit: ", rb"mem_heap_extra_B="], turn=Turn.SURE),
    ],
    suffixes=[".massif"],
    mime_types=[
        MimeType(
            "application/x-valgrind-massif",
            comment="Valgrind massif profile",
            magic=[Magic("\ntime_unit: ", offset="0:1024")],
            is_text=True,
        ),
    ],
    example=Example(
        name="massif",
        runtime="Valgrind",
        about="A leak under massif",
        names=["massif.out.leaky"],
        manual="recording-massif.md",
        recipe=[
            "cc -g server.c -o server",
            "valgrind --tool=massif --detailed-freq=1 --massif-out-file=server.massif ./server",
            "heapglass server.massif",
        ],
    ),
)
