"""Formats and tool calls."""

import pytest
from support import END, SPECIAL, generates, ids

from needle_aot import (
    Call,
    CallFormat,
    ChoiceError,
    Format,
    FormatError,
    Grammar,
    Marker,
    Matcher,
    Policy,
    ReadError,
    Reply,
    ToolChoice,
    Vocab,
)

FLAG = Grammar.json_schema({"type": "boolean"})
TOOLS = {"dim": Grammar.json_schema({"type": "object"}), "lock": FLAG}


def test_a_format_is_its_parts(vocab: Vocab) -> None:
    grammar = Format.sequence(
        [
            Format.text_until(":"),
            Format.repeat(FLAG, ";", at_least=1, at_most=2),
            Format.optional(Format.choice(["!", Format.marker("?")])),
        ]
    ).grammar()
    assert all(generates(grammar, vocab, text) for text in ["é:true", ":true;false!", ":true?"])
    assert not any(generates(grammar, vocab, text) for text in ["a:", ":true;true;true"])


def test_reasoning_closes_at_its_budget(vocab: Vocab) -> None:
    parts = [Format.reasoning_until(Marker("</think>", SPECIAL)), Format.token(SPECIAL)]
    matcher = Matcher(Format.sequence(parts).grammar(), vocab)
    matcher.set_reasoning_budget(1)
    matcher.advance(ord("a"))
    assert matcher.is_reasoning()
    assert not matcher.allows(ord("a"))
    matcher.advance(SPECIAL)
    assert ids(matcher.mask()) == {SPECIAL}


def test_a_bad_format_raises() -> None:
    with pytest.raises(FormatError, match="ambiguous"):
        Format.sequence([Format.text(), FLAG]).grammar()
    with pytest.raises(FormatError, match="range"):
        Format.repeat("a", at_least=2, at_most=1).grammar()
    with pytest.raises(TypeError, match="not int"):
        Format.sequence([1])
    with pytest.raises(ValueError, match="'hermes'"):
        CallFormat("qwen")
    with pytest.raises(FormatError, match="two tools"):
        CallFormat("json").grammar([("a", FLAG), ("a", FLAG)])


@pytest.mark.parametrize(
    ("style", "start"),
    [
        ("json", '[{"name": '),
        ("hermes", '<tool_call>\n{"name": '),
        ("smollm2", '<tool_call>[{"name": '),
        ("llama3", '{"name": "dim", "parameters"'),
        ("mistral", "[TOOL_CALLS]"),
        ("needle2", '<tool_call>[{"name":"'),
    ],
)
def test_what_a_style_writes_it_generates_and_reads(vocab: Vocab, style: str, start: str) -> None:
    calls = CallFormat(style)
    reply = Reply(calls=(Call("dim", "{}", "abc123XYZ" if style == "mistral" else None),))
    text = "".join(it if isinstance(it, str) else it.text for it in calls.write(reply))
    assert text.startswith(start)
    assert generates(calls.grammar(TOOLS), vocab, text)
    assert calls.read(text) == reply


def test_a_marker_may_be_a_token(vocab: Vocab) -> None:
    special = {"<pad>": 0, "<tool_call>": SPECIAL}
    calls = CallFormat(
        "hermes", reasoning="opened", policy=Policy("compact"), special_tokens=special
    )
    thought = "é\0" * 200
    call = b'\n{"name":"lock","arguments":true}\n</tool_call>'
    tokens = [*f"{thought}</think>Yes.".encode(), SPECIAL, *call, END]
    assert Matcher(calls.grammar(TOOLS), vocab).check_draft(tokens) == len(tokens)
    reply = calls.read(calls.decode(vocab, tokens))
    assert reply == Reply(thought, "Yes.", (Call("lock", "true"),))
    markers = [piece for piece in calls.write(reply) if isinstance(piece, Marker)]
    assert markers[2:] == [Marker("<tool_call>", SPECIAL), Marker("</tool_call>")]


def test_a_cut_reply_is_read_only_on_request() -> None:
    text = '[{"name": "lock", "arguments": true}, {"na'
    assert CallFormat("json").read(text, partial=True).calls == (Call("lock", "true"),)
    assert CallFormat("json").read("[]") == Reply()
    with pytest.raises(ReadError):
        CallFormat("json").read(text)


@pytest.mark.parametrize(
    ("choice", "allowed"),
    [
        (ToolChoice.auto(), {"", "answer", "dim", "lock", "both"}),
        (ToolChoice.auto().without_answer(), {"", "dim", "lock", "both"}),
        (ToolChoice.auto().among([]), {"", "answer"}),
        (ToolChoice.none(), {"", "answer"}),
        (ToolChoice.required().at_most(1), {"dim", "lock"}),
        (ToolChoice.required().among("dim"), {"dim"}),
        (ToolChoice.only("lock"), {"lock"}),
    ],
)
def test_a_choice_allows_its_replies(vocab: Vocab, choice: ToolChoice, allowed: set[str]) -> None:
    dim = '<tool_call>\n{"name": "dim", "arguments": {}}\n</tool_call>'
    lock = '<tool_call>\n{"name": "lock", "arguments": true}\n</tool_call>'
    replies = {"": "", "answer": "No.", "dim": dim, "lock": lock, "both": f"{dim}\n{lock}"}
    matcher = Matcher(CallFormat("hermes").grammar(TOOLS), vocab, tool_choice=choice)
    drafts = {name: [*text.encode(), END] for name, text in replies.items()}
    assert {name for name, it in drafts.items() if matcher.check_draft(it) == len(it)} == allowed


def test_a_tool_is_forbidden_by_its_name(vocab: Vocab) -> None:
    matcher = Matcher(CallFormat("json").grammar(TOOLS), vocab)
    matcher.advance_bytes('[{"name": "')
    matcher.forbid_tool("dim")
    assert ids(matcher.mask()) == {ord("l")}
    for name in "lock", "open":
        with pytest.raises(ChoiceError):
            matcher.forbid_tool(name)
