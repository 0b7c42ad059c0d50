"""Exceptions that show a mistake in code or trouble with the machine, whatever the input was."""

from __future__ import annotations

import errno
import re
from types import ModuleType

# Python has no class for a call that does not fit the function, so only the message tells.
_BAD_CALL = re.compile(
    r"keyword argument|keyword-only argument|positional argument|positional-only argument"
    r"|multiple values for argument|missing required argument|takes .*\barguments?\b"
    r"|expected .*\barguments?, got|object is not callable"
)
_MACHINE = (errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EDQUOT, errno.EACCES)


def is_bad_call(error: BaseException) -> bool:
    """Whether a function was given arguments that it does not take."""
    return isinstance(error, TypeError) and bool(_BAD_CALL.search(str(error)))


def no_input_causes(error: BaseException) -> bool:
    """Whether the exception is one that no content of a file can be blamed for."""
    if isinstance(error, AttributeError):
        return isinstance(error.obj, ModuleType | type)
    if isinstance(error, OSError):
        return error.errno in _MACHINE
    if isinstance(error, NameError):
        # A variable stays unbound when the input lacks what would have set it.
        return not isinstance(error, UnboundLocalError)
    return isinstance(error, ImportError | DeprecationWarning | FutureWarning)
