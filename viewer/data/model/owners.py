"""Owners: the fields, variables and threads among which a heap graph is divided. loading/owners finds them."""

from enum import IntEnum

#: Starts the variable by which a thread holds its value of a thread-local, as in `ThreadLocal Context.CURRENT`.
THREAD_LOCAL = "ThreadLocal"
#: Starts the field by which a thread holds what a variable on its stack refers to.
LOCAL_FIELD = "[local"
#: Starts the owner of what only such variables hold. The procedure's short name follows.
LOCAL_OWNER = "a local in "


class Claim(IntEnum):
    """How well a reference accounts for what lies behind it. On a path, the last of the strongest claims wins."""

    NONE = 0  # a band that names no holder
    LIBRARY = 1  # a thread, a root, or a field or variable of a library
    REPEATED = 2  # a field or variable in own code that a few objects or scopes have
    LOCAL = 3  # a variable of an own function that is running
    OWN = 4  # a field or variable in own code that exists once
