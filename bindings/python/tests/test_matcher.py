"""Matchers, used and misused."""

import copy
import gc
import json
import pickle
import random
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import CLOSE, COMMA, END, OPEN, ROOT, TOKENS, TRUE, ids

from needle_aot import Grammar, Matcher, MatchError, Vocab, fill_masks


@pytest.mark.parametrize("seed", range(5))
def test_random_walks_agree_in_every_form_and_end_validly(vocab: Vocab, seed: int) -> None:
    grammar = Grammar.json_schema((ROOT / "examples/baked-schema/schemas/receipt.json").read_text())
    matcher, draw, text = Matcher(grammar, vocab, budget=100), random.Random(seed), b""
    while not matcher.has_ended():
        allowed = ids(matcher.mask())
        assert allowed == {token for token in range(len(vocab)) if matcher.allows(token)}
        logits = np.zeros(len(vocab) + 3, np.float32)
        matcher.mask_logits(logits)
        assert set(np.flatnonzero(logits == 0)) == allowed
        matcher.advance(token := draw.choice(sorted(allowed)))
        text += vocab.token(token) or b""
    grammar.validate(text)
    assert json.loads(text)["items"]


def test_a_kept_mask_is_not_overwritten(matcher: Matcher) -> None:
    first = matcher.mask()
    assert (first.dtype, first.shape) == (np.int32, (matcher.vocab.mask_words,))
    matcher.advance(np.int64(OPEN))
    assert ids(matcher.mask()) == {*b"tf]", TRUE}
    assert ids(first) == {OPEN}


def test_a_given_buffer_is_filled_and_its_padding_cleared(matcher: Matcher) -> None:
    batch = np.full((3, 12), -1, np.int32)
    row = batch[1]
    assert matcher.mask(row) is row
    assert ids(row) == {OPEN}
    assert (batch[[0, 2]] == -1).all()


