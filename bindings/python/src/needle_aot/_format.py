"""Replies of markers, free text and values."""

from collections.abc import Iterable
from ctypes import byref, c_uint32, c_void_p
from dataclasses import dataclass

from . import _ffi, _structs
from ._grammar import Grammar
from ._structs import NONE, Bytes


@dataclass(frozen=True)
class Marker:
    """Text over any plain tokens, or else the one special `token`."""

    text: str
    token: int | None = None

    def _struct(self) -> _structs.Marker:
        token = NONE if self.token is None else _ffi.u32(self.token, "a marker's token")
        return _structs.Marker(Bytes.of(self.text, "a marker's text"), token)


class Format:
    """The layout of a reply, put together with the methods of this class.

    Wherever they take a part, a `str` stands for its literal and a `Grammar` for its schema.
    """

    def __init__(self, handle: _ffi.Handle) -> None:
        if not isinstance(handle, _ffi.Handle):
            raise TypeError("make a format with a method such as Format.sequence(parts)")
        self._handle = handle

    @staticmethod
    def literal(text: str) -> "Format":
        """Exactly this text, over any plain tokens."""
        return _new("literal", Bytes.of(text, "a literal"))

    @staticmethod
    def token(token: int) -> "Format":
        """Exactly this token, special or plain."""
        return _new("token", c_uint32(_ffi.u32(token, "a token")))

    @staticmethod
    def marker(marker: Marker | str) -> "Format":
        """A marker, in either of its forms."""
        return _new("marker", _marker(marker))

    @staticmethod
    def schema(grammar: Grammar) -> "Format":
        """A document of `grammar`."""
        return _new("schema", _ffi.checked(grammar, Grammar, "a format's part")._handle)

    @staticmethod
    def sequence(parts: Iterable["Part"]) -> "Format":
        """Each of `parts` in turn."""
        return _of_parts("sequence", parts)

    @staticmethod
    def choice(options: Iterable["Part"]) -> "Format":
        """Any one of `options`."""
        return _of_parts("choice", options)

    @staticmethod
    def optional(part: "Part") -> "Format":
        """`part`, or nothing."""
        return Format.choice([part, ""])

    @staticmethod
    def repeat(
        item: "Part", separator: "Part" = "", *, at_least: int = 0, at_most: int | None = None
    ) -> "Format":
        """`item` several times, with `separator` between each two."""
        least = c_uint32(_ffi.u32(at_least, "at_least"))
        most = c_uint32(NONE if at_most is None else _ffi.u32(at_most, "at_most"))
        return _new("repeat", _handle(item), _handle(separator), least, most)

    @staticmethod
    def text() -> "Format":
        """Any UTF-8 text, or none."""
        return _new("text")

    @staticmethod
    def text_until(terminator: Marker | str) -> "Format":
        """Any UTF-8 text up to the first `terminator`, and the terminator."""
        return _new("text_until", _marker(terminator))

    @staticmethod
    def reasoning_until(terminator: Marker | str) -> "Format":
        """As `text_until`, and held to `Matcher.set_reasoning_budget`."""
        return _new("reasoning_until", _marker(terminator))

    def grammar(self) -> Grammar:
        """The grammar of the whole reply, under its schemas' policy if they all have the same."""
        return Grammar(_ffi.Handle("grammar", "format_grammar", self._handle))


Part = Format | Grammar | str


def _new(name: str, *arguments: object) -> Format:
    return Format(_ffi.Handle("format", f"format_{name}", *arguments))


def _handle(part: Part) -> _ffi.Handle:
    if isinstance(part, str):
        return Format.literal(part)._handle
    return (part if isinstance(part, Format) else Format.schema(part))._handle


def _of_parts(name: str, parts: Iterable[Part]) -> Format:
    handles = [_handle(part) for part in parts]
    return _new(name, *_ffi.array(c_void_p, (handle.value for handle in handles)))


def _marker(marker: Marker | str) -> object:
    return byref((marker if isinstance(marker, Marker) else Marker(marker))._struct())
