"""Import a sampled heap profile: a tree of the calls that allocated what was still live when it was saved.

{"head": {"callFrame": {"functionName": "(root)", "url": "", "lineNumber": -1}, "selfSize": 0, "children": [...]},
 "samples": [{"size": 32832, "nodeId": 17, "ordinal": 32}]}

`selfSize` is scaled up from the samples already. Old files have no `samples`. The probe of `heapglass record` leaves
them empty, and adds the key `heapglass`, which is a `ProbeNotes`.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.v8.names import ANONYMOUS
from viewer.data.importers.v8.runtime import V8
from viewer.data.importers.v8.sampled_series import PROBE_VERSION, ProbeNotes, SampledProfile
from viewer.data.importers.v8.source_maps.mapped_script import Position
from viewer.data.importers.v8.source_maps.scripts import mapped_script, script_name
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.tree import Tree
from viewer.data.reading.source import Source

_HEAD = re.compile(rb'"head"\s*+:\s*+\{')
_SAMPLES = re.compile(rb',\s*+"samples"\s*+:\s*+\[')
_LINE_START = re.compile(rb'\{[ \t]*+"(?:head|profile)"|"(?:callFrame|selfSize|functionName)"[ \t]*+:')
_DEFAULT_STEP = 512 << 10  # bytes, that of `node --heap-prof`

Size = Annotated[float, msgspec.Meta(ge=0, le=1e18)]


class _CallFrame(msgspec.Struct, rename="camel", frozen=True):
    """A function and where it starts, as `Runtime.CallFrame` of the DevTools protocol has it."""

    function_name: str
    url: str = ""
    line_number: int = -1  # from 0
    column_number: int = -1

    @property
    def position(self) -> Position:
        return Position(self.line_number, self.column_number)


class _Node(msgspec.Struct, rename="camel"):
    """One stack in the tree of calls, with the live bytes that its innermost function allocated."""

    call_frame: _CallFrame
    self_size: Size
    children: list["_Node"] = []


class _Sample(msgspec.Struct):
    """One sampled allocation, of which only the size is read."""

    size: Size


class _Profile(msgspec.Struct):
    """The whole document. Only a file that heapglass's probe wrote has the key `heapglass`."""

    head: _Node
    samples: list[_Sample] = []  # Their sum can be a tenth off, so they only tell the sampling step.
    heapglass: ProbeNotes | None = None


def recognise(text: bytes) -> bool:
    return b'"selfSize"' in text and b'"callFrame"' in text and bool(_HEAD.search(text))


def read(source: Source, recording: Recording[SampledProfile]) -> None:
    profile = _parse(source.whole())
    parents, frames, sizes = list[int](), list[_CallFrame](), list[float]()
    waiting = [(profile.head, -1)]
    while waiting:
        node, parent = waiting.pop()
        waiting += [(child, len(parents)) for child in reversed(node.children)]
        parents.append(parent)
        frames.append(node.call_frame)
        sizes.append(node.self_size)
    procedure_of_frame = _procedures(recording, source.path, dict.fromkeys(frames))
    procedures = [procedure_of_frame[frame] for frame in frames]
    # The file does not say the step, but one sample of a small object stands for just that much.
    step = min(filter(None, [_DEFAULT_STEP, *sizes, *(sample.size for sample in profile.samples)]))
    notes = profile.heapglass
    if notes and notes.version > PROBE_VERSION:
        recording.notes.append(f"This profile is from a later probe (version {notes.version}). Upgrade for its time.")
        notes = None
    recording.evidence = SampledProfile(
        tree=Tree(np.array(parents), np.array(procedures)),
        sizes=np.array(sizes),
        sampling_step=(notes and notes.sampling_step) or step,
        notes=notes,
    )


def _parse(data: bytes) -> _Profile:
    """Return the profile, without any text around it. One that is cut off in its samples has lost nothing of use."""
    data = data[max(data.rfind(b"{", 0, data.find(b'"head"')), 0) :]
    end = data.rfind(b"}")
    attempts = [data[: end + 1], data[:end]]  # The inspector's answer wraps it in one more object.
    if samples := _SAMPLES.search(data):
        attempts.append(data[: samples.start()] + b"}")
    for attempt in attempts:
        try:
            return msgspec.json.decode(attempt.decode(errors="replace"), type=_Profile)
        except RecursionError as error:
            raise Unreadable("the calls of this heap profile are nested too deeply to read.") from error
        except msgspec.DecodeError:
            continue
    raise Unreadable("this heap profile is cut off or damaged. Save it again.")


def _procedures(recording: Recording, path: Path, frames: Collection[_CallFrame]) -> dict[_CallFrame, int]:
    """Return each frame's procedure. One that a source map has translated keeps what was recorded as its label."""
    positions = defaultdict(list)
    for frame in frames:
        if frame.url and frame.line_number >= 0:
            positions[frame.url].append(frame.position)
    maps = {url: mapped_script(recording, path, script_name(url), positions[url]) for url in sorted(positions)}
    procedures = {}
    for frame in frames:
        name, script = frame.function_name or ANONYMOUS, script_name(frame.url)
        place = f"{script}:{frame.line_number + 1}" if script and frame.line_number >= 0 else None
        if (mapped := maps.get(frame.url)) and (own := mapped.original(name, frame.position)):
            label = f"{name} ({place})"
            procedures[frame] = recording.procedure(own.name, own.file, f"{own.file}:{own.line}", label)
        else:
            procedures[frame] = recording.procedure(name, script or None, place)
    return procedures


FORMAT = Format("v8-heapprofile", V8, recognise, read, line_start=_LINE_START, snapshot=True)
