"""Times steps and compilation from Rust, C and Python, beside the peers' wheels.

The engines take turns by blocks of MaskBench's schemas, and each pair is compared over the valid
instances of the schemas that both pass. It needs needle-aot, glrmask, llguidance and tiktoken.
"""

import argparse
import base64
import gc
import gzip
import json
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter_ns
from typing import Any

import glrmask
import llguidance
import llguidance.tiktoken
import numpy as np
import tiktoken
import tiktoken_ext.openai_public

import needle_aot

ROOT = Path(__file__).parents[2]
BLOCK = 25
END = 199_998
WORDS = END // 32 + 1

# As the harness of the Rust benchmarks has them.
Job = dict[str, Any]
Outcome = dict[str, Any]


@dataclass
class Engine:
    """An engine in this process."""

    compile: Callable[[str], Any]
    start: Callable[[Any], Any]
    step: Callable[[Any, int], object]
    is_complete: Callable[[Any], bool]

    def run(self, jobs: list[Job]) -> list[Outcome]:
        """A refused schema allows nothing."""
        return [self._run(job) for job in jobs]

    def _run(self, job: Job) -> Outcome:
        start = perf_counter_ns()
        try:
            compiled = self.compile(job["schema"])
        except ValueError:
            return {"allowed": []}
        compile_nanos, allowed, nanos, step = perf_counter_ns() - start, [], [], self.step
        for _, tokens in job["instances"]:
            state = self.start(compiled)
            try:
                for token in tokens:
                    start = perf_counter_ns()
                    is_refused = step(state, token) is False
                    nanos.append(perf_counter_ns() - start)
                    if is_refused:
                        return {"allowed": []}
            except ValueError:
                return {"allowed": []}
            allowed.append(self.is_complete(state))
        return {"compile_nanos": compile_nanos, "allowed": allowed, "step_nanos": nanos}


def needle(tokens: list[bytes], has_buffer: bool) -> Engine:
    """With one buffer for all its masks, or a new array for each."""
    vocab, mask = needle_aot.Vocab([*tokens, None], END), np.zeros(WORDS, np.int32)

    def into_buffer(matcher: needle_aot.Matcher, token: int) -> None:
        matcher.mask(mask)
        matcher.advance(token)

    def into_new(matcher: needle_aot.Matcher, token: int) -> None:
        matcher.mask()
        matcher.advance(token)

    return Engine(
        lambda text: needle_aot.Matcher(
            needle_aot.Grammar.json_schema(text, extra_keys=True), vocab
        ),
        needle_aot.Matcher.fork,
        into_buffer if has_buffer else into_new,
        needle_aot.Matcher.is_complete,
    )


def glr(tokens: list[bytes]) -> Engine:
    """GLRMask, into a buffer: its `mask()` is a slower array of booleans."""
    vocab, mask = glrmask.Vocab.from_id_to_bytes(dict(enumerate(tokens))), np.zeros(WORDS, np.int32)

    def step(state: glrmask.ConstraintState, token: int) -> object:
        state.fill_mask(mask)
        return state.commit_token(token)

    return Engine(
        lambda text: glrmask.Grammar.from_json_schema(text).compile(vocab),
        glrmask.Constraint.start,
        step,
        glrmask.ConstraintState.is_accepting,
    )


def llg(encoding: tiktoken.Encoding) -> Engine:
    """llguidance, by its fastest way: a raw pointer that is taken once."""
    tokenizer = llguidance.tiktoken.lltokenizer_from_encoding(encoding)
    mask = np.zeros(WORDS, np.int32)
    pointer = mask.ctypes.data

    def compile_schema(text: str) -> llguidance.LLMatcher:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(text)
        if (matcher := llguidance.LLMatcher(tokenizer, grammar, log_level=0)).is_error():
            raise ValueError(matcher.get_error())
        return matcher

    def step(matcher: llguidance.LLMatcher, token: int) -> object:
        matcher.unsafe_compute_mask_ptr(pointer, mask.nbytes)
        return matcher.consume_token(token)

    def start(matcher: llguidance.LLMatcher) -> llguidance.LLMatcher:
        # Not a copy, so that later instances gain from the lexer states of earlier ones.
        matcher.reset()
        return matcher

    return Engine(compile_schema, start, step, llguidance.LLMatcher.is_accepting)


