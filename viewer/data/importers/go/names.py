"""The names of Go functions, such as `encoding/json.(*Decoder).Decode`: their parts, and which are the library's."""

import re
from urllib.parse import unquote

from viewer.data.model import stack_labels

NEW_GOROUTINE = "runtime.malg"  # It runs on a system stack, so the `go` statement is not among its callers.
SERVING_PROFILES = "(serving profiles)"  # stands for the stacks that answer requests to net/http/pprof

#: The first folders of the standard library's packages. A program's own module need have no dot in its name either.
_STANDARD_FOLDERS = (
    "archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go "
    "hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime slices sort "
    "strconv strings sync syscall testing text time unicode unique vendor weak"
)
_LIBRARY = re.compile(rf"(?:{_STANDARD_FOLDERS.replace(' ', '|')}|golang\.org/x|google\.golang\.org)(?:/|$)")
#: A type's arguments and a receiver may hold slashes and dots of their own.
_PACKAGE = re.compile(r"(?P<folders>[^(\[ ]*/)?(?P<package>[^./(\[ ]+)\.")


def split(label: str) -> tuple[str, str | None]:
    """Return `json.Marshal` and `encoding/json` for `encoding/json.Marshal`."""
    if not (parts := _PACKAGE.match(label)):
        return label, None
    return label[parts.start("package") :], label[: parts.end("package")]


def is_library(name: str, module: str | None) -> bool:
    return bool(module and _LIBRARY.match(module)) and name != NEW_GOROUTINE


def shorten(name: str) -> str:
    """Return `main.(*Ring[…]).Push` for `main.(*Ring[go.shape.int]).Push`, and `yaml.v2` for `yaml%2ev2`."""
    return stack_labels.shortened(name, _shorten_frame)


def _shorten_frame(name: str) -> str:
    opening, closing = name.find("["), name.rfind("]")
    has_type_arguments = 0 <= opening < closing
    if has_type_arguments:
        name = f"{name[:opening]}[…]{name[closing + 1 :]}"
    return unquote(name)
