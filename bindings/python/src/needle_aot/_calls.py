"""Tool calls, as each family of models writes them."""

from collections.abc import Iterable, Mapping, Sequence
from ctypes import byref, c_bool, c_char
from dataclasses import dataclass
from typing import Literal, SupportsIndex, get_args

from . import _ffi, _structs
from ._format import Marker
from ._grammar import Grammar, Policy
from ._structs import NONE, Bytes
from ._vocab import Vocab

Style = Literal["json", "hermes", "smollm2", "llama3", "mistral", "needle2"]
Reasoning = Literal["off", "optional", "required", "opened"]


@dataclass(frozen=True)
class Call:
    """One call in a `Reply`."""

    name: str
    arguments: str
    """JSON text."""
    id: str | None = None
    """Mistral's calls have one."""


@dataclass(frozen=True)
class Reply:
    """What a model said in one turn."""

    reasoning: str | None = None
    answer: str = ""
    """The plain text before the calls or in their place."""
    calls: Sequence[Call] = ()


class CallFormat:
    """One model's way to write calls. It makes their grammar, reads them and writes them.

    `reasoning` and `policy` are by default the style's own. `special_tokens` has the id of each
    marker that is one token, as `tokenizer.get_added_vocab()` does.
    """

    def __init__(
        self,
        style: Style,
        *,
        reasoning: Reasoning | None = None,
        policy: Policy | None = None,
        special_tokens: Mapping[str, int] | None = None,
    ) -> None:
        markers = (Marker(*pair)._struct() for pair in (special_tokens or {}).items())
        self._handle = _ffi.Handle(
            "call_format",
            "call_format_new",
            _ffi.option(style, get_args(Style), "style"),
            _ffi.option(reasoning, (None, *get_args(Reasoning)), "reasoning"),
            None if policy is None else byref(_ffi.checked(policy, Policy, "policy")._struct()),
            *_ffi.array(_structs.Marker, markers),
        )

    def grammar(self, tools: Mapping[str, Grammar] | Iterable[tuple[str, Grammar]]) -> Grammar:
        """The grammar of a reply that may call `tools`: names, with their arguments' grammars."""
        pairs = list(tools.items() if isinstance(tools, Mapping) else tools)
        structs = (
            _structs.Tool(
                Bytes.of(name, "a tool's name"),
                _ffi.checked(arguments, Grammar, f"the arguments of {name!r}")._handle.value,
            )
            for name, arguments in pairs
        )
        given = _ffi.array(_structs.Tool, structs)
        handle = _ffi.Handle("grammar", "call_format_grammar", self._handle, *given)
        return Grammar(handle, tuple(name for name, _ in pairs))

    def decode(self, vocab: Vocab, tokens: Iterable[SupportsIndex]) -> str:
        """The text of a reply's tokens, for `read`. Of the special tokens it has the markers."""
        arguments = _ffi.checked(vocab, Vocab, "vocab")._handle, *vocab._ids(tokens)
        return bytes(
            _ffi.get_array(c_char, "call_format_decode", self._handle, *arguments)
        ).decode()

    def read(self, text: str, *, partial: bool = False) -> Reply:
        """Splits a reply. Neither a call's name nor its arguments are held against any tool.

        With `partial` the text may stop anywhere, and the calls are those that are whole.
        """
        arguments = self._handle, Bytes.of(text, "text"), c_bool(partial)
        handle = _ffi.Handle("reply", "call_format_read", *arguments)
        reply = _structs.Reply.from_address(handle.value or 0)
        calls = reply.calls[: reply.call_count]
        return Reply(
            reply.reasoning.text(),
            reply.answer.text(),
            tuple(Call(call.name.text(), call.arguments.text(), call.id.text()) for call in calls),
        )

    def write(self, reply: Reply) -> list[str | Marker]:
        """A reply as its family's chat template renders it, for a conversation's history.

        Text and markers come apart, so that users' text need never become a token of control.
        """
        calls = (
            _structs.Call(
                Bytes.of(call.name, "a call's name"),
                Bytes.of(call.arguments, "a call's arguments"),
                _optional(call.id, "a call's id"),
            )
            for call in reply.calls
        )
        given = _structs.Reply(
            _optional(reply.reasoning, "reasoning"),
            Bytes.of(reply.answer, "an answer"),
            *_ffi.array(_structs.Call, calls),
        )
        handle = _ffi.Handle("pieces", "call_format_write", self._handle, byref(given))
        pieces = _structs.Pieces.from_address(handle.value or 0)
        return [_piece(piece) for piece in pieces.items[: pieces.count]]


def _optional(text: str | None, name: str) -> Bytes:
    return Bytes() if text is None else Bytes.of(text, name)


def _piece(piece: _structs.Piece) -> str | Marker:
    text: str = piece.text.text()
    return Marker(text, None if piece.token == NONE else piece.token) if piece.is_marker else text
