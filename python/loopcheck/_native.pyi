from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias, TypedDict, type_check_only

from ._transform import Transform

__all__ = ["VERSION", "check", "flag_names", "fuzz", "main", "run", "start_workers_as"]

VERSION: str

# The bytes of a `.npy` file, and of one that marks the elements that are poison.
_Arrays: TypeAlias = tuple[bytes, bytes | None]

@type_check_only
class Checked(TypedDict):
    results: list[tuple[str, bool, BaseException | None]]
    warnings: list[str]
    errors: list[str]

@type_check_only
class Group(TypedDict):
    text: str
    source: str
    target: str | None
    exception: BaseException | None

@type_check_only
class Fuzzed(TypedDict):
    json: str
    ok: bool
    groups: list[Group]
    warnings: list[str]

@type_check_only
class Parameter(TypedDict):
    ty: str
    is_memref: bool
    dtype: str | None
    is_signless: bool

@type_check_only
class Ran(TypedDict):
    printed: str
    warnings: list[str]
    error: str | None
    is_undefined: bool
    results: list[_Arrays | None]
    changed: list[_Arrays | None]

def check(arguments: Sequence[str], texts: Sequence[tuple[str, str]], transform: Transform | None) -> Checked: ...
def flag_names(subcommand: str) -> list[str]: ...
def fuzz(arguments: Sequence[str], transform: Transform | None) -> Fuzzed: ...
def main(arguments: Sequence[str]) -> NoReturn: ...
def run(
    arguments: Sequence[str], texts: Sequence[tuple[str, str]], encode: Callable[[list[Parameter]], list[bytes | int]]
) -> Ran: ...
def start_workers_as(program: str, arguments: Sequence[str]) -> None: ...
