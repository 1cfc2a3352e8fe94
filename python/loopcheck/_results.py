"""The JSON objects of `check` and `fuzz`, with their fields as attributes.

The annotations name the fields for type checkers and editors. A field that has none is there all the same.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar


class _Fields:
    _SHOWN: ClassVar[tuple[str, ...]]

    def __init__(self, fields: Mapping[str, object]) -> None:
        vars(self).update(fields)

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name in self._SHOWN if (value := getattr(self, name)) is not None)
        return f"{type(self).__name__}({', '.join(shown)})"

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class Result(_Fields):
    """What `check` found out about one function."""

    __module__ = "loopcheck"
    _SHOWN = ("function", "verdict", "detail", "input")

    ok: bool
    """Whether the command would exit with 0 for this result. It is false where there is no judgement."""
    exception: BaseException | None
    """What the transform raised, if `crashes` or `rejects` made that the verdict."""

    format: int
    file: str
    line: int
    function: str | None
    flags: str | None
    verdict: str
    changed: bool
    detail: str | None
    input: str | None
    globals: str | None
    calls: str | None
    help: str | None
    lowering_note: str | None
    first_bad_pass: str | None
    first_bad_pattern: str | None
    first_bad_rewrite: dict[str, Any] | None
    baseline: dict[str, Any] | None
    assumptions: list[dict[str, Any]]
    waived: str | None
    known: bool
    blockers: list[str]
    proof: dict[str, Any] | None
    vscale: list[int]
    inputs_tried: int
    inputs_defined: int
    unreached: list[dict[str, Any]]
    unreached_in_target: list[dict[str, Any]]
    not_called: list[str]
    fitted_callees: list[str]
    backends: list[str]
    left_out: list[dict[str, str]]


class Finding(_Fields):
    """A group of a campaign's failures, with its smallest program."""

    __module__ = "loopcheck"
    _SHOWN = ("verdict", "detail", "cases")

    text: str
    """The finding's file: comments that explain it, the program, and a `@main` that shows the failure."""
    source: str
    """The failing function before the transform."""
    target: str | None
    """The same after it, if the transform gave valid IR."""
    exception: BaseException | None
    """For a crash of a Python transform, what it raises on `text`."""
    pass_: str
    """The field `pass`."""

    status: str
    file: str | None
    cases: int
    samples: int
    run: str
    verdict: str
    cause: str
    effect: str | None
    needs: list[str] | None
    label: str | None
    detail: str
    explanation: list[str]
    passes: list[str]
    rewrite: dict[str, Any] | None
    native: dict[str, str] | None
    reading: str | None
    stack: list[str]
    title: str
    report: str
    ops: int

    def __str__(self) -> str:
        return self.text


class Summary(_Fields):
    """The result of a campaign."""

    __module__ = "loopcheck"
    _SHOWN = ("seed", "cases", "changed", "inconclusive", "findings")

    ok: bool
    """Whether the command would exit with 0: nothing new was found, and some case was changed and judged."""
    findings: list[Finding]
    """The groups whose status is `new`."""
    groups: list[Finding]

    format: int
    version: str
    seed: int
    subject: str | None
    shards: list[dict[str, Any]]
    unfinished_shards: list[dict[str, Any]]
    missing_shards: list[dict[str, Any]]
    cases: int
    changed: int
    inconclusive: int
    failures: int
    known: int
    disputed: int
    ungrouped: int
    mean_ops: float
    mean_ops_executed: float
    verdicts: dict[str, int]
    backend_runs: dict[str, int]
    passes: dict[str, dict[str, int]]
    not_reached: list[str]
    not_judged: dict[str, int]
    op_kinds: dict[str, dict[str, Any]]
    loops: dict[str, int]
    reasons: list[dict[str, Any]]
    left_out: list[dict[str, Any]]

    def __str__(self) -> str:
        reasons = [f"{it['cases']} {it['verdict']}: {it['reason']}" for it in self.reasons]
        return "\n".join([repr(self), *reasons, *(f"\n{it}" for it in self.groups if it.status != "known")])
