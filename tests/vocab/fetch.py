"""Gathers the real tokenizers of real.rs into the folder that is named on the command line."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from transformers import LlamaTokenizer

HUB = {
    "smollm": ("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer_config.json"),
    "gpt2": ("openai-community/gpt2", "config.json"),
    "xlm-roberta": ("FacebookAI/xlm-roberta-base", "config.json"),
}


def copy_tiktoken_files(out: Path) -> None:
    command = ["cargo", "metadata", "--locked", "--format-version=1"]
    packages = json.loads(subprocess.check_output(command))["packages"]
    manifest = next(it["manifest_path"] for it in packages if it["name"] == "tiktoken-rs")
    for file in Path(manifest).parent.glob("assets/*.tiktoken"):
        shutil.copy(file, out)


def convert_mistral(folder: Path) -> None:
    """Makes a tokenizer.json of a SentencePiece model, as transformers does for the hub."""
    model = distribution("mistral-common").locate_file("mistral_common/data/tokenizer.model.v1")
    folder.mkdir()
    shutil.copy(str(model), folder / "tokenizer.model")
    LlamaTokenizer.from_pretrained(folder).save_pretrained(folder)


def write_gguf(folder: Path, kind: str, pre: str) -> None:
    """Writes a GGUF with no weights. A SentencePiece one comes from the model, not from the JSON."""
    writer = gguf.GGUFWriter(folder / "vocab.gguf", "llama")
    writer.add_tokenizer_model(kind)
    writer.add_tokenizer_pre(pre)
    if kind == "llama":
        pieces, scores, types = zip(*gguf.vocab.SentencePieceVocab(folder).all_tokens())
        writer.add_token_scores(scores)
    else:
        file = json.loads((folder / "tokenizer.json").read_text())
        pieces = tuple(sorted(file["model"]["vocab"], key=file["model"]["vocab"].get))
        added = {token["content"] for token in file["added_tokens"]}
        control, normal = gguf.TokenType.CONTROL, gguf.TokenType.NORMAL
        types = tuple(control if piece in added else normal for piece in pieces)
    writer.add_token_list(pieces)
    writer.add_token_types(types)
    gguf.SpecialVocab(folder, load_merges=kind == "gpt2").add_to_gguf(writer)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def main(out: Path) -> None:
    for name, (model, config) in HUB.items():
        (out / name).mkdir(parents=True)
        for file in ["tokenizer.json", config]:
            shutil.copy(hf_hub_download(model, file), out / name / file)
    copy_tiktoken_files(out)
    convert_mistral(out / "mistral")
    write_gguf(out / "smollm", "gpt2", "smollm")
    write_gguf(out / "mistral", "llama", "default")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
