"""The layouts of the events' payloads, as far as they are read here and not in the kernels."""


class PayloadLayout:
    """The big-endian numbers with which a payload starts, each with its width in bytes.

    `layout["id"]` is the slice of a payload that holds one of them, and `layout.rest` is all that follows them.
    """

    def __init__(self, **widths: int) -> None:
        self._fields: dict[str, slice] = {}
        offset = 0
        for name, width in widths.items():
            self._fields[name] = slice(offset, offset + width)
            offset += width
        self.rest = slice(offset, None)

    def __getitem__(self, name: str) -> slice:
        return self._fields[name]

    def number(self, payload: bytes, name: str) -> int:
        return int.from_bytes(payload[self[name]])


# The comments say what the rest is. Each of several texts ends in a zero byte.
THREAD = PayloadLayout(thread=4)  # nothing when it is created, or its label
PROGRAM = PayloadLayout(capability_set=4)  # the runtime's version, or the arguments
HEAP_INFO = PayloadLayout(capability_set=4, generations=2, largest_heap=8, nursery=8)
HEAP_PROFILE = PayloadLayout(profile=1, interval=8, breakdown=4)  # a text for each filter
COST_CENTRE = PayloadLayout(id=4)  # its name, module and source
BAND = PayloadLayout(profile=1, size=8)  # a stack, or a label
BIOGRAPHY_BEGIN = PayloadLayout(era=8, nanoseconds=8)
TIME_PROFILE = PayloadLayout(tick_nanoseconds=8)
TIME_SAMPLE = PayloadLayout(capability=4, tick=8)  # a stack
INFO_TABLE = PayloadLayout(address=8)  # the texts that describe it
TICKY_COUNTER = PayloadLayout(id=8, arity=2)  # the kinds of its arguments, and its name
TICKY_SAMPLE = PayloadLayout(id=8, entries=8, allocated=8, allocated_as=8)
STACK = PayloadLayout(depth=1)  # that many ids of cost centres, innermost first and without MAIN
