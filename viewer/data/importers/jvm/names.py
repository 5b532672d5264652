"""Java's names: of types as the source spells them, of methods, and of the files that they come from."""

import re

from viewer.data.model.series import Band
from viewer.data.reading.text import decode

TRUNCATED = "(truncated)"  # the root of stacks that have lost their own
#: The collector's padding, as each version of the JDK calls it.
FILLERS = ("jdk.internal.vm.FillerElement[]", "jdk.internal.vm.FillerArray[]", "jdk.internal.vm.FillerObject")

_PRIMITIVES = dict(zip("BCDFIJSZ", ("byte", "char", "double", "float", "int", "long", "short", "boolean"), strict=True))
_LIBRARY_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala.", "clojure.", "groovy.")
_ADDRESS = re.compile(r"(?<=\$\$Lambda)[$+./\d][$+./\dxa-f]*(?=;?$)|[+./]0x[0-9a-f]+(?:[./]\d+)?(?=;?$)")
_PACKAGE = re.compile(r"(?:[a-z_][\w]*\.)+(?=[A-Z$])")
_SURROGATE_PAIR = re.compile(rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]")


def decode_symbol(symbol: bytes) -> str:
    """Return a name that is in the JVM's modified UTF-8, which writes a character past U+FFFF as two surrogates."""
    return decode(_SURROGATE_PAIR.sub(_pair_as_utf8, symbol))


def _pair_as_utf8(pair: re.Match[bytes]) -> bytes:
    surrogates = pair[0].decode("utf-8", "surrogatepass")
    return surrogates.encode("utf-16", "surrogatepass").decode("utf-16").encode()


def without_address(raw: str) -> str:
    """Return a class's name without what tells a hidden class, such as a lambda's, apart in one execution only."""
    return _ADDRESS.sub("", raw)


def type_name(raw: str) -> str:
    """Return `byte[]` for `[B`, and `java.lang.Object[]` for `[Ljava/lang/Object;`."""
    name = without_address(raw).replace("/", ".")
    element = name.lstrip("[")
    if not (dimensions := len(name) - len(element)):
        return name
    return _PRIMITIVES.get(element, element.removeprefix("L").removesuffix(";")) + "[]" * dimensions


def class_band(raw: str) -> Band:
    name = type_name(raw)
    return Band(name, without_address(raw), type=name, module=package_of(name))


def package_of(class_name: str) -> str | None:
    return class_name.rpartition(".")[0] or None


def source_file(class_name: str) -> str:
    """Return where a class is usually declared: `shop/Pages.java` for `shop.Pages$Cache`."""
    package, dot, simple_name = class_name.rpartition(".")
    return f"{package}{dot}{simple_name.partition('$')[0] or simple_name}".replace(".", "/") + ".java"


def is_library(name: str, module: str | None = None) -> bool:
    """Return whether a method or a type is not the program's own. An array of primitives belongs to no one."""
    return name.startswith(_LIBRARY_PACKAGES) or name.partition("[")[0] in _PRIMITIVES.values()


def shorten(name: str) -> str:
    """Return `Pages.render` for `shop.Pages.render`."""
    return name[package.end() :] if (package := _PACKAGE.match(name)) else name
