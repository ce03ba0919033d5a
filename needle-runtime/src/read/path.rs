//! Finds the path to an offset, by scanning the text before it, which has been read as JSON.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Reader;
use super::json::Quoted;

enum Step<'a> {
    Index(usize),
    /// `None` until the member's key has been read.
    Key(Option<Cow<'a, str>>),
}

/// The path of the value at `offset`. A key stands for its value, a bracket for its container.
pub fn at(text: &str, start: usize, offset: usize) -> String {
    scan(&mut Reader::new(text, start), &mut Vec::new(), offset)
}

/// Gives the paths of strings, numbers and words by their offsets, which must ascend, in one scan.
#[doc(hidden)]
pub fn scalar_paths(text: &str) -> impl FnMut(usize) -> String {
    let (mut reader, mut steps) = (Reader::new(text, 0), Vec::new());
    move |offset| scan(&mut reader, &mut steps, offset)
}

fn scan<'a>(reader: &mut Reader<'a>, steps: &mut Vec<Step<'a>>, offset: usize) -> String {
    while let Some(byte) = reader.byte().filter(|_| reader.at <= offset) {
        let is_before = reader.at < offset;
        match (byte, steps.last_mut()) {
            (b'"', last) => {
                let Ok(string) = reader.string() else { break };
                if let Some(Step::Key(key @ None)) = last {
                    *key = Some(string);
                }
                continue;
            }
            (b'[', _) if is_before => steps.push(Step::Index(0)),
            (b'{', _) if is_before => steps.push(Step::Key(None)),
            (b']' | b'}', _) => drop(steps.pop()),
            (b',', Some(Step::Index(index))) if is_before => *index += 1,
            (b',', Some(Step::Key(key))) if is_before => *key = None,
            _ => {}
        }
        reader.at += 1;
    }

    let mut path = String::new();
    for step in steps {
        match step {
            Step::Index(index) => path += &format!("[{index}]"),
            Step::Key(None) => break,
            Step::Key(Some(key)) => push_key(&mut path, key),
        }
    }
    path
}

/// Extends a path by the key of a member.
#[doc(hidden)]
pub fn push_key(path: &mut String, key: &str) {
    if key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return *path += &format!("[{}]", Quoted(key));
    }
    path.extend((!path.is_empty()).then_some('.'));
    *path += key;
}
