"""Calls the C library.

No function has `argtypes`: they would double the cost of a call, and still cut a large number
short without a word. So each argument is made here or in `_structs`, checked and of its C type.
"""

import ctypes
import functools
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from ctypes import byref, c_bool, c_size_t, c_uint32, c_void_p
from operator import index
from pathlib import Path
from typing import Any, NoReturn, SupportsIndex, TypeVar

import numpy as np

from ._errors import OF_STATUS

T = TypeVar("T")

_SUFFIX = {"darwin": "dylib", "win32": "dll"}.get(sys.platform, "so")
_PATH = str(Path(__file__).with_name(f"libneedle.{_SUFFIX}"))
_KEEPING_GIL, _RELEASING_GIL = ctypes.PyDLL(_PATH), ctypes.CDLL(_PATH)
_KEEPING_GIL.needle_last_error.restype = ctypes.c_char_p

_SLOW = {"vocab_new", "vocab_read", "grammar_from_schema", "grammar_bind", "call_format_grammar"}
_IN_PLACE_OF_GIL = threading.RLock()
_MAX_SIZE = c_size_t(-1).value


@functools.cache
def function(name: str) -> Callable[..., int]:
    """`needle_NAME`. The slow ones change no object, and let other threads run.

    The others run one at a time, so two threads are never inside one matcher.
    """
    found: Callable[..., int] = (_RELEASING_GIL if name in _SLOW else _KEEPING_GIL)[
        f"needle_{name}"
    ]
    if name in _SLOW or getattr(sys, "_is_gil_enabled", lambda: True)():
        return found

    def locked(*arguments: object) -> int:
        with _IN_PLACE_OF_GIL:
            return found(*arguments)

    return locked


def error(status: int) -> Exception:
    """The exception for this thread's latest call."""
    return OF_STATUS.get(status, ValueError)(_KEEPING_GIL.needle_last_error().decode())


def call(name: str, *arguments: object) -> None:
    if status := function(name)(*arguments):
        raise error(status)


def get_bool(name: str, *arguments: object) -> bool:
    call(name, *arguments, byref(out := c_bool()))
    return out.value


def get_size(name: str, *arguments: object) -> int:
    call(name, *arguments, byref(out := c_size_t()))
    return out.value


def get_array(item: type[Any], name: str, *arguments: object) -> list[Any]:
    """Calls a function that takes a buffer and says how much room it needs."""
    capacity = 256
    while True:
        buffer, length = (item * capacity)(), c_size_t()
        status = function(name)(*arguments, buffer, c_size_t(capacity), byref(length))
        if length.value > capacity:
            capacity = length.value
        elif status:
            raise error(status)
        else:
            return list(buffer[: length.value])


class Handle(c_void_p):
    """Owns an object of the library's, which the function `name` makes."""

    def __init__(self, kind: str, name: str, *arguments: object) -> None:
        self._free = function(f"{kind}_free")
        call(name, *arguments, byref(self))

    def __del__(self) -> None:
        self._free(self)
        # Another finalizer may still use it, and then gets an error.
        self.value = None

    def __reduce__(self) -> NoReturn:
        raise TypeError("Needle's objects cannot be pickled; make them anew in each process")

    def __deepcopy__(self, memo: object) -> "Handle":
        # Only a matcher changes, and it copies itself.
        return self


def checked(value: object, kind: type[T], name: str) -> T:
    """C cannot tell one kind of handle from another."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def size(value: SupportsIndex, name: str) -> c_size_t:
    """A count. One past what C can hold is as good as the most that it can."""
    if (value := index(value)) < 0:
        raise ValueError(f"{name} cannot be negative, and is {value}")
    return c_size_t(min(value, _MAX_SIZE))


def u32(value: SupportsIndex, name: str) -> int:
    """The greatest value is kept to mean none."""
    if not 0 <= (value := index(value)) < 2**32 - 1:
        raise ValueError(f"{name} must be from 0 to {2**32 - 2}, not {value}")
    return value


def option(value: object, options: Sequence[object], name: str) -> c_uint32:
    """The constant for one of `options`, which are in the header's order."""
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return c_uint32(options.index(value))


def array(item: type[Any], values: Iterable[object]) -> tuple["ctypes.Array[Any]", c_size_t]:
    """The two arguments for an array."""
    values = list(values)
    return (item * len(values))(*values), c_size_t(len(values))


# `pointer_at(id(array) + DATA)` is an array's own pointer to its data, the first field after the
# object's head in numpy's stable ABI. `ndarray.ctypes` and the buffer protocol cost a whole step.
pointer_at, DATA = c_void_p.from_address, object.__basicsize__
_probe = np.zeros(1)
if pointer_at(id(_probe) + DATA).value != _probe.ctypes.data:
    raise ImportError(f"needle_aot does not know the arrays of numpy {np.__version__}")


def data(buffer: Any, dtypes: tuple[object, ...], ndim: int, name: str) -> c_void_p:  # noqa: ANN401
    """The argument for an array that the library may write to, and that the caller keeps alive."""
    # `isinstance` would also take a proxy for an array.
    is_array = issubclass(type(buffer), np.ndarray)
    if not is_array or buffer.dtype not in dtypes:
        found = f"one of {buffer.dtype}" if is_array else type(buffer).__name__
        raise TypeError(f"{name} must be a numpy array of {dtypes[0]}, not {found}")
    if buffer.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, and has the shape {buffer.shape}")
    if not buffer.flags.carray:
        raise ValueError(f"{name} must be writable, aligned and contiguous in C order")
    return pointer_at(id(buffer) + DATA)
