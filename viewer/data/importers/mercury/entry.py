"""What is known of Mercury without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, Turn

_PROF_SET_SIGNS = (
    rb"(?:memory-words|memory-cells|-time)[ \t]+\d",  # the header of a file of counts
    rb"start \[\d|size_map",  # Prof.Snapshots
    rb"mercury__|_\d\d?_[pf]_\d",  # Prof.Decl
    rb"(?m)\d{5}[ \t]+\d+[ \t]*$",  # an address and a count, as in Prof.CallPair
)

ENTRY = Entry(
    key="mercury",
    name="Mercury",
    runtime="mercury.runtime.MERCURY",
    order=70,
    reads="Mercury (Prof.*, report_stats, mprof reports)",
    formats=[
        FormatEntry(
            "mercury.report_stats.FORMAT", signs=[rb"\[(?:User t|T)ime:", rb"Memory profile by "], turn=Turn.LOOSE
        ),
        FormatEntry(
            "mercury.mprof_report.FORMAT",
            signs=[rb"\*\*\* profiling ", rb"/call[ \t]", rb"%(?:mem|cells)[ \t]"],
            turn=Turn.LOOSE,
        ),
        FormatEntry("mercury.mprof_snapshots.FORMAT", signs=[rb"cumul[ \t]"], turn=Turn.LOOSE),
        FormatEntry("mercury.prof_set.FORMAT", signs=_PROF_SET_SIGNS, turn=Turn.LOOSE, within=64 << 10),
    ],
    mime_types=[
        # Prof.CallPair holds nothing but numbers.
        MimeType(
            "application/x-mercury-profile",
            comment="Mercury profile",
            magic=[
                Magic("memory-words 0."),
                Magic("memory-cells 0."),
                Magic("user-plus-system-time "),
                Magic("start [1] "),
                Magic("\tmercury__", offset="4:24"),
                Magic("[User time: +", offset="0:1024"),
                Magic("*** profiling ", offset="0:1024"),
            ],
            globs=["Prof.CallPair"],
            is_text=True,
        ),
    ],
    example=Example(
        name="mercury",
        runtime="Mercury",
        about="A wasteful append",
        names=["Prof.Decl", "logscan.stderr.txt"],
        manual="recording-mercury.md",
        recipe=[
            "mmc --make --memory-profiling logscan",
            "./logscan 2> logscan.gclog",
            "heapglass Prof.Decl logscan.gclog",
        ],
    ),
)
