"""The names of Python's classes, functions and modules."""

import re

ROOT, CALL = "(root)", "(call)"  # the types of what stands in a graph for a group of roots, and for a running function
MODULE, MODULE_CODE = "module", "<module>"  # the type of a module, and the function that its top level is
SCRIPTS = ("__main__", "__mp_main__")  # the modules that a script runs as

_MODULE_OF_A_CLASS = re.compile(r"^(?:[a-z_]\w*\.)+(?=_*[A-Z])")
_PACKAGE = re.compile(r".*[/\\](?:site|dist)-packages[/\\](?P<path>(?P<name>[^/\\.]+).*)")
_STANDARD = re.compile(r".*[/\\](?:lib(?:64)?[/\\]python3\.\d+t?|Lib|python3\d+\.zip)[/\\](?P<path>.*)")
_SHOWN_AS = {"functools._lru_cache_wrapper": "lru_cache"}


def type_name(name: str, module: str) -> str:
    """Return a class's name as a traceback has it: with its module, unless that is the script or built in."""
    whole = name if module in ("", "builtins", *SCRIPTS) or name in (ROOT, CALL) else f"{module}.{name}"
    return _SHOWN_AS.get(whole, whole)


def shorten(name: str) -> str:
    return _MODULE_OF_A_CLASS.sub("", name.replace("<locals>.", ""))


def package_of(file: str) -> str | None:
    """Return the installed package that a file is part of."""
    match = _PACKAGE.match(file)
    return match["name"] if match else None


def is_standard(file: str) -> bool:
    """Return whether a file is the standard library's, or is code that was generated, as that of a dataclass is."""
    return not package_of(file) and (file.startswith("<") or bool(_STANDARD.match(file)))


def module_of(file: str) -> str:
    """Return the dotted name of a library's file, and else the file's own name without its suffix."""
    match = _PACKAGE.match(file) or _STANDARD.match(file)
    parts = re.split(r"[/\\]", file if match is None else match["path"])
    if match is None:
        parts = parts[-2:] if parts[-1] in ("__init__.py", "__main__.py") else parts[-1:]
    return ".".join(parts).removesuffix(".py").removesuffix(".__init__")
