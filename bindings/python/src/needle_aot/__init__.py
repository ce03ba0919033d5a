"""Token masks that hold a language model to a JSON Schema or a format of tool calls.

Make one `Vocab` for each model, one `Grammar` for each schema, and a `Matcher` for each document:

    matcher = Matcher(Grammar.json_schema(text), Vocab(token_bytes, eos_ids))
    while not matcher.has_ended():
        matcher.advance(sample(model.next_logits(), matcher.mask()))

`needle_aot.transformers` has a logits processor for that library.
"""

from ._calls import Call, CallFormat, Reply
from ._choice import ToolChoice
from ._errors import (
    BindError,
    ChoiceError,
    FormatError,
    MatchError,
    NeedleError,
    ReadError,
    SchemaError,
    VocabError,
)
from ._format import Format, Marker
from ._grammar import Grammar, Policy
from ._matcher import Matcher, fill_masks
from ._vocab import Vocab

__all__ = [
    "BindError",
    "Call",
    "CallFormat",
    "ChoiceError",
    "Format",
    "FormatError",
    "Grammar",
    "Marker",
    "MatchError",
    "Matcher",
    "NeedleError",
    "Policy",
    "ReadError",
    "Reply",
    "SchemaError",
    "ToolChoice",
    "Vocab",
    "VocabError",
    "fill_masks",
]
