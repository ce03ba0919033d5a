"""The structs of needle.h."""

from ctypes import POINTER, Structure, c_bool, c_char_p, c_size_t, c_uint32, c_void_p, string_at

NONE = 2**32 - 1
"""NEEDLE_NO_TOKEN and NEEDLE_UNBOUNDED."""


class Bytes(Structure):
    _fields_ = (("data", c_char_p), ("len", c_size_t))

    @classmethod
    def of(cls, text: str | bytes, name: str) -> "Bytes":
        """It keeps its bytes alive, and so does a struct that it is put in."""
        if not isinstance(text, str | bytes):
            raise TypeError(f"{name} must be str or bytes, not {type(text).__name__}")
        data = text.encode() if isinstance(text, str) else text
        return cls(data, len(data))

    def read(self) -> bytes | None:
        # The field itself would be read up to a NUL.
        data = c_void_p.from_buffer(self)
        return string_at(data, self.len) if data else None

    def text(self) -> str | None:
        return None if (data := self.read()) is None else data.decode()


class Policy(Structure):
    _fields_ = (("spacing", c_uint32), ("any_order", c_bool), ("extra_keys", c_bool))


class Document(Structure):
    _fields_ = (("uri", Bytes), ("text", Bytes))


class SchemaOptions(Structure):
    _fields_ = (
        ("policy", Policy),
        ("ignore_formats", c_bool),
        ("documents", POINTER(Document)),
        ("document_count", c_size_t),
    )


class ToolChoice(Structure):
    _fields_ = (
        ("mode", c_uint32),
        ("tools", POINTER(c_size_t)),
        ("tool_count", c_size_t),
        ("has_max_calls", c_bool),
        ("max_calls", c_size_t),
    )


class Marker(Structure):
    _fields_ = (("text", Bytes), ("token", c_uint32))


class Tool(Structure):
    _fields_ = (("name", Bytes), ("arguments", c_void_p))


class Call(Structure):
    _fields_ = (("name", Bytes), ("arguments", Bytes), ("id", Bytes))


class Reply(Structure):
    _fields_ = (
        ("reasoning", Bytes),
        ("answer", Bytes),
        ("calls", POINTER(Call)),
        ("call_count", c_size_t),
    )


class Piece(Structure):
    _fields_ = (("text", Bytes), ("is_marker", c_bool), ("token", c_uint32))


class Pieces(Structure):
    _fields_ = (("items", POINTER(Piece)), ("count", c_size_t))
