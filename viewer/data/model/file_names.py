"""What a source file is called where its whole path would be too long."""

_IN_EVERY_PACKAGE = ("__init__.py", "__main__.py")


def short_file(file: str) -> str:
    """Return `Tally.hs` for `src/Tally.hs`, and `shop/__init__.py` where the name alone tells nothing."""
    if file.startswith("node:"):  # `utils` alone would pass for a file of the user's.
        return file
    parts = file.replace("\\", "/").split("/")
    return "/".join(parts[-2:]) if parts[-1] in _IN_EVERY_PACKAGE else parts[-1]
