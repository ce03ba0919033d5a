"""The logits processor on SmolLM2-135M-Instruct. These run where transformers is installed."""

import json
from typing import Any

import pytest

from needle_aot import CallFormat, Grammar, Matcher, ToolChoice, Vocab

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from needle_aot.transformers import LogitsProcessor  # noqa: E402

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
tokenizer = transformers.AutoTokenizer.from_pretrained(NAME, padding_side="left")
model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
VOCAB = Vocab.from_transformers(tokenizer)
CITY = Grammar.json_schema(
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    spacing="spaced",
)
# Every test uses it again.
PROCESSOR = LogitsProcessor(Matcher(CITY, VOCAB, budget=15))


def generate(countries: list[str], processor: LogitsProcessor, **options: object) -> list[Any]:
    chats = [[{"role": "user", "content": f"The capital of {it}, as JSON:"}] for it in countries]
    inputs = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
    )
    torch.manual_seed(0)
    output = model.generate(**inputs, logits_processor=[processor], max_new_tokens=80, **options)
    return list(output[:, inputs["input_ids"].shape[1] :])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"do_sample": True, "temperature": 3.0, "num_return_sequences": 2},
        {"num_beams": 3, "num_return_sequences": 3},
    ],
)
def test_every_row_of_a_batch_is_valid(options: dict[str, object]) -> None:
    for row in generate(["France", "the United Kingdom"], PROCESSOR, **options):
        CITY.validate(tokenizer.decode(row, skip_special_tokens=True))


@pytest.mark.parametrize("options", [{"assistant_model": model}, {"prompt_lookup_num_tokens": 4}])
def test_drafts_do_not_change_the_answer(options: dict[str, object]) -> None:
    (plain,), (drafted,) = (generate(["France"], PROCESSOR, **it) for it in [{}, options])
    assert drafted.tolist() == plain.tolist()
    assert json.loads(tokenizer.decode(plain, skip_special_tokens=True)) == {"city": "Paris"}


def test_a_required_call_is_read_back() -> None:
    calls = CallFormat("smollm2", special_tokens=tokenizer.get_added_vocab())
    matcher = Matcher(
        calls.grammar({"visit": CITY}), VOCAB, budget=79, tool_choice=ToolChoice.only("visit")
    )
    (row,) = generate(["France"], LogitsProcessor(matcher))
    (call,) = calls.read(calls.decode(VOCAB, row)).calls
    assert call.name == "visit"
    CITY.validate(call.arguments)
