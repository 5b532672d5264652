"""The kinds of file that heapglass claims: its own, and those in the runtimes' entries."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from viewer.data.importers import ENTRIES
from viewer.data.model.entry import Magic, MimeType

_INVESTIGATION = MimeType(
    "application/x-heapglass",
    comment="heapglass investigation",
    magic=[Magic("mimetypeapplication/x-heapglass", offset="30")],
    globs=["*.heapglass"],
    container="application/zip",
)
#: Any runtime's log may start with the program's own output, so only its name can tell.
_GC_LOG = MimeType("application/x-gc-log", comment="GC log", globs=["*.gclog"], is_text=True)
_TEXT_PRIORITY, _BINARY_PRIORITY = "20", "80"
_ESCAPES = str.maketrans({"\\": r"\\", "\0": r"\0", "\t": r"\t", "\n": r"\n"})

OWN = (".heapglass", *(suffix for entry in ENTRIES for suffix in entry.suffixes))
SHARED = tuple(suffix for entry in ENTRIES for suffix in entry.shared_suffixes)
MIME_TYPES = (_INVESTIGATION, _GC_LOG, *(kind for entry in ENTRIES for kind in entry.mime_types))


def mime_package() -> str:
    """Return the XML file that describes the types to shared-mime-info."""
    package = Element("mime-info", xmlns="http://www.freedesktop.org/standards/shared-mime-info")
    package.extend([_described(kind) for kind in MIME_TYPES])
    indent(package)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(package, encoding="unicode")}\n'


def _described(kind: MimeType) -> Element:
    element = Element("mime-type", type=kind.name)
    SubElement(element, "comment").text = kind.comment
    SubElement(element, "icon", name="heapglass")
    if parent := "text/plain" if kind.is_text else kind.container:
        SubElement(element, "sub-class-of", type=parent)
    if kind.magic:
        magic = SubElement(element, "magic", priority=_TEXT_PRIORITY if kind.is_text else _BINARY_PRIORITY)
        for text, offset in kind.magic:
            SubElement(magic, "match", type="string", offset=offset, value=text.translate(_ESCAPES))
    for pattern in kind.globs:
        SubElement(element, "glob", pattern=pattern)
    return element
