"""What the tests share."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from needle_aot import Grammar, Matcher, MatchError, Vocab

TOKENS = [bytes([byte]) for byte in range(256)] + [b"true", b"],", None, None]
TRUE, SPECIAL, END = 256, 258, 259
OPEN, CLOSE, COMMA = b"[],"
ROOT = Path(__file__).parents[3]


def ids(mask: NDArray[np.int32]) -> set[int]:
    return {token for token in range(32 * len(mask)) if int(mask[token // 32]) >> token % 32 & 1}


def generates(grammar: Grammar, vocab: Vocab, text: str) -> bool:
    matcher = Matcher(grammar, vocab)
    try:
        matcher.advance_bytes(text)
    except MatchError:
        return False
    return matcher.is_complete()
