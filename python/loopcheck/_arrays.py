"""Carries the arguments and results of a run between NumPy and the bytes of `.npy` files."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InconclusiveError

if TYPE_CHECKING:
    from ._native import Parameter


def to_npy(value: object, name: str = "the argument") -> bytes:
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked elements; give them values with filled()")
    array, file = np.asarray(value), io.BytesIO()
    if array.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold booleans, or numbers of at most 64 bits, not {array.dtype}")
    np.save(file, array)
    return file.getvalue()


def _from_npy(contents: bytes) -> NDArray[Any]:
    array: NDArray[Any] = np.load(io.BytesIO(contents))
    return array


def _buffer(name: str, value: object, parameter: Parameter) -> NDArray[Any]:
    """`value`, if it can take whatever the function writes to the memref."""
    wanted = np.dtype(parameter["dtype"])
    kinds = "iu" if parameter["is_signless"] else wanted.kind
    if isinstance(value, np.ndarray) and value.dtype.kind in kinds and value.dtype.itemsize == wanted.itemsize:
        return value
    found = f"an array of {value.dtype}" if isinstance(value, np.ndarray) else type(value).__name__
    raise TypeError(f"{name} is a {parameter['ty']}, so it takes a NumPy array of {wanted}, not {found}")


def _layout(array: NDArray[Any]) -> object:
    return array.ctypes.data, array.shape, array.strides, array.dtype


def encode(function: str, arguments: Sequence[object], parameters: list[Parameter]) -> list[bytes | int]:
    """The contents of each argument, or the position of an earlier one that is the same buffer."""
    function = f"@{function.lstrip('@')}"
    if len(arguments) != len(parameters):
        raise TypeError(
            f"{function} takes ({', '.join(it['ty'] for it in parameters)}), and got {len(arguments)} values"
        )
    encoded: list[bytes | int] = []
    buffers: dict[int, NDArray[Any]] = {}
    for position, (value, parameter) in enumerate(zip(arguments, parameters, strict=True)):
        name = f"argument {position} of {function}"
        if parameter["dtype"] is None:
            raise InconclusiveError(f"{name} is a {parameter['ty']}, for which no value can be given")
        if parameter["is_memref"]:
            buffer = _buffer(name, value, parameter)
            earlier = next((at for at, other in buffers.items() if np.shares_memory(buffer, other)), None)
            if earlier is not None:
                if _layout(buffer) != _layout(buffers[earlier]) or parameter != parameters[earlier]:
                    raise ValueError(f"{name} overlaps argument {earlier}, and is not the same array and type; copy it")
                encoded.append(earlier)
                continue
            buffers[position] = buffer
        elif np.dtype(parameter["dtype"]).kind == "c" and not np.iscomplexobj(np.asanyarray(value)):
            # A real array would be read as pairs of parts.
            value = np.asanyarray(value, np.complex128)
        encoded.append(to_npy(value, name))
    return encoded


def update(arguments: Sequence[Any], changed: list[tuple[bytes, bytes | None] | None]) -> None:
    """Writes to all arrays or to none. An element that has become poison stays as it was."""
    updates = [(position, *arrays) for position, arrays in enumerate(changed) if arrays]
    for position, _, _ in updates:
        if not arguments[position].flags.writeable:
            raise ValueError(f"the function writes to argument {position}, which is read-only")
    for position, values, poison in updates:
        is_defined = ~_from_npy(poison) if poison else np.True_
        np.copyto(arguments[position], _from_npy(values), casting="unsafe", where=is_defined)


def result(values: bytes, poison: bytes | None) -> Any:
    """An array in which poison is masked, or for rank 0 its one element."""
    return (np.ma.MaskedArray(_from_npy(values), _from_npy(poison)) if poison else _from_npy(values))[()]
