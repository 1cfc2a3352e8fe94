"""Calls the user's transform, and decides what its exceptions mean."""

import re
import sys
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

Exceptions: TypeAlias = type[Exception] | tuple[type[Exception], ...]


class Raised(NamedTuple):
    is_crash: bool
    message: str
    exception: Exception


def _message(exception: Exception) -> str:
    """One line, by which crashes are grouped. It names the function, since a failed `assert` may have no text."""
    frame = exception.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    place = f" in {frame.tb_frame.f_code.co_name}" if frame else ""
    # A diagnostic that quotes its input has its message last.
    last_line = str(exception).strip().rpartition("\n")[2].strip()
    message = f"{type(exception).__name__}{place}{': ' if last_line else ''}{last_line}"
    return message.encode(errors="backslashreplace").decode()


def _classes(keyword: str, exceptions: Exceptions) -> tuple[type[Exception], ...]:
    classes = exceptions if isinstance(exceptions, tuple) else (exceptions,)
    if not all(isinstance(it, type) and issubclass(it, Exception) for it in classes):
        raise TypeError(f"{keyword} takes a subclass of Exception, or a tuple of them")
    return classes


class Transform:
    """`notes_program` adds the program to an exception that ends the work, for a user who has not seen it."""

    def __init__(
        self,
        function: Callable[[str], str],
        generic: bool,
        crashes: Exceptions,
        rejects: Exceptions,
        notes_program: bool,
    ) -> None:
        if not callable(function):
            raise TypeError(f"transform takes a function from MLIR text to MLIR text, not {type(function).__name__}")
        self.name = re.sub(r"\W", "", str(getattr(function, "__name__", type(function).__name__))) or "transform"
        self.generic = bool(generic)
        self._function, self._notes_program = function, notes_program
        self._crashes, self._rejects = _classes("crashes", crashes), _classes("rejects", rejects)

    def apply(self, text: str) -> str | Raised:
        try:
            target = self._function(text)
        except Exception as exception:
            if isinstance(exception, self._rejects + self._crashes):
                return Raised(not isinstance(exception, self._rejects), _message(exception), exception)
            if sys.version_info >= (3, 11) and self._notes_program:
                exception.add_note(
                    "loopcheck gave the transform this program. To go on after such an exception, "
                    f"name its class in `crashes` or `rejects`.\n\n{text}"
                )
            raise
        if not isinstance(target, str):
            raise TypeError(f"the transform must return MLIR text as a str, not {type(target).__name__}")
        return target


def wrap(
    function: Callable[[str], str] | None, generic: bool, crashes: Exceptions, rejects: Exceptions, notes_program: bool
) -> Transform | None:
    if function is None and (generic or crashes or rejects):
        raise TypeError("generic, crashes and rejects need a transform")
    return None if function is None else Transform(function, generic, crashes, rejects, notes_program)
