"""Schemas and vocabularies."""

import json
from types import SimpleNamespace

import pytest
from support import END, ROOT, SPECIAL, TOKENS, generates

from needle_aot import (
    BindError,
    Grammar,
    Matcher,
    Policy,
    ReadError,
    SchemaError,
    Vocab,
    VocabError,
)

PAIR = {"type": "object", "properties": {"a": {"type": "integer"}, "é": {"format": "date"}}}
TOKENIZER = ROOT / "examples/tokenizer.json"


@pytest.mark.parametrize(
    ("option", "text", "by_default"),
    [
        ({"any_order": True}, '{"é":1,"a":1}', False),
        ({"extra_keys": True}, '{"b":1}', False),
        ({"assert_formats": False}, '{"é":"soon"}', False),
        ({"spacing": "compact"}, '{"a": 1}', True),
        ({"spacing": "spaced"}, '{"a":1}', True),
    ],
)
def test_each_option_has_its_effect(
    vocab: Vocab, option: dict[str, object], text: str, by_default: bool
) -> None:
    assert generates(Grammar.json_schema(PAIR), vocab, text) == by_default
    assert generates(Grammar.json_schema(PAIR, **option), vocab, text) != by_default


def test_a_policy_can_be_changed(vocab: Vocab) -> None:
    grammar = Grammar.json_schema(PAIR)
    assert generates(grammar.with_policy(Policy(extra_keys=True)), vocab, '{"b":1}')
    with pytest.raises(ValueError, match="'flexible', 'spaced', 'compact'"):
        grammar.with_policy(Policy("tight"))


def test_references_lead_only_to_given_documents(vocab: Vocab) -> None:
    with pytest.raises(SchemaError, match=r"#/\$ref"):
        Grammar.json_schema({"$ref": "urn:pair"})
    grammar = Grammar.json_schema(
        {"$ref": "urn:pair"}, documents={"urn:no": False, "urn:pair": PAIR}
    )
    assert generates(grammar, vocab, '{"a":1}')


def test_a_schema_may_be_a_file_as_windows_saves_it() -> None:
    text = json.dumps(PAIR, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    with pytest.raises(ReadError, match="a"):
        Grammar.json_schema(text).validate('{"a": "one"}')


@pytest.mark.parametrize("text", ["", "{", "{}\0", "false", '{"type": 1}', "[" * 100_000])
def test_a_bad_schema_raises(text: str) -> None:
    with pytest.raises(SchemaError):
        Grammar.json_schema(text)


def test_a_grammar_says_how_it_is_made() -> None:
    with pytest.raises(TypeError, match="json_schema"):
        Grammar("{}")
    with pytest.raises(TypeError, match="str or bytes"):
        Grammar.json_schema(None)


def test_a_vocabulary_gives_its_tokens_back(vocab: Vocab) -> None:
    assert [vocab.token(token) for token in range(len(vocab))] == TOKENS
    assert Vocab(iter(TOKENS), range(300)[END::-1]).eos_ids == list(range(END + 1))
    assert Vocab(TOKENS, SPECIAL).eos_ids == [SPECIAL]


@pytest.mark.parametrize(
    ("tokens", "ends", "error", "message"),
    [
        (TOKENS, [], VocabError, "needs an end token"),
        (TOKENS, [260], VocabError, "260"),
        ([], [0], VocabError, "among the 0 tokens"),
        (TOKENS, [-1], ValueError, "-1"),
        (TOKENS, [END + 2**32], ValueError, "must be from"),
        ([b"a", "b"], [0], TypeError, "token 1"),
        ({b"a": 1, b"b": 0}, [0], TypeError, "id order"),
    ],
)
def test_bad_tokens_raise(tokens: object, ends: object, error: type, message: str) -> None:
    with pytest.raises(error, match=message):
        Vocab(tokens, ends)


def test_a_missing_byte_is_named() -> None:
    with pytest.raises(BindError, match="needs the byte"):
        Matcher(Grammar.json_schema(PAIR), Vocab([b"{", None], 1))


def test_a_tokenizer_file_is_read() -> None:
    vocab = Vocab.from_file(TOKENIZER)
    assert (vocab.token(32), vocab.eos_ids) == (b" ", [435])
    assert Vocab.from_file(str(TOKENIZER), "!").eos_ids == [33]
    with pytest.raises(VocabError, match=r"missing\.json"):
        Vocab.from_file(ROOT / "missing.json")


def test_a_tokenizer_of_transformers_is_read_through_its_backend() -> None:
    backend = SimpleNamespace(
        to_str=lambda: TOKENIZER.read_text("utf-8"),
        id_to_token={33: "!", 435: "<|endoftext|>"}.get,
    )
    tokenizer = SimpleNamespace(backend_tokenizer=backend, eos_token_id=435)
    assert Vocab.from_transformers(tokenizer).eos_ids == [435]
    assert Vocab.from_transformers(tokenizer, [435, 33]).eos_ids == [33, 435]
    with pytest.raises(VocabError, match="999"):
        Vocab.from_transformers(tokenizer, 999)
    with pytest.raises(TypeError, match="fast tokenizer"):
        Vocab.from_transformers("gpt2")
