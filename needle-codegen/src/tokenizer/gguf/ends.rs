//! The tokens at which llama.cpp stops generating.
//!
//! A GGUF often names only one of them, and llama.cpp knows the others by their text. A loop on
//! llama.cpp stops at each, so none may be allowed inside a document.

use std::collections::HashMap;

use crate::tokenizer::table::Table;

const ENDS: [&str; 22] = [
    "</s>",
    "<EOT>",
    "<end_of_turn>",
    "<end_of_utterance>",
    "<eos>",
    "<turn|>",
    "<|call|>",
    "<|calls|>",
    "<|end_of_text|>",
    "<|endoftext|>",
    "<|end|>",
    "<|eom_id|>",
    "<|eot_id|>",
    "<|flush|>",
    "<|im_end|>",
    "<|return|>",
    "<|tool_response>",
    "<｜end▁of▁sentence｜>",
    "[EOS]",
    "[EOT]",
    "[e~[",
    "_<EOT>",
];

/// The roles that end the output, and the names that fill each if the file does not.
const ROLES: [(&str, &[&str]); 6] = [
    ("eos", &[]),
    ("eot", &[]),
    ("eom", &[]),
    ("fim_pad", &["<|fim_pad|>", "<fim-pad>", "<fim_pad>", "<PAD>", "[PAD]"]),
    ("fim_rep", &["<|fim_repo|>", "<|repo_name|>", "<fim-repo>", "<REPO>", "<reponame>"]),
    ("fim_sep", &["<|file_sep|>"]),
];

/// `given` is the id that the file has for a role.
pub fn find(table: &Table<'_>, given: impl Fn(&str) -> Option<u32>) -> Vec<u32> {
    let bracketed = table.names.iter().filter(|(name, _)| name.starts_with(['<', '[', '_']));
    let ids: HashMap<&str, u32> = bracketed.map(|(name, id)| (name.as_str(), *id)).collect();
    let id = |name: &&str| ids.get(name).copied();
    let by_role =
        ROLES.iter().filter_map(|(role, names)| given(role).or_else(|| names.iter().find_map(id)));
    let ends: Vec<u32> = by_role.chain(ENDS.iter().filter_map(id)).collect();

    let has = |names: &[&str]| names.iter().filter_map(id).any(|id| ends.contains(&id));
    // In these families `<|end|>` closes only a part of the answer, or `</s>` is an HTML tag.
    let exceptions = [
        ("<|end|>", has(&["<|call|>", "<|calls|>"]) && has(&["<|return|>", "<|flush|>"])),
        ("</s>", has(&["<|tool_response>", "<|plamo:eos|>"])),
    ];
    let is_excepted = |end| exceptions.iter().any(|(name, holds)| *holds && id(name) == Some(end));
    ends.iter().copied().filter(|&end| !is_excepted(end)).collect()
}
