"""XSB Prolog: the {GC} log."""

from viewer.data.importers.xsb import log
from viewer.data.model.formats import Format

FORMATS: list[Format] = [log.FORMAT]
