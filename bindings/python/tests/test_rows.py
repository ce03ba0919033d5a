"""What the logits processor makes of the batches that `generate` shows it."""

import numpy as np
import pytest
from support import CLOSE, COMMA, END, OPEN, TRUE

from needle_aot import Grammar, Matcher, MatchError
from needle_aot._rows import Rows

START, ITEM, AFTER_ITEM, OVER = {OPEN}, {*b"tf]", TRUE}, {COMMA, CLOSE}, {END}


def step(rows: Rows, *batch: list[int], width: int = 300) -> list[set[int]]:
    allowed = rows.allowed(np.array(batch, np.int64), width)
    assert allowed.shape == (len(batch), width)
    return [set(np.flatnonzero(row)) for row in allowed]


def run(rows: Rows, prompt: list[int], *tokens: int) -> list[set[int]]:
    return [step(rows, [*prompt, *tokens[:count]])[0] for count in range(len(tokens) + 1)]


def test_beams_may_change_places_repeat_and_die(matcher: Matcher) -> None:
    rows = Rows([matcher])
    assert step(rows, [1], [1]) == [START, START]
    assert step(rows, [1, 7], [1, OPEN]) == [OVER, ITEM]
    assert step(rows, [1, OPEN, CLOSE], [1, OPEN, TRUE]) == [OVER, AFTER_ITEM]
    assert step(rows, [1, OPEN, TRUE, COMMA], [1, OPEN, CLOSE, END]) == [ITEM - {CLOSE}, OVER]


def test_a_row_that_has_ended_may_be_padded(matcher: Matcher) -> None:
    rows = Rows([matcher])
    batch = [1, OPEN, CLOSE, END, 0], [2, OPEN, TRUE, COMMA, TRUE]
    steps = [step(rows, *(row[:count] for row in batch)) for count in range(1, 6)]
    assert steps[-1] == [OVER, AFTER_ITEM]


def test_equal_prompts_keep_their_own_matchers(matcher: Matcher) -> None:
    empty = Matcher(Grammar.json_schema({"const": []}, spacing="compact"), matcher.vocab)
    rows = Rows([matcher, empty])
    step(rows, *[[1]] * 4)
    assert step(rows, *[[1, OPEN]] * 4) == [ITEM, ITEM, {CLOSE}, {CLOSE}]
    with pytest.raises(ValueError, match="2 matchers"):
        step(rows, [1], [2], [3])


@pytest.mark.parametrize(
    "prompt",
    [
        [1, 2],
        [1],
        [1, 2, 3],
        [5, 5, 5, 5, 5],
        [1, 2, OPEN, CLOSE, END],
        [1, 2, OPEN, CLOSE, END, 9],
    ],
)
def test_a_later_call_starts_anew(matcher: Matcher, prompt: list[int]) -> None:
    rows = Rows([matcher])
    assert run(rows, [1, 2], OPEN, CLOSE) == [START, ITEM, OVER]
    assert run(rows, prompt, OPEN, TRUE) == [START, ITEM, AFTER_ITEM]


def test_an_unfinished_output_goes_on_unless_it_is_reset(matcher: Matcher) -> None:
    rows = Rows([matcher])
    run(rows, [1], OPEN)
    assert step(rows, [1, OPEN, TRUE]) == [AFTER_ITEM]
    rows.reset()
    assert step(rows, [1, OPEN, TRUE, COMMA]) == [START]


def test_a_draft_may_be_taken_back_from_past_its_end(matcher: Matcher) -> None:
    rows = Rows([matcher])
    run(rows, [1], OPEN, TRUE, CLOSE, END)
    assert step(rows, [1, OPEN, TRUE, COMMA]) == [ITEM - {CLOSE}]
    assert step(rows, [1, OPEN, CLOSE]) == [OVER]


def test_a_setting_that_overrules_the_grammar_is_an_error(matcher: Matcher) -> None:
    with pytest.raises(MatchError, match="min_new_tokens"):
        run(Rows([matcher]), [1], OPEN, CLOSE, 0)


def test_a_model_may_have_fewer_logits_than_tokens(matcher: Matcher) -> None:
    assert step(Rows([matcher]), [1], width=100) == [START]
