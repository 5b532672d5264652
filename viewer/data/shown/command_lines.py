"""What may be shown of a command line: the program's name, and the flags that tune its runtime.

    java -Xmx2g -Ddb.pw=X App --api-key Y    becomes    java -Xmx2g -Ddb.pw=[hidden] App [hidden]

Any other word may be a secret, even a number or one that starts with a dash.
"""

import hashlib
import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import PureWindowsPath

from viewer.data.shown.keys import reads_as_words

HIDDEN = "[hidden]"

_AMOUNT = r"-?\d{1,20}(?:\.\d{1,9})?(?:[kKmMgGtT]i?[bB]?|[Bw%]|[mun]?s)?"
_JVM = rf"""
    -XX:[-+]\w+ | -XX:\w+={_AMOUNT} | -X(?:mx|ms|mn|ss){_AMOUNT}
    | -XX:(?:ShenandoahGCMode|ShenandoahGCHeuristics|NativeMemoryTracking)=[a-z]+
    | -X(?:int|comp|mixed|batch|noclassgc|share:(?:on|off|auto)) | -verbose:gc
    | -(?:server|client|ea|da|jar|cp|classpath|m) | --(?:enable-preview|module|class-path)
"""
_NODE = rf"""
    --(?:(?:max|min|initial)[-_](?:old[-_]space|semi[-_]space|heap)[-_]size(?:[-_]percentage)?
        | stack[-_]size | semi[-_]space[-_]growth[-_]factor | gc[-_]interval | heap[-_]growing[-_]percent
        | v8-pool-size | heap-prof-interval | heapsnapshot-near-heap-limit)={_AMOUNT}
    | --(?:no[-_]?)?(?:expose[-_]gc | trace[-_]gc(?:[-_](?:verbose|nvp|ignore[-_]scavenger))? | gc[-_]global
        | (?:concurrent|incremental|parallel)[-_](?:marking|sweeping|scavenge|compaction) | minor[-_]m[cs]
        | single[-_]threaded(?:[-_]gc)? | optimize[-_]for[-_]size | lite[-_]mode | jitless | opt | flush[-_]bytecode
        | memory[-_]reducer | (?:heap|cpu)-prof | enable-source-maps | track-heap-objects)
    | --heapsnapshot-signal=SIG[A-Z]{{3,5}}[12]?
"""
_VALGRIND = rf"""
    --(?:heap|stacks|pages-as-heap|trace-children)=(?:yes|no) | --time-unit=(?:i|ms|B) | --tool=massif
    | --(?:heap-admin|depth|threshold|peak-inaccuracy|detailed-freq|max-snapshots|alignment)={_AMOUNT}
    | --(?:alloc|ignore)-fn=[\w:]+
"""
_ENVIRONMENT = rf"""
    (?:GOGC|GOMEMLIMIT|GOMAXPROCS|MALLOC_[A-Z_]+|UV_THREADPOOL_SIZE)=(?:{_AMOUNT}|off)
    | GODEBUG=(?:[a-z]+=\d{{1,9}}(?:,|\Z))+ | PYTHONMALLOC=(?:py|mi)?malloc
"""
#: These are spelled so that no other word is taken for one, wherever it stands.
_TUNING_FLAG = re.compile(f"{_JVM}|{_NODE}|{_VALGRIND}|{_ENVIRONMENT}", re.VERBOSE)
#: GHC's are so short that they count only after +RTS: elsewhere, `-p1234` may be a password.
_RTS_FLAG = re.compile(
    rf"""-(?:[AcCeFGHiIKLmMnNoORVw]|AL|Fd|Iw|Mgrace=|k[icb]|q[abgimn]|maxN|x[bcnpqr])(?:{_AMOUNT}|\.\d+)?
    | -h(?:[cCmdyrbeTi][^\s'"\\]*)? | -[pP][aj]? | -[lv][-asgnpfuT]* | -[sStr](?:stderr)? | -[BTZ]
    | --(?:nonmoving-gc|copying-gc|machine-readable|numa|null-eventlog|disable-delayed-os-memory-return
        | (?:no-)?automatic-(?:heap|time)-samples)
    | --(?:nonmoving-dense-allocator-count|eventlog-flush-interval|automatic-era-increment|long-gc-sync)(?:={_AMOUNT})?
    """,
    re.VERBOSE,
)
_RTS_FLAG_WITH_FILE = re.compile(r"(-(?:[sStr]|ol|po)).+", re.DOTALL)
_RTS_BRACKETS = ("+RTS", "-RTS", "--RTS")
_SETTING = re.compile(
    r"(?P<prefix>-D|-XX:|--|(?=[A-Z_]+=))(?P<name>[A-Za-z][\w.-]{0,60})=(?P<value>[^=].*)", re.DOTALL | re.ASCII
)
#: What someone varies between runs on purpose, and is this short, is a size or a switch.
_VARIED_VALUE = re.compile(r"\d{1,5}(?:\.\d{1,3})?[kKmMgG]?|true|false|on|off")
_TASKS = ("start", "test", "run")  # as in `npm start`
_PROGRAM_FILE = re.compile(r"[\w.$-]{1,200}")


