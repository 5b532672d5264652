"""What is known of the JVM without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, RecorderEntry, Turn

ENTRY = Entry(
    key="jvm",
    name="JVM",
    runtime="jvm.runtime.JVM",
    order=10,
    reads="the JVM (GC logs, flight recordings, heap dumps, class histograms)",
    formats=[
        FormatEntry("jvm.jfr.importer.FORMAT", signs=[rb"\AFLR\0"], turn=Turn.BINARY),
        FormatEntry("jvm.hprof.importer.FORMAT", signs=[rb"\AJAVA PROFILE"], turn=Turn.BINARY),
        FormatEntry("jvm.unified.importer.FORMAT", signs=[rb"GC\(\d", rb"\] Using "], turn=Turn.SURE),
        FormatEntry(
            "jvm.legacy.importer.FORMAT",
            signs=[rb" secs\]", rb"\[(?:Full GC|GC|Pause )", rb"CommandLine flags: "],
            turn=Turn.LOOSE,
        ),
        FormatEntry("jvm.histogram.FORMAT", signs=[rb"#instances"], turn=Turn.LOOSE),
    ],
    suffixes=[".jfr", ".hprof"],
    mime_types=[
        MimeType(
            "application/x-jvm-flight-recording",
            comment="JVM flight recording",
            magic=[Magic("FLR\x00")],
            globs=["*.jfr"],
        ),
        MimeType(
            "application/x-java-heap-dump",
            comment="JVM heap dump",
            magic=[Magic("JAVA PROFILE 1.0.")],
            globs=["*.hprof", "*.hprof.gz", "*.hprof.xz"],
        ),
    ],
    example=Example(
        name="jvm",
        runtime="Java",
        about="Sessions that pile up",
        names=["shop.jfr", "shop.log"],
        manual="recording-jvm.md",
        recipe=["heapglass record -- java -jar app.jar"],
    ),
    recorder=RecorderEntry("jvm.recorder.JvmRecorder", turn=10),
)