def test_a_batch_has_a_row_for_each_matcher(matcher: Matcher) -> None:
    fork = matcher.fork()
    fork.advance(OPEN)
    assert (fill_masks([matcher, fork]) == [matcher.mask(), fork.mask()]).all()
    out = fill_masks([fork], np.full((2, 10), -1, np.int32))
    assert ids(out[0]) == ids(fork.mask())
    assert (out[1] == -1).all()
    assert fill_masks([]).shape == (0, 0)
    with pytest.raises(ValueError, match="needs 30"):
        fill_masks([fork] * 3, out)
    with pytest.raises(TypeError, match="must be a Matcher"):
        fill_masks([matcher.vocab])


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.zeros(9, np.int64), "array of int32"),
        (np.zeros(9, np.dtype(np.int32).newbyteorder()), "array of int32"),
        ([0] * 9, "not list"),
        (np.zeros(8, np.int32), "needs 9"),
        (np.zeros(0, np.int32), "needs 9"),
        (np.zeros((9, 9), np.int32), "1-dimensional"),
        (np.zeros(18, np.int32)[::2], "contiguous"),
        (np.zeros(9, np.int32)[::-1], "contiguous"),
        (np.frombuffer(bytes(36), np.int32), "writable"),
        (np.frombuffer(bytearray(37), np.int32, offset=1), "aligned"),
    ],
)
def test_a_wrong_buffer_is_refused_untouched(matcher: Matcher, out: object, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        matcher.mask(out)
    assert not np.any(out)


def test_a_proxy_is_not_taken_for_its_array(matcher: Matcher) -> None:
    array = np.zeros(9, np.int32)
    with pytest.raises(TypeError, match="numpy array"):
        matcher.mask(weakref.proxy(array))


def test_wrong_logits_are_refused(matcher: Matcher) -> None:
    with pytest.raises(TypeError, match="float32"):
        matcher.mask_logits(np.zeros(260))
    with pytest.raises(ValueError, match="needs 260"):
        matcher.mask_logits(np.zeros(259, np.float32))


@pytest.mark.parametrize("token", [-1, 260, OPEN + 2**32, OPEN - 2**32, OPEN + 2**64])
def test_an_unknown_id_is_not_taken_for_another(matcher: Matcher, token: int) -> None:
    for method in matcher.advance, matcher.allows, matcher.budget_blocks:
        with pytest.raises(MatchError, match=f"token {token} is not among"):
            method(token)
    assert matcher.check_draft([token]) == 0
    assert ids(matcher.mask()) == {OPEN}


@pytest.mark.parametrize("token", [91.0, "[", b"[", None])
def test_a_token_is_an_integer(matcher: Matcher, token: object) -> None:
    with pytest.raises(TypeError):
        matcher.advance(token)


def test_a_refusal_changes_nothing(matcher: Matcher) -> None:
    with pytest.raises(MatchError, match="token 93 is not allowed"):
        matcher.advance(CLOSE)
    with pytest.raises(MatchError, match="offset 1"):
        matcher.advance_bytes(b"[\0")
    assert ids(matcher.mask()) == {OPEN}


def test_a_draft_is_checked_and_taken_back_over_the_end(matcher: Matcher) -> None:
    draft = np.array([OPEN, TRUE, CLOSE, END, COMMA])
    assert matcher.check_draft(draft) == 4
    matcher.set_rollback_window(3)
    for token in draft[:4]:
        matcher.advance(token)
    assert matcher.has_ended()
    assert ids(matcher.mask()) == {END}
    for count in 4, 2**32, 2**64:
        with pytest.raises(MatchError, match="cannot take back"):
            matcher.rollback(count)
    with pytest.raises(ValueError, match="negative"):
        matcher.rollback(-1)
    matcher.rollback(2)
    assert not matcher.is_complete()
    assert ids(matcher.mask()) == {COMMA, CLOSE}


def test_forced_text_may_be_long(vocab: Vocab) -> None:
    matcher = Matcher(Grammar.json_schema({"const": "true" * 300}), vocab)
    assert matcher.forced_bytes() == b'"' + b"true" * 300 + b'"'
    assert matcher.forced_tokens() == [*b'"', *[TRUE] * 300, *b'"', END]
    assert matcher.forced_tokens(str.encode) == [*matcher.forced_bytes(), END]


def test_an_encoder_may_be_wrong_raise_or_move_the_matcher(vocab: Vocab) -> None:
    matcher = Matcher(Grammar.json_schema({"const": True}), vocab)
    assert matcher.forced_tokens(lambda _: [OPEN] * 1000) == [TRUE, END]
    with pytest.raises(json.JSONDecodeError):
        matcher.forced_tokens(lambda text: json.loads(text[1:]))
    assert matcher.forced_tokens(lambda _: matcher.advance(TRUE) or b"true") == [*b"true", END]


def test_a_budget_narrows_the_mask(matcher: Matcher) -> None:
    assert matcher.min_budget() == 2
    with pytest.raises(MatchError, match="too small"):
        matcher.set_budget(1)
    matcher.set_budget(2**70)
    matcher.set_budget(3)
    matcher.advance(OPEN)
    assert ids(matcher.mask()) == {TRUE, CLOSE}
    assert matcher.budget_blocks(ord("t"))


def test_copies_go_on_by_themselves_and_pickling_is_refused(matcher: Matcher) -> None:
    for other in matcher.fork(), copy.copy(matcher), copy.deepcopy([matcher])[0]:
        other.advance(OPEN)
    assert ids(matcher.mask()) == {OPEN}
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(matcher)


def test_masks_are_built_once_and_go_with_their_vocabulary() -> None:
    grammar, vocab = Grammar.json_schema('{"const": true}'), Vocab(TOKENS, END)
    matcher = Matcher(grammar, vocab)
    constraint = grammar._constraints[vocab]
    Matcher(grammar, vocab)
    assert grammar._constraints[vocab] is constraint
    del vocab, matcher
    gc.collect()
    assert not grammar._constraints


def test_swapped_arguments_are_refused(vocab: Vocab) -> None:
    with pytest.raises(TypeError, match="grammar must be a Grammar, not Vocab"):
        Matcher(vocab, Grammar.json_schema(True))


def test_threads_that_share_a_matcher_lose_no_step(vocab: Vocab) -> None:
    matcher = Matcher(Grammar.json_schema({"type": "string", "maxLength": 8000}), vocab)
    matcher.advance(ord('"'))

    def write(letter: int) -> None:
        for _ in range(2000):
            matcher.mask()
            matcher.advance(letter)
            with pytest.raises(MatchError, match=f"token {letter - 97} "):
                matcher.fork().advance(letter - 97)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, b"abcd"))
    finally:
        sys.setswitchinterval(interval)
    assert ids(matcher.mask()) == {ord('"')}