def shown_command(words: Sequence[str], launched: str = "") -> list[str]:
    """Return what may be shown of a whole command. `launched` names what it runs, if it is a launcher such as java."""
    if not words:
        return []
    shown = [HIDDEN if "=" in words[0] else words[0], *shown_arguments(words[1:])]
    if words[1:] and words[1] in _TASKS:
        shown[1] = words[1]
    if launched_at := _index_of_launched(words, launched):
        shown[launched_at] = PureWindowsPath(words[launched_at]).name
    return _without_repeats(shown)


def shown_launch(words: Sequence[str], given: Sequence[str], launched: str = "") -> list[str]:
    """Return what may be shown of a command that `record` has made of the user's `given` words and its own."""
    allowed = {given[0], *shown_command(given, launched)}
    masks = zip(words, shown_arguments(words), strict=True)
    shown = [mask if word in given and word not in allowed else word for word, mask in masks]
    if (launched_at := _index_of_launched(given, launched)) and given[launched_at] in words:
        shown[words.index(given[launched_at])] = launched_file(given, launched)
    return _without_repeats(shown)


def shown_extension(value: str, inherited: str) -> str:
    """Return the value of a variable to which `record` has added, without what the user's environment had in it."""
    return value.replace(inherited, HIDDEN) if inherited.strip() else value


def launched_file(words: Sequence[str], launched: str) -> str:
    """Return the script, jar or class that a launcher's command runs, without its folder, or nothing."""
    launched_at = _index_of_launched(words, launched)
    return PureWindowsPath(words[launched_at]).name if launched_at else ""


def shown_arguments(words: Sequence[str], *, in_rts: bool = False) -> list[str]:
    """Return each of the words after a program's name, or its mask. They are `in_rts` if GHC's runtime reads them."""
    shown = []
    for word in words:
        if word in _RTS_BRACKETS:
            in_rts = word == "+RTS"
            shown.append(word)
        else:
            shown.append(_shown_rts_flag(word) if in_rts else _shown_word(word))
    return shown


def shown_variation(flags: Sequence[str]) -> list[str]:
    """Return what may be shown of one set of flags of `record --vary`, for any runtime."""
    return [_shown_varied_flag(flag) for flag in flags]


def shown_metadata(metadata: Mapping[str, str]) -> dict[str, str]:
    """Return a run's metadata with each part of its command line masked.

    Runs must not pass for repeats because their difference is hidden. So a part that lost anything gets a checksum,
    under `checksum_key`, which is compared and never shown.
    """
    shown = dict(metadata)
    is_ghc = metadata.get("runtime") == "GHC"
    for key in shown.keys() & {"command", "arguments", "flags", "all_flags", "varied_flags"}:
        words = _split(metadata[key])
        if key == "command":
            allowed = shown_command(words, metadata.get("launched", ""))
        elif key == "varied_flags":
            allowed = shown_variation(words)
        else:
            allowed = shown_arguments(words, in_rts=is_ghc and key != "arguments")
        shown[key] = " ".join(_without_repeats(allowed))
        if allowed != words:
            shown[checksum_key(key)] = hashlib.sha256(metadata[key].encode(errors="replace")).hexdigest()[:8]
    return shown


def is_tuning_flag(word: str) -> bool:
    return bool(_TUNING_FLAG.fullmatch(word))


def checksum_key(key: str) -> str:
    return f"{key}_checksum"


def _shown_word(word: str) -> str:
    if is_tuning_flag(word):
        return word
    setting = _SETTING.fullmatch(word)
    if setting and reads_as_words(setting["name"]):
        return f"{setting['prefix']}{setting['name']}={HIDDEN}"
    return HIDDEN


def _shown_rts_flag(word: str) -> str:
    if _RTS_FLAG.fullmatch(word):
        return word
    with_file = _RTS_FLAG_WITH_FILE.fullmatch(word)
    return f"{with_file[1]}{HIDDEN}" if with_file else HIDDEN


def _shown_varied_flag(flag: str) -> str:
    setting = _SETTING.fullmatch(flag)
    if flag in _RTS_BRACKETS or _RTS_FLAG.fullmatch(flag) or (setting and _VARIED_VALUE.fullmatch(setting["value"])):
        return flag
    return _shown_word(flag)


def _index_of_launched(words: Sequence[str], launched: str) -> int:
    """Return where `Shop` stands as `shop.Shop`, or `server` as `dist/server.js`. It is 0 if it does not."""
    for index, word in enumerate(words[1:] if launched else (), 1):
        file = PureWindowsPath(word)
        spellings = [re.sub(r"[^\w-]+", "-", name) for name in (file.name, file.stem, file.suffix[1:])]
        if not word.startswith("-") and _PROGRAM_FILE.fullmatch(file.name) and launched in (*spellings, file.stem):
            return index
    return 0


def _split(text: str) -> list[str]:
    """Return the words of a command. Not every runtime quotes them, and a backslash may be part of a path."""
    reader = shlex.shlex(text, posix=True)
    reader.whitespace_split, reader.commenters, reader.escape = True, "", ""
    try:
        return list(reader)
    except ValueError:
        return text.split()


def _without_repeats(words: Sequence[str]) -> list[str]:
    """Return the words with one mask for each stretch of hidden ones."""
    return [word for first, same in groupby(words) for word in ([HIDDEN] if first == HIDDEN else same)]
