"""Grammars, and the masks that they keep for each vocabulary."""

import json
from collections.abc import Mapping
from ctypes import byref
from dataclasses import dataclass
from typing import Any, Literal, get_args
from weakref import WeakKeyDictionary

from . import _ffi, _structs
from ._errors import ChoiceError
from ._structs import Bytes
from ._vocab import Vocab

Spacing = Literal["flexible", "spaced", "compact"]
Schema = str | bytes | bool | dict[str, Any]


@dataclass(frozen=True)
class Policy:
    """Which of a schema's valid documents a matcher generates."""

    spacing: Spacing = "flexible"
    """At most one space where JSON allows whitespace; always `", "` and `": "`; or none."""
    any_order: bool = False
    """Keys may come in any order."""
    extra_keys: bool = False
    """Undeclared keys may stand wherever the schema does not forbid them."""

    def _struct(self) -> _structs.Policy:
        spacing = _ffi.option(self.spacing, get_args(Spacing), "spacing")
        return _structs.Policy(spacing, self.any_order, self.extra_keys)


class Grammar:
    """The automaton of a schema or a format. It never changes, and threads may share it.

    Get one from `Grammar.json_schema`, `Format.grammar` or `CallFormat.grammar`. Its first
    `Matcher` for a vocabulary builds the masks, and the others use them.
    """

    def __init__(self, handle: _ffi.Handle, tools: tuple[str, ...] = ()) -> None:
        if not isinstance(handle, _ffi.Handle):
            raise TypeError("make a grammar with Grammar.json_schema(text)")
        self._handle, self._tools = handle, tools
        self._constraints: WeakKeyDictionary[Vocab, _ffi.Handle] = WeakKeyDictionary()

    @classmethod
    def json_schema(
        cls,
        text: Schema,
        *,
        spacing: Spacing = "flexible",
        any_order: bool = False,
        extra_keys: bool = False,
        assert_formats: bool = True,
        documents: Mapping[str, Schema] | None = None,
    ) -> "Grammar":
        """Compiles a schema or a tool definition, as JSON text or as `json.loads` gives it.

        The first three options are those of `Policy`. Without `assert_formats`, `format` only
        annotates. `documents` has the schemas that it may refer to, by URI: nothing is fetched.
        """
        others = [
            _structs.Document(Bytes.of(uri, "a URI"), _json(other))
            for uri, other in (documents or {}).items()
        ]
        policy = Policy(spacing, any_order, extra_keys)._struct()
        options = _structs.SchemaOptions(
            policy, not assert_formats, *_ffi.array(_structs.Document, others)
        )
        return cls(_ffi.Handle("grammar", "grammar_from_schema", _json(text), byref(options)))

    def with_policy(self, policy: Policy) -> "Grammar":
        """The same grammar under another policy."""
        given = byref(_ffi.checked(policy, Policy, "policy")._struct())
        handle = _ffi.Handle("grammar", "grammar_with_policy", self._handle, given)
        return Grammar(handle, self._tools)

    def validate(self, text: str | bytes) -> None:
        """Raises `ReadError` unless a document, in any spelling, is valid."""
        _ffi.call("grammar_validate", self._handle, Bytes.of(text, "text"))

    def _constraint(self, vocab: Vocab) -> _ffi.Handle:
        if (constraint := self._constraints.get(vocab)) is None:
            constraint = _ffi.Handle("constraint", "grammar_bind", self._handle, vocab._handle)
            self._constraints[vocab] = constraint
        return constraint

    def _tool(self, name: str) -> int:
        if name not in self._tools:
            raise ChoiceError(f"{name!r} is not among the grammar's {len(self._tools)} tools")
        return self._tools.index(name)


def _json(schema: Schema) -> Bytes:
    return Bytes.of(json.dumps(schema) if isinstance(schema, bool | dict) else schema, "a schema")
