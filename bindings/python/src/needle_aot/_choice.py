"""Which calls one reply may make."""

from collections.abc import Iterable
from ctypes import c_size_t
from dataclasses import dataclass, replace
from typing import Literal, get_args

from . import _ffi, _structs
from ._grammar import Grammar

Mode = Literal["auto", "without_answer", "required"]


@dataclass(frozen=True)
class ToolChoice:
    """Which calls one reply may make. Every choice uses the same masks."""

    mode: Mode = "auto"
    tools: tuple[str, ...] | None = None
    max_calls: int | None = None

    @classmethod
    def auto(cls) -> "ToolChoice":
        """Any calls or none, and a plain answer if the style has one."""
        return cls()

    @classmethod
    def required(cls) -> "ToolChoice":
        """At least one call, and no plain answer."""
        return cls("required")

    @classmethod
    def none(cls) -> "ToolChoice":
        """No call."""
        return cls(max_calls=0)

    @classmethod
    def only(cls, tool: str) -> "ToolChoice":
        """Exactly one call, of the tool of this name."""
        return cls("required", (tool,), 1)

    def among(self, tools: Iterable[str]) -> "ToolChoice":
        """Makes every tool but those of these names unreachable."""
        return replace(self, tools=(tools,) if isinstance(tools, str) else tuple(tools))

    def at_most(self, calls: int) -> "ToolChoice":
        """Limits the calls in the reply."""
        return replace(self, max_calls=calls)

    def without_answer(self) -> "ToolChoice":
        """Allows no free text outside the reasoning."""
        return replace(self, mode="without_answer") if self.mode == "auto" else self

    def _struct(self, grammar: Grammar) -> _structs.ToolChoice:
        choice = _structs.ToolChoice(_ffi.option(self.mode, get_args(Mode), "mode"))
        if self.tools is not None:
            choice.tools, choice.tool_count = _ffi.array(c_size_t, map(grammar._tool, self.tools))
        if self.max_calls is not None:
            choice.has_max_calls, choice.max_calls = True, _ffi.size(self.max_calls, "max_calls")
        return choice
