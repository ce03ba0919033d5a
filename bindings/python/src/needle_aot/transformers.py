"""A logits processor for the library transformers."""

from collections.abc import Sequence

import torch

from ._matcher import Matcher
from ._rows import Rows

__all__ = ["LogitsProcessor"]


class LogitsProcessor:
    """Holds what `generate` writes to a grammar.

        vocab = Vocab.from_transformers(tokenizer)
        processor = LogitsProcessor(Matcher(grammar, vocab, budget=99))
        model.generate(**inputs, logits_processor=[processor], max_new_tokens=100)

    Each row starts as a fork of `matcher`, with its budget and its choice of tools. A list has a
    matcher for each prompt. One processor serves any number of calls, one after the other.
    """

    def __init__(self, matcher: Matcher | Sequence[Matcher]) -> None:
        self._rows = Rows(matcher if isinstance(matcher, Sequence) else [matcher])

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """New scores, with minus infinity for each token that is not allowed."""
        allowed = self._rows.allowed(input_ids.cpu().long().numpy(), scores.shape[-1])
        return scores.masked_fill(torch.from_numpy(~allowed).to(scores.device), -torch.inf)

    def reset(self) -> None:
        """Makes the next call start a new document.

        That is needed only if its prompt is the last call's with some of that call's unfinished
        output, which would otherwise be taken as the document's start.
        """
        self._rows.reset()
