"""What a compiled Haskell program's runtime supports, and the flags that follow from it."""

import re
import shutil
import subprocess
from pathlib import Path

from viewer.data.errors import UsageError, cause_of

BREAKDOWNS = {
    "cost-centre": "-hc",
    "type": "-hy",
    "module": "-hm",
    "description": "-hd",
    "retainer": "-hr",
    "biography": "-hb",
    "era": "-he",
    "closure-type": "-hT",
    "info-table": "-hi",
}
_FOR_PROFILING = "rebuild with `ghc -prof -fprof-auto -rtsopts`, or `cabal build --enable-profiling`"
_SIGNS_OF_GHC = (b"RTS way", b"libHSrts")
_PROBE_SECONDS = 20


class Program:
    def __init__(self, command: str) -> None:
        found = shutil.which(command)
        if found is None:
            near = f" Did you mean ./{command}?" if Path(command).is_file() and "/" not in command else ""
            raise UsageError(f"{command}: no such program.{near}")
        self._command, self.name = command, Path(command).name.removesuffix(".exe")
        # Any other program would take the question for its arguments, and run.
        if not _holds(Path(found), _SIGNS_OF_GHC):
            raise UsageError(
                f"{command} is not a program compiled by GHC. Name the executable itself; `cabal list-bin` finds it."
            )
        info = dict(re.findall(r'\("([^"]*)", "([^"]*)"\)', self._ask().stdout))
        if "RTS way" not in info or not self._accepts("-A4m"):
            raise UsageError(
                f"{command} takes no runtime flags. Link it with -rtsopts (in a cabal file: ghc-options: -rtsopts)."
            )
        self._profiling = "p" in info["RTS way"].split("_")
        #: Up to 9.0, every run of it writes to the same .hp in the working folder.
        self.shares_its_files = bool(re.match(r"[1-8]\.|9\.0\.", info.get("GHC version", "")))
        self.path = Path(found)
        self._eventlog = self._accepts("-l")

    def _ask(self, *flags: str) -> subprocess.CompletedProcess[str]:
        words = [self._command, "+RTS", *flags, "--info"]
        try:
            return subprocess.run(
                words,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PROBE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(words, 1, "", "")
        except OSError as error:
            raise UsageError(f"{self._command} cannot be run: {cause_of(error)}.") from error

    def _accepts(self, flag: str) -> bool:
        """The runtime complains of a flag as it meets it, and then --info ends the program before it starts."""
        answer = self._ask(flag)
        return answer.returncode == 0 and not answer.stderr.strip()

    def breakdown(self, wanted: str | None) -> str:
        """With no profiling build, closure types stand in for types."""
        if wanted is None or (wanted == "type" and not self._profiling):
            return "cost-centre" if self._profiling else "closure-type"
        if not self._profiling and wanted not in ("closure-type", "info-table"):
            raise UsageError(f"--by {wanted} needs a profiling build: {_FOR_PROFILING}.")
        if not self._accepts(BREAKDOWNS[wanted]):
            since = {"era": "9.10", "info-table": "9.2, and -finfo-table-map"}.get(wanted, "of a later version")
            raise UsageError(f"This program's runtime has no census by {wanted}: that needs GHC {since}.")
        return wanted

    def shortcomings(self) -> list[str]:
        found = (
            []
            if self._profiling
            else [f"This is no profiling build, so there will be no cost centres. For those, {_FOR_PROFILING}."]
        )
        return found + (
            []
            if self._eventlog
            else ["It has no eventlog, so pauses are rounded to 1 ms. Link with -eventlog for exact ones."]
        )

    def flags(self, breakdown: str, stem: Path, interval: float, *, first: bool) -> tuple[list[str], dict[Path, Path]]:
        """The flags, and where to move the files that this runtime may write to the working folder."""
        flags = [BREAKDOWNS[breakdown], f"-i{interval:f}".rstrip("0").rstrip("."), f"-S{stem}.gclog"]
        strays = [".hp"]  # Up to 9.0, -po does not move it.
        if self._profiling:
            flags += ["-L200", *(["-P"] if first else [])]
        if breakdown == "era":
            flags.append("--automatic-era-increment")
        if self._accepts(f"-po{stem}"):
            flags.append(f"-po{stem}")
        else:
            strays.append(".prof")
        if self._eventlog:
            named = self._accepts(f"-ol{stem}.eventlog")
            flags += ["-l", *([f"-ol{stem}.eventlog"] if named else [])]
            strays += [] if named else [".eventlog"]
        return flags, {Path(self.name + suffix): Path(f"{stem}{suffix}") for suffix in strays}


def take_breakdowns(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The breakdowns that the user's own runtime flags ask for, and the other arguments. A run can have only one."""
    names = {flag: name for name, flag in BREAKDOWNS.items()}
    asked, rest, for_runtime = list[str](), list[str](), False
    for at, word in enumerate(arguments):
        if word in ("--", "--RTS"):
            return asked, rest + arguments[at:]
        for_runtime = word == "+RTS" or (for_runtime and word != "-RTS")
        if for_runtime and word in names:
            asked.append(names[word])
        else:
            rest.append(word)
    return asked, rest


def _holds(path: Path, signs: tuple[bytes, ...]) -> bool:
    try:
        with path.open("rb") as file:
            if file.read(2) == b"#!":
                return False
            tail = b""
            while block := file.read(1 << 22):
                if any(sign in tail + block for sign in signs):
                    return True
                tail = block[-16:]
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {cause_of(error)}.") from error
    return False
