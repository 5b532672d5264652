"""Every format that can be read. The first that recognises a file reads it, so weak signs come last."""

from viewer.data.importers import mercury, spidermonkey, xsb
from viewer.data.importers.ghc import gc_log, hp, prof_json, prof_text
from viewer.data.importers.ghc.eventlog import importer as eventlog
from viewer.data.model.formats import Format

FORMATS: list[Format] = [
    eventlog.FORMAT,
    hp.FORMAT,
    prof_json.FORMAT,
    prof_text.FORMAT,
    gc_log.FORMAT,
    *mercury.FORMATS,
    *xsb.FORMATS,
    *spidermonkey.FORMATS,
]
