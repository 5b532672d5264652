"""What is known of SpiderMonkey without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, Turn

ENTRY = Entry(
    key="spidermonkey",
    name="SpiderMonkey",
    runtime="spidermonkey.runtime.SPIDERMONKEY",
    order=60,
    reads="SpiderMonkey (GC timer, JS_GC_PROFILE, Firefox Profiler, census, arena tables)",
    formats=[
        FormatEntry(
            "spidermonkey.firefox.FORMAT",
            signs=[rb'"(?:markerSchema|preprocessedProfileVersion|stackwalk)"', rb'"GC(?:Minor|Slice)"'],
            turn=Turn.WEAK,
        ),
        FormatEntry("spidermonkey.gcinfo.JSON_FORMAT", signs=[rb'"event_headers"'], turn=Turn.WEAK),
        FormatEntry("spidermonkey.gcinfo.CSV_FORMAT", signs=[rb"(?i)elapsed application time"], turn=Turn.WEAK),
        FormatEntry("spidermonkey.engine_log.ROWS_FORMAT", signs=[rb"M(?:aj|in)orGC:"], turn=Turn.WEAK),
        FormatEntry("spidermonkey.engine_log.DETAILED_FORMAT", signs=[rb"GC\(T\+", rb"---- Slice "], turn=Turn.WEAK),
        FormatEntry("spidermonkey.engine_log.COMPACT_FORMAT", signs=[rb"GC\(T\+"], turn=Turn.WEAK),
        FormatEntry("spidermonkey.arenas.TABLES_FORMAT", signs=[rb"Arena Allocation Statistics:"], turn=Turn.WEAK),
        FormatEntry("spidermonkey.arenas.ROOTS_FORMAT", signs=[rb"CONSERVATIVE STACK SCANNING:"], turn=Turn.WEAK),
        FormatEntry(
            "spidermonkey.gc_timer.TABLE_FORMAT", signs=[rb"(?i)apptime", rb"\.\d, {1,9}\d{1,9}, "], turn=Turn.WEAK
        ),
        FormatEntry("spidermonkey.census.FORMAT", signs=[rb'"(?:count|bytes)"'], turn=Turn.WEAK),
        FormatEntry("spidermonkey.gc_timer.SHORT_FORMAT", signs=[rb"[.,]\d{6}[ \t]"], turn=Turn.WEAK),
    ],
    mime_types=[
        MimeType(
            "application/x-spidermonkey-gc-log",
            comment="SpiderMonkey GC log",
            magic=[
                Magic("AppTime,", offset="0:16"),
                Magic("GC(T+", offset="0:256"),
                Magic("MajorGC:", offset="0:256"),
                Magic("MinorGC:", offset="0:256"),
                Magic("Arena Allocation Statistics", offset="0:256"),
            ],
            is_text=True,
        ),
    ],
    example=Example(
        name="spidermonkey",
        runtime="SpiderMonkey",
        about="A leaky script",
        names=["leaky.log"],
        manual="recording-spidermonkey.md",
        recipe=[
            "MOZ_GCTIMER=stderr JS_GC_PROFILE=0,all JS_GC_PROFILE_NURSERY=0,all js app.js 2>app.gclog",
            "heapglass app.gclog",
        ],
    ),
)
