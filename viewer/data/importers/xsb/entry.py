"""What is known of XSB without loading its importers."""

from viewer.data.model.entry import Entry, Example, FormatEntry, Magic, MimeType, Turn

ENTRY = Entry(
    key="xsb",
    name="XSB",
    runtime="xsb.runtime.XSB",
    order=80,
    reads="XSB ({GC} logs)",
    formats=[
        FormatEntry("xsb.log.FORMAT", signs=[rb"\{GC\}", rb"garbage collections by "], turn=Turn.LOOSE),
    ],
    mime_types=[
        MimeType(
            "application/x-xsb-gc-log",
            comment="XSB GC log",
            magic=[Magic("{GC} Heap gc - ", offset="0:2048"), Magic("{GC} Prior to GC:", offset="0:2048")],
            is_text=True,
        ),
    ],
    example=Example(
        name="xsb",
        runtime="XSB Prolog",
        about="A growing heap",
        names=["leak.log"],
        manual="recording-xsb.md",
        needs="XSB must be built with -DGC_PROFILE.",
        recipe=[
            'xsb -e "set_prolog_flag(gc_verbose_level,3),[prog],go,statistics,halt." >prog.gclog 2>&1',
            "heapglass prog.gclog --word-size 8",
        ],
    ),
)
