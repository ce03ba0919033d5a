"""A small vocabulary: each byte, two longer tokens, a special one and an end."""

import pytest
from support import END, TOKENS

from needle_aot import Grammar, Matcher, Vocab


@pytest.fixture(scope="session")
def vocab() -> Vocab:
    return Vocab(TOKENS, [END])


@pytest.fixture
def matcher(vocab: Vocab) -> Matcher:
    """For lists of up to three booleans."""
    schema = {"type": "array", "items": {"type": "boolean"}, "maxItems": 3}
    return Matcher(Grammar.json_schema(schema, spacing="compact"), vocab)
