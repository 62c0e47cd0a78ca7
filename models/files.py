"""Reading a file that a user names, which may be missing, huge or even endless."""

from os import PathLike

from unstuck.models.process import ModelError


def read_bounded(path: str | PathLike[str], limit: int) -> bytes:
    """The file's bytes, up to one more than the limit, which shows that it is too large."""
    try:
        with open(path, "rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise ModelError(f"cannot be read: {error.strerror}", str(path)) from None
