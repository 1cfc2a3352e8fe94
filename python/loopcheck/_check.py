"""`loopcheck.check`."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack

from . import _native
from ._errors import Error, InconclusiveError, warn_of
from ._flags import Program, Tool, file_name, flags, given
from ._results import Result
from ._transform import Exceptions, wrap


def _fixed_argument(value: object, temporary: ExitStack) -> object:
    """An array goes to `--arg` as a file."""
    if not hasattr(value, "__array__"):
        return str(value).lower() if isinstance(value, bool) else value
    # NumPy is slow to import, and the command has no use for it.
    from ._arrays import to_npy

    path = os.path.join(temporary.enter_context(tempfile.TemporaryDirectory()), "argument.npy")
    with open(path, "wb") as file:
        file.write(to_npy(value))
    return path


def check(
    text: Program,
    *,
    against: Program | None = None,
    tool: Tool | None = None,
    passes: str | None = None,
    transform: Callable[[str], str] | None = None,
    generic: bool = False,
    crashes: Exceptions = (),
    rejects: Exceptions = (),
    arg: Mapping[str, object] | Mapping[int, object] | Mapping[str | int, object] | None = None,
    **options: object,
) -> list[Result]:
    """Checks that a transform keeps the meaning of each function in `text`, or in the file or folder at a `Path`.

    Give one of `against`, a program that has been transformed already; `tool`, an mlir-opt-like command as a list;
    `passes`, a pipeline of built-in passes; and `transform`, a function from MLIR text to MLIR text.

    With `generic`, the transform gets the generic form. An exception from it is raised again here, unless its class is
    in `rejects` or `crashes`, which make it the verdict `rejected` or `crash`.

    `arg` fixes arguments, by position or as `"%name"`. The other options are the flags of `loopcheck check`, such as
    `strict_float=True` or `entry="f"`.
    """
    if len(given(against=against, tool=tool, passes=passes, transform=transform)) != 1:
        raise TypeError("check() takes exactly one of against, tool, passes and transform")
    if not isinstance(arg, Mapping | None):
        raise TypeError("arg takes a dict, such as {'%n': 7}")
    wrapped = wrap(transform, generic, crashes, rejects, notes_program=False)
    texts: list[tuple[str, str]] = []
    source = file_name(text, "<text>", texts)
    target = None if against is None else file_name(against, "<against>", texts)
    with ExitStack() as temporary:
        fixed = {which: _fixed_argument(value, temporary) for which, value in (arg or {}).items()}
        words = flags("check", {**options, "against": target, "passes": passes, "arg": fixed}, tool)
        checked = _native.check([source, *words], texts, wrapped)
    results = [Result({**json.loads(it), "ok": ok, "exception": raised}) for it, ok, raised in checked["results"]]
    if checked["errors"]:
        error = Error("\n".join(checked["errors"]))
        error.results = results
        raise error
    # An empty list would satisfy any `all(...)`.
    if not results:
        raise InconclusiveError("\n".join(["nothing was checked", *checked["warnings"]]))
    warn_of(checked["warnings"])
    return results
