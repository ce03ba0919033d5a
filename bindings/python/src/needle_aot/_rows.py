"""Follows the rows of a batch, when all that a decoding loop shows of them is their tokens.

A row is known by its tokens and never by its place, since beam search reorders and repeats rows,
and speculative decoding takes tokens back. A batch that continues no earlier one has new prompts.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from . import _ffi
from ._errors import MatchError
from ._matcher import Matcher, fill_masks

Ids = NDArray[np.int64]
# `None` after a token that was not allowed: a beam of no chance, or a stopped row's padding.
State = Matcher | None


class _Generation:
    """One call of `generate`. Its matchers never change: a step forks them."""

    def __init__(self, starts: Sequence[Matcher], ids: Ids) -> None:
        if len(ids) % len(starts):
            raise ValueError(f"{len(starts)} matchers do not fit a batch of {len(ids)} rows")
        self._starts, self._prompt_len, self._ids = starts, ids.shape[1], ids.copy()
        self.states: list[State] = [starts[self._group(row)] for row in range(len(ids))]

    def _group(self, row: int) -> int:
        """Which start a row has. The beams or samples of one prompt stand together."""
        return row * len(self._starts) // len(self._ids)

    def follow(self, ids: Ids) -> bool:
        """Moves to `ids`, if each row is a part of an earlier one and then one more token."""
        known = ids.shape[1] - 1
        if len(ids) != len(self._ids) or not self._prompt_len <= known <= self._ids.shape[1]:
            return False
        earlier = {
            (self._group(row), tokens[:known].tobytes()): row
            for row, tokens in enumerate(self._ids)
        }
        is_forward, states = known == self._ids.shape[1], []
        for row, tokens in enumerate(ids):
            parent = earlier.get((self._group(row), tokens[:known].tobytes()))
            if parent is None:
                return False
            if is_forward:
                states.append(_after(self.states[parent], tokens[known:]))
            else:
                states.append(_after(self._starts[self._group(row)], tokens[self._prompt_len :]))
        if all(state is None for state in states):
            if is_forward:
                raise MatchError(
                    "no row took an allowed token: another setting, such as min_new_tokens or "
                    "no_repeat_ngram_size, forbade all that the grammar allows"
                )
            return False
        self._ids, self.states = ids.copy(), states
        return True


def _after(state: State, tokens: Ids) -> State:
    if state is None:
        return None
    state = state.fork()
    try:
        for token in tokens.tolist():
            if not state.has_ended():
                state.advance(token)
    except MatchError:
        return None
    return state


class Rows:
    """Gives the allowed tokens of each row, for any number of calls of `generate` in turn."""

    def __init__(self, starts: Sequence[Matcher]) -> None:
        self._starts = [_ffi.checked(start, Matcher, "each matcher").fork() for start in starts]
        if not self._starts:
            raise ValueError("at least one matcher is needed")
        self._generations: list[_Generation] = []

    def reset(self) -> None:
        self._generations = []

    def allowed(self, ids: Ids, width: int) -> NDArray[np.bool_]:
        """For each row of `ids`, whether each of the first `width` tokens may come next."""
        states = self._states(ids)
        masks = fill_masks(state or self._starts[0] for state in states)
        octets = masks.astype("<i4", copy=False).view(np.uint8)
        allowed = np.unpackbits(octets, axis=1, count=width, bitorder="little").view(np.bool_)
        for row, state in enumerate(states):
            # A row that allowed nothing would have probabilities that are not numbers.
            if state is None:
                allowed[row] = np.isin(np.arange(width), self._starts[0].vocab.eos_ids)
        return allowed

    def _states(self, ids: Ids) -> list[State]:
        followed = next((it for it in self._generations if it.follow(ids)), None)
        if followed is None:
            self._generations = [_Generation(self._starts, ids)]
        elif all(state and state.has_ended() for state in followed.states):
            # That call is over, so its output has come back as a prompt. Or else this was a draft,
            # and the call will go on from an earlier token.
            self._generations = [_Generation(self._starts, ids), followed]
        elif followed is not self._generations[0]:
            self._generations = [followed]
        return self._generations[0].states
