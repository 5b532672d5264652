"""The errors that are shown to users as they are."""


class ProfileError(Exception):
    """Nothing could be read. The text names the file and the cause."""


class Unreadable(Exception):
    """One file cannot be read, or not any further. The text is the cause; the loader adds the file's name."""


class UsageError(Exception):
    """The request cannot be met, such as a procedure that the run does not have."""


def cause_of(error: OSError) -> str:
    """To stand after a colon: `permission denied`."""
    return (error.strerror or str(error)).lower()
