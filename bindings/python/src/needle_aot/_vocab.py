"""A model's tokens."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p, cast
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np

from . import _ffi
from ._errors import MatchError, VocabError
from ._structs import Bytes

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


class Vocab:
    """Each token's bytes in id order, `None` for a special token, and the ids that end an answer.

    Make one for each model: it holds the masks that all grammars share.
    """

    def __init__(self, token_bytes: Iterable[bytes | None], eos_ids: int | Iterable[int]) -> None:
        if isinstance(token_bytes, Mapping):
            raise TypeError("token_bytes must be in id order, as a list is, and not a mapping")
        tokens = [b"" if token is None else token for token in token_bytes]
        for token_id, token in enumerate(tokens):
            if not isinstance(token, bytes):
                raise TypeError(f"token {token_id} must be bytes or None, not {token!r}")
        # An array of `Bytes` into one buffer, with no Python object for each.
        joined = b"".join(tokens)
        lengths = np.fromiter(map(len, tokens), np.uintp, len(tokens))
        starts = lengths.cumsum() - lengths + np.uintp(cast(c_char_p(joined), c_void_p).value or 0)
        spans = np.column_stack([starts, lengths]).ctypes.data_as(c_void_p)
        ends = _ffi.array(c_uint32, _end_ids(eos_ids))
        self._own(_ffi.Handle("vocab", "vocab_new", spans, c_size_t(len(tokens)), *ends))

    def _own(self, handle: _ffi.Handle) -> "Vocab":
        self._handle = handle
        self._len = _ffi.get_size("vocab_len", handle)
        self._words = _ffi.get_size("vocab_mask_words", handle)
        return self

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], end_tokens: str | Iterable[str] = ()
    ) -> "Vocab":
        """Reads a `tokenizer.json`, a GGUF or a tiktoken file.

        The end tokens are `end_tokens`, else those of the GGUF or of the config files beside it.
        """
        names = [end_tokens] if isinstance(end_tokens, str) else end_tokens
        ends = _ffi.array(Bytes, (Bytes.of(name, "an end token") for name in names))
        handle = _ffi.Handle("vocab", "vocab_read", Bytes.of(os.fspath(path), "path"), *ends)
        return cls.__new__(cls)._own(handle)

    @classmethod
    def from_transformers(
        cls, tokenizer: "PreTrainedTokenizerBase", eos_ids: int | Iterable[int] | None = None
    ) -> "Vocab":
        """The tokens of a fast tokenizer, with those that were added to it.

        `eos_ids` is by default the tokenizer's one; `model.generation_config.eos_token_id` has all
        of a model's.
        """
        backend = getattr(tokenizer, "backend_tokenizer", None)
        if backend is None:
            raise TypeError(f"{type(tokenizer).__name__} is not a fast tokenizer of transformers")
        if eos_ids is None and (eos_ids := tokenizer.eos_token_id) is None:
            raise VocabError("the tokenizer has no end token; give `eos_ids`")
        ends = {end: backend.id_to_token(end) for end in _end_ids(eos_ids)}
        if not ends or None in ends.values():
            raise VocabError(f"eos_ids must be some of the tokenizer's ids, not {list(ends)}")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "tokenizer.json")
            path.write_text(backend.to_str(), encoding="utf-8")
            return cls.from_file(path, ends.values())

    def __len__(self) -> int:
        return self._len

    def __repr__(self) -> str:
        return f"<Vocab of {self._len} tokens, ending with {self.eos_ids}>"

    @property
    def mask_words(self) -> int:
        """How many 32-bit words a mask has."""
        return self._words

    @property
    def eos_ids(self) -> list[int]:
        """The tokens that end an answer, in order."""
        return _ffi.get_array(c_uint32, "vocab_end_ids", self._handle)

    def token(self, token: SupportsIndex) -> bytes | None:
        """A token's bytes, or `None` for a special token or an end token."""
        _ffi.call("vocab_token", self._handle, self._known(token), byref(out := Bytes()))
        return out.read()

    def _known(self, token: SupportsIndex) -> int:
        if not 0 <= (token := index(token)) < self._len:
            raise MatchError(f"token {token} is not among the vocabulary's {self._len} tokens")
        return token

    def _ids(self, tokens: Iterable[SupportsIndex]) -> tuple[object, c_size_t]:
        """The arguments for tokens, among which any unknown id stays unknown."""
        ids = map(index, tokens)
        return _ffi.array(c_uint32, (it if 0 <= it < self._len else self._len for it in ids))


def _end_ids(ids: int | Iterable[int]) -> list[int]:
    return [_ffi.u32(end, "an end id") for end in (ids if isinstance(ids, Iterable) else [ids])]