def o200k() -> tuple[list[bytes], tiktoken.Encoding]:
    """From the file in the crate tiktoken-rs, so that nothing is downloaded."""
    metadata = subprocess.check_output(["cargo", "metadata", "--format-version=1"], cwd=ROOT)
    (crate,) = (it for it in json.loads(metadata)["packages"] if it["name"] == "tiktoken-rs")
    lines = Path(crate["manifest_path"]).with_name("assets").joinpath("o200k_base.tiktoken")
    tokens = [base64.b64decode(line.split()[0]) for line in lines.read_text().splitlines()]
    ranks = {token: rank for rank, token in enumerate(tokens)}
    tiktoken_ext.openai_public.load_tiktoken_bpe = lambda *_, **__: ranks
    settings = tiktoken_ext.openai_public.o200k_base() | {"special_tokens": {"<|endoftext|>": END}}
    return tokens, tiktoken.Encoding(**settings)


def compare(outcomes: dict[str, list[Outcome]], first: str, second: str) -> None:
    """Prints how many times as long the first engine takes."""
    both = zip(outcomes[first], outcomes[second], strict=True)
    pairs = [pair for pair in both if all(it["allowed"] and all(it["allowed"]) for it in pair)]
    steps = [np.concatenate([pair[side]["step_nanos"] for pair in pairs]) for side in (0, 1)]
    compiles = [np.array([pair[side]["compile_nanos"] for pair in pairs]) for side in (0, 1)]
    print(f"\n{first} / {second}, in µs: {len(pairs)} schemas, {len(steps[0])} steps")
    for kind, times in ("step", steps), ("compile and bind", compiles):
        for name, quantile in ("mean", None), ("p50", 0.5), ("p99", 0.99):
            a, b = (
                np.quantile(it, quantile) / 1e3 if quantile else it.mean() / 1e3 for it in times
            )
            print(f"{kind:<18}{name:<6}{a:>12.2f}{b:>12.2f}{a / b:>9.2f}")


def main() -> None:
    """Runs every engine, and prints the ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schemas", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data")
    arguments = parser.parse_args()

    tokens, encoding = o200k()
    with gzip.open(arguments.data / "maskbench.jsonl.gz") as file:
        lines = random.Random(arguments.seed).sample(file.readlines(), arguments.schemas)
    jobs = [
        {
            "schema": case["schema"],
            "instances": [
                (True, encoding.encode_ordinary(it["text"])) for it in case["tests"] if it["valid"]
            ],
        }
        for case in map(json.loads, lines)
    ]

    command = ["cargo", "run", "--release", "--quiet", "--package", "needle-benches"]
    command += ["--features", "c", "--bin", "rust_and_c"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as native:

        def ask(name: str, block: list[Job]) -> list[Outcome]:
            print(json.dumps([name, block]), file=native.stdin, flush=True)
            return json.loads(native.stdout.readline())

        print(json.dumps({"bytes": [*map(list, tokens), None], "end": END}), file=native.stdin)
        engines = [
            ("Rust", lambda block: ask("Rust", block)),
            ("C", lambda block: ask("C", block)),
            ("mask(out)", needle(tokens, has_buffer=True).run),
            ("mask()", needle(tokens, has_buffer=False).run),
            ("GLRMask", glr(tokens).run),
            ("llguidance", llg(encoding).run),
        ]
        outcomes: dict[str, list[Outcome]] = {name: [] for name, _ in engines}
        gc.disable()
        for start in range(0, len(jobs), BLOCK):
            # So that none is always the first on cold caches.
            engines.reverse()
            for name, run in engines:
                outcomes[name] += run(jobs[start : start + BLOCK])

    compare(outcomes, "C", "Rust")
    for ours in "mask(out)", "mask()":
        compare(outcomes, ours, "Rust")
        compare(outcomes, "GLRMask", ours)
        compare(outcomes, "llguidance", ours)


if __name__ == "__main__":
    main()
