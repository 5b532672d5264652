"""Every format that can be read. The first that recognises a file reads it, so weak signs come last."""

from viewer.data.importers import mercury, spidermonkey, xsb
from viewer.data.importers.ghc import hp
from viewer.data.model.formats import Format

FORMATS: list[Format] = [
    hp.FORMAT,
    *mercury.FORMATS,
    *xsb.FORMATS,
    *spidermonkey.FORMATS,
]
