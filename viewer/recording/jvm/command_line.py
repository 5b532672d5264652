"""The parts of a `java` command."""

import re
from collections.abc import Sequence
from pathlib import Path

#: The launcher's options whose value is the next word.
_TAKE_A_VALUE = (
    *("-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--source"),
    *("--add-modules", "--limit-modules", "--add-exports", "--add-opens", "--add-reads", "--patch-module"),
    "--enable-native-access",
)
_NAME_THE_PROGRAM = ("-jar", "-m", "--module")
#: The main classes and jars of Maven, Gradle, sbt and Ant.
_BUILD_TOOL = re.compile(
    r"org\.codehaus\.plexus\.classworlds\.|org\.apache\.(?:maven\.wrapper|tools\.ant\.launch)\.|xsbt\.boot\."
    r"|org\.gradle\.(?:launcher|wrapper)\.|\b(?:sbt-launch|gradle-wrapper|gradle-cli-main)[\w.-]*\.jar$"
)


def is_java(executable: Path) -> bool:
    return executable.stem in ("java", "javaw")


def split_options(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the JVM's options, and the words from the main class, jar or module on."""
    at = 0
    while at < len(words) and words[at].startswith("-") and words[at].partition("=")[0] not in _NAME_THE_PROGRAM:
        at += 2 if words[at] in _TAKE_A_VALUE else 1
    return list(words[:at]), list(words[at:])


def program_name(command: Sequence[str]) -> str:
    """Return `Shop` for `java shop.Shop`, `app` for `java -jar lib/app.jar`, and `javac` for `javac Shop.java`."""
    name = Path(_main(command)).name
    name = Path(name).stem if name.endswith((".jar", ".war", ".java")) else name.rpartition(".")[2]
    name = re.sub(r"(?<=^surefirebooter).*", "", name)  # Maven dates the jar that starts its tests.
    return re.sub(r"[^\w-]+", "-", name or Path(command[0]).stem).strip("-")


def is_build_tool(command: Sequence[str]) -> bool:
    return bool(_BUILD_TOOL.search(_main(command)))


def runs_a_program(command: Sequence[str]) -> bool:
    """Return whether a JVM does more than `java -version`."""
    return bool(_main(command)) or not is_java(Path(command[0]))


def _main(command: Sequence[str]) -> str:
    """Return the main class, jar or module of a `java` command, and nothing for any other."""
    program = split_options(command[1:])[1] if is_java(Path(command[0])) else []
    return next((word.removeprefix("--module=") for word in program if not re.fullmatch(r"-[-\w]+", word)), "")
