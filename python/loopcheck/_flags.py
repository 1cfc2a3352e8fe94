"""Turns the arguments of a call into the words of a command line. No shell ever sees them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import TypeAlias

from . import _native

Program: TypeAlias = str | os.PathLike[str]
"""MLIR text, or the path of a file."""

Tool: TypeAlias = Sequence[str | os.PathLike[str]] | os.PathLike[str]
"""A program with its flags, or one alone."""

# These flags say what the command prints and how it ends, so they would have no effect here.
_COMMAND_ONLY = {"allow-inconclusive", "github", "json", "junit", "save"}


def _word(value: object) -> str:
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    return f"{value.total_seconds()}s" if isinstance(value, timedelta) else str(value)


def _flag(name: str, value: object) -> Iterator[str]:
    if value is True:
        yield f"--{name}"
    elif isinstance(value, Mapping):
        yield from (f"--{name}={_word(key)}={_word(item)}" for key, item in value.items())
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        yield from (f"--{name}={_word(item)}" for item in value)
    elif value is not None and value is not False:
        yield f"--{name}={_word(value)}"


def flags(subcommand: str, options: Mapping[str, object], tool: Tool | None = None) -> list[str]:
    keywords = {name.replace("-", "_"): name for name in _native.flag_names(subcommand) if name not in _COMMAND_ONLY}
    for keyword in options:
        if keyword not in keywords:
            raise TypeError(f"{subcommand}() has no option {keyword!r}; it has {', '.join(sorted(keywords))}")
    words = [word for keyword, value in options.items() for word in _flag(keywords[keyword], value)]
    if tool is None:
        return words
    if not tool:
        raise ValueError("tool is empty")
    return [*words, "--", *map(_word, [tool] if isinstance(tool, str | os.PathLike) else tool)]


def file_name(program: Program, name_of_text: str, texts: list[tuple[str, str]]) -> str:
    """The name under which the command finds `program`. Text is added to `texts`."""
    if isinstance(program, str):
        texts.append((name_of_text, program))
        return name_of_text
    if not isinstance(program, os.PathLike):
        raise TypeError(f"expected MLIR text as a str, or a path as a pathlib.Path, not {type(program).__name__}")
    path = os.fsdecode(program)
    # Such a name would be taken for a flag, for standard input, or for one of the texts.
    return os.path.join(os.curdir, path) if path.startswith(("-", "<")) else path


def given(**subjects: object) -> list[str]:
    """The names of those that are not `None`."""
    return [name for name, value in subjects.items() if value is not None]
