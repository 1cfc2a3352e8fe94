"""What the module raises and warns of. A finding is a result, and never one of these."""

import warnings
from collections.abc import Iterable, Sequence

from ._results import Result


class Error(Exception):
    """Invalid MLIR, a bad value of an option, or a tool that cannot be used."""

    __module__ = "loopcheck"

    results: Sequence[Result] = ()
    """From `check`, the results of the functions and files that could be checked nevertheless."""


class UndefinedBehaviourError(Error):
    """The program given to `run` has undefined behaviour or a data race."""

    __module__ = "loopcheck"


class InconclusiveError(Error):
    """`run` met an unsupported op or a limit, or `check` passed over all that it was given."""

    __module__ = "loopcheck"


class LoopcheckWarning(UserWarning):
    """Something was passed over or hardly tested, or a value is not all that it seems."""

    __module__ = "loopcheck"


def warn_of(messages: Iterable[str]) -> None:
    """Warns at the line that called the public function which calls this."""
    for message in messages:
        warnings.warn(message, LoopcheckWarning, stacklevel=3)
