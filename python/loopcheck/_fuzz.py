"""`loopcheck.fuzz`."""

import json
import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack

from . import _native
from ._errors import warn_of
from ._flags import Tool, flags, given
from ._results import Finding, Summary
from ._transform import Exceptions, wrap


def fuzz(
    *,
    tool: Tool | None = None,
    passes: str | None = None,
    transform: Callable[[str], str] | None = None,
    generic: bool = False,
    crashes: Exceptions = (),
    rejects: Exceptions = (),
    cases: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    **options: object,
) -> Summary:
    """Tests a transform on random programs, and reduces those on which it fails.

    The options up to `rejects` are those of `check`. With none of them, each case draws built-in passes. The campaign's
    folder is kept only if `out` or `resume` names it. The other options are the flags of `loopcheck fuzz`, such as
    `time="5m"` or `profile=["scf", "arith"]`.
    """
    if len(given(tool=tool, passes=passes, transform=transform)) > 1:
        raise TypeError("fuzz() takes at most one of tool, passes and transform")
    wrapped = wrap(transform, generic, crashes, rejects, notes_program=True)
    is_kept = out is not None or bool(options.get("resume"))
    with ExitStack() as temporary:
        folder = out if is_kept else temporary.enter_context(tempfile.TemporaryDirectory())
        words = flags("fuzz", {**options, "passes": passes, "cases": cases, "seed": seed, "out": folder}, tool)
        fuzzed = _native.fuzz(words, wrapped)
    fields = json.loads(fuzzed["json"])
    groups = [
        Finding({**group, **more, "pass_": group["pass"], "file": group["file"] if is_kept else None})
        for group, more in zip(fields["groups"], fuzzed["groups"], strict=True)
    ]
    findings = [group for group in groups if group.status == "new"]
    warn_of(fuzzed["warnings"])
    return Summary({**fields, "ok": fuzzed["ok"], "groups": groups, "findings": findings})
