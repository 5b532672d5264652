"""Own code in Haskell is the modules whose source the project has; without Main's, those of no well-known package."""

import re

from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules

#: The modules of the packages that nearly every program uses. MAIN is the root of all stacks.
_MODULES_OF_PACKAGE = {
    "base": r"MAIN|Prelude|Numeric|GHC|Foreign|System\.(IO|Posix)|Control\.(Monad|Concurrent|Exception|DeepSeq)"
    r"|Text\.(Read|Show|Printf|ParserCombinators)"
    r"|Data\.((Old)?List|Foldable|Traversable|Either|Maybe|IORef|Array|Functor|Typeable|Semigroup|Monoid|Char|Fixed)",
    "containers": r"Utils\.Containers|Data\.((Int)?(Map|Set)|Sequence|Tree|Graph)",
    "unordered-containers": r"Data\.Hash(Map|Set)",
    "": r"System\.Random|Text\.(Parsec|Megaparsec)|Network\.(Wai|HTTP|Socket)|Control\.Lens|Data\.(Vector|Primitive"
    r"|ByteString|Text|Binary|Aeson|Attoparsec|Conduit|Time|Scientific|Hashable|DList|Csv|Yaml|UUID|Tagged|These|Fix)",
}
_PACKAGES = {package: re.compile(rf"({modules})(\..+)?") for package, modules in _MODULES_OF_PACKAGE.items()}
#: The runtime's own cost centres. No caller made their costs, so they are not folded.
_BUILT_IN = ("SYSTEM", "GC", "IDLE", "PROFILING")


def _is_well_known(code: Code) -> bool:
    return any(modules.fullmatch(code.module or "") for modules in _PACKAGES.values())


def _modules_with_source(clues: Clues) -> set[str]:
    """Return the modules whose file is at hand. Paths are relative to each package, so it must declare the module."""
    places = {(code.module, code.src.partition(":")[0]) for code in (*clues.procedures, *clues.types) if code.src}
    found = set()
    for module, file in places:
        if module and not file.startswith("<") and (text := clues.source_text(file)):
            header = re.search(rb"(?m)^(?:> *)?module\s+([\w.']+)", text)
            if (header[1] if header else b"Main") == module.encode():
                found.add(module)
    return found


def _main_modules(clues: Clues) -> set[str]:
    """Return the modules in which the program may start. With -main-is, that is not Main."""
    if any(code.module == "Main" for code in (*clues.procedures, *clues.types)):
        return {"Main"}
    return {code.module for code in clues.procedures if code.name == "main" and code.module}


def _guess(clues: Clues) -> Guess:
    found, mains = _modules_with_source(clues), _main_modules(clues)
    if mains and not mains & found:  # What is at hand is then some library, and not the project.
        found = set()

    def is_own(code: Code) -> bool:
        if not code.module or code.module in _BUILT_IN:  # A heap profile alone names no modules.
            return not code.is_type
        return code.module in found if found else not _is_well_known(code)

    return Guess(is_own, "modules whose source is at hand" if found else "modules of no well-known package")


def _prefix(code: Code) -> str:
    """Return `Data.Aeson` for any of its modules."""
    return ".".join((code.module or code.name).split(".")[:2])


def _library_name(code: Code) -> str:
    package = next((name for name, modules in _PACKAGES.items() if modules.fullmatch(code.module or "")), None)
    if package is None:
        return _prefix(code)
    return package or _prefix(code).rpartition(".")[2].lower()


RULES = OwnCodeRules(guess=_guess, is_standard=_is_well_known, library_name=_library_name, prefix=_prefix)
