"""`loopcheck.run`."""

from typing import Any

from . import _native
from ._errors import InconclusiveError, UndefinedBehaviourError, warn_of
from ._flags import Program, file_name, flags


def run(text: Program, entry: str = "main", *arguments: object, **options: object) -> list[Any]:
    """Runs the function `entry` of `text`, or of the file at a `Path`, and gives its results as NumPy values.

    A memref takes an array of its element type, which is updated in place. Other arguments take numbers, lists or
    arrays. What the program prints goes to `sys.stdout`. The options are the flags of `loopcheck run`, such as
    `fuel=1000` or `backend="gpu"`.
    """
    # NumPy is slow to import, and the command has no use for it.
    from . import _arrays

    if "arg" in options:
        raise TypeError("run() takes the function's arguments after its name, and has no option 'arg'")
    texts: list[tuple[str, str]] = []
    words = [file_name(text, "<text>", texts), *flags("run", {**options, "entry": entry})]
    ran = _native.run(words, texts, lambda parameters: _arrays.encode(entry, arguments, parameters))
    print(ran["printed"], end="")
    if ran["error"] is not None:
        raise (UndefinedBehaviourError if ran["is_undefined"] else InconclusiveError)(ran["error"])
    _arrays.update(arguments, ran["changed"])
    warn_of(ran["warnings"])
    return [_arrays.result(*it) if it else None for it in ran["results"]]
