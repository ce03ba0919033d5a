"""Following a document.

`mask` and `advance` run for every token, so they call the library with no helper in between.
"""

from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, POINTER, byref, c_char, c_size_t, c_uint32, c_void_p
from operator import index
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _ffi
from ._choice import ToolChoice
from ._ffi import DATA, pointer_at
from ._grammar import Grammar
from ._structs import Bytes
from ._vocab import Vocab

_INT32 = np.dtype(np.int32)
_WORDS, _LOGITS = (_INT32, np.dtype(np.uint32)), (np.dtype(np.float32),)
_fill_mask, _advance = _ffi.function("matcher_fill_mask"), _ffi.function("matcher_advance")
_empty, _ndarray = np.empty, np.ndarray
_Encoder = CFUNCTYPE(c_size_t, c_void_p, Bytes, POINTER(c_uint32))


class Matcher:
    """Where one document stands in its grammar.

    `budget` is as for `set_budget`. `tool_choice` is for the grammar of a `CallFormat`.
    Each method is atomic, so threads that share a matcher cannot damage it.
    """

    __slots__ = (
        "__weakref__",
        "_grammar",
        "_handle",
        "_len",
        "_shape",
        "_vocab",
        "_word_count",
        "_words",
    )

    def __init__(
        self,
        grammar: Grammar,
        vocab: Vocab,
        *,
        budget: int | None = None,
        tool_choice: ToolChoice | None = None,
    ) -> None:
        _ffi.checked(grammar, Grammar, "grammar")
        constraint = grammar._constraint(_ffi.checked(vocab, Vocab, "vocab"))
        if tool_choice is None:
            handle = _ffi.Handle("matcher", "matcher_new", constraint)
        else:
            choice = _ffi.checked(tool_choice, ToolChoice, "tool_choice")._struct(grammar)
            handle = _ffi.Handle("matcher", "matcher_for_tools", constraint, byref(choice))
        self._own(handle, grammar, vocab)
        if budget is not None:
            self.set_budget(budget)

    def _own(self, handle: _ffi.Handle, grammar: Grammar, vocab: Vocab) -> "Matcher":
        self._handle, self._grammar, self._vocab = handle, grammar, vocab
        self._len, self._words = len(vocab), vocab.mask_words
        self._shape, self._word_count = (self._words,), c_size_t.from_param(self._words)
        return self

    @property
    def vocab(self) -> Vocab:
        """The tokens that the masks are for."""
        return self._vocab

    def mask(self, out: NDArray[np.int32] | None = None) -> NDArray[np.int32]:
        """The allowed tokens: bit `v % 32` of word `v // 32` is that of token `v`.

        It is a new array, unless `out` is given. Words past the vocabulary are cleared.
        """
        count: object = self._word_count
        if out is None:
            out = _empty(self._words, _INT32)
        elif not (
            type(out) is _ndarray
            and out.dtype is _INT32
            and out.shape == self._shape
            and out.flags.carray
        ):
            _ffi.data(out, _WORDS, 1, "out")
            count = c_size_t(len(out))
        if status := _fill_mask(self._handle, pointer_at(id(out) + DATA), count):
            raise _ffi.error(status)
        return out

    def mask_logits(self, logits: NDArray[np.float32]) -> None:
        """Sets the other tokens' logits to minus infinity, and those past the vocabulary."""
        data = _ffi.data(logits, _LOGITS, 1, "logits")
        _ffi.call("matcher_mask_logits", self._handle, data, c_size_t(len(logits)))

    def advance(self, token: SupportsIndex) -> None:
        """Consumes a token, or raises `MatchError` if it is not in the mask."""
        if not 0 <= (token := index(token)) < self._len:
            self._vocab._known(token)
        if status := _advance(self._handle, token):
            raise _ffi.error(status)

    def advance_bytes(self, text: bytes | str) -> None:
        """Consumes text, such as an answer that the prompt has begun.

        It does not count against the budget, and `rollback` does not reach past it.
        """
        _ffi.call("matcher_advance_bytes", self._handle, Bytes.of(text, "text"))

    def allows(self, token: SupportsIndex) -> bool:
        """Whether a token is in the mask."""
        return _ffi.get_bool("matcher_allows", self._handle, self._vocab._known(token))

    def forced_bytes(self) -> bytes:
        """The bytes that every way on starts with, such as a key. None is consumed."""
        return bytes(_ffi.get_array(c_char, "matcher_forced_bytes", self._handle))

    def forced_tokens(self, encode: Callable[[str], Iterable[int]] | None = None) -> list[int]:
        """The tokens up to the model's next choice, to feed in one pass. None is consumed.

        `encode` splits a text as the model's tokenizer does, with no start token and no space put
        before it. Without it, or where it does not spell the text, each is the longest that fits.
        """
        if encode is None:
            return _ffi.get_array(c_uint32, "matcher_forced_tokens", self._handle, None, None)
        raised: list[BaseException] = []

        def encoder(_: None, text: Bytes, out: Any) -> int:  # noqa: ANN401
            # An exception cannot pass through C.
            try:
                tokens = list(encode(text.text() or ""))[: text.len]
                for at, token in enumerate(tokens):
                    out[at] = self._vocab._known(token)
            except BaseException as error:
                raised.append(error)
                return 0
            return len(tokens)

        # While `encode` runs, it or another thread could move this matcher.
        arguments = self.fork()._handle, _Encoder(encoder), None
        tokens = _ffi.get_array(c_uint32, "matcher_forced_tokens", *arguments)
        if raised:
            raise raised[0]
        return tokens

    def check_draft(self, tokens: Iterable[SupportsIndex]) -> int:
        """How many of a draft's first tokens are allowed, one after the other. None is consumed."""
        return _ffi.get_size("matcher_check_draft", self._handle, *self._vocab._ids(tokens))

    def rollback(self, count: int) -> None:
        """Takes back the last tokens, end tokens among them, and returns them to the budget."""
        _ffi.call("matcher_rollback", self._handle, _ffi.size(count, "count"))

    def set_rollback_window(self, tokens: int) -> None:
        """Sets how many tokens `rollback` can take back, from the next one on. It starts as 64."""
        _ffi.call("matcher_set_rollback_window", self._handle, _ffi.size(tokens, "a window"))

    def fork(self) -> "Matcher":
        """A matcher at the same place, which goes on by itself. `copy.copy` gives the same."""
        handle = _ffi.Handle("matcher", "matcher_fork", self._handle)
        return Matcher.__new__(Matcher)._own(handle, self._grammar, self._vocab)

    __copy__ = fork

    def __deepcopy__(self, memo: object) -> "Matcher":
        return self.fork()

    def is_complete(self) -> bool:
        """Whether the document is valid as it stands: an end token is allowed, or was consumed."""
        return _ffi.get_bool("matcher_is_complete", self._handle)

    def has_ended(self) -> bool:
        """Whether an end token has been consumed. Only end tokens are allowed after one."""
        return _ffi.get_bool("matcher_has_ended", self._handle)

    def set_budget(self, tokens: int) -> None:
        """Makes the masks steer to a valid end within `tokens` more, not counting the end token."""
        _ffi.call("matcher_set_budget", self._handle, _ffi.size(tokens, "a budget"))

    def min_budget(self) -> int:
        """The least budget that is accepted now."""
        return _ffi.get_size("matcher_min_budget", self._handle)

    def budget_blocks(self, token: SupportsIndex) -> bool:
        """Whether the grammar allows a token and the budget does not."""
        return _ffi.get_bool("matcher_budget_blocks", self._handle, self._vocab._known(token))

    def set_reasoning_budget(self, tokens: int) -> None:
        """Lets a format's reasoning run for `tokens`. Each further one brings its end nearer."""
        _ffi.call("matcher_set_reasoning_budget", self._handle, _ffi.size(tokens, "a budget"))

    def is_reasoning(self) -> bool:
        """Whether the next token goes on with a format's reasoning, or ends it."""
        return _ffi.get_bool("matcher_is_reasoning", self._handle)

    def forbid_tool(self, name: str) -> None:
        """Makes a tool unreachable for the rest of the reply."""
        _ffi.call("matcher_forbid_tool", self._handle, c_size_t(self._grammar._tool(name)))


def fill_masks(
    matchers: Iterable[Matcher], out: NDArray[np.int32] | None = None
) -> NDArray[np.int32]:
    """The matchers' masks as the rows of one array, which is new unless `out` is given.

    Further rows of `out` are left as they are.
    """
    matchers = [_ffi.checked(matcher, Matcher, "each matcher") for matcher in matchers]
    if out is None:
        out = np.empty((len(matchers), max((it._words for it in matchers), default=0)), _INT32)
    handles = _ffi.array(c_void_p, (matcher._handle.value for matcher in matchers))
    words = _ffi.data(out, _WORDS, 2, "out")
    _ffi.call("fill_masks", *handles, words, c_size_t(out.size), c_size_t(out.shape[1]))
    return out
