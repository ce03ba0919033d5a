//! The keys and values at the start of a GGUF file. Reading stops before the tensors.
//!
//! Every length is held against what is left of the file before anything is allocated for it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use crate::tokenizer::table::ID_LIMIT;
use crate::tokenizer::{BYTE_LIMIT, TokenizerError, too_large};

const STRING: u32 = 8;
const ARRAY: u32 = 9;
/// Real files have under a hundred keys, and four lists about as long as their tokens.
const MOST_VALUES: u64 = 4 * ID_LIMIT;

pub enum Value {
    /// The bits of any number, or of a boolean.
    Number(u64),
    Text(Vec<u8>),
    Numbers(Vec<u64>),
    Texts(Vec<Vec<u8>>),
}

/// The values whose keys are `wanted`.
pub fn read(
    path: &Path,
    wanted: impl Fn(&str) -> bool,
) -> Result<HashMap<String, Value>, TokenizerError> {
    let file = File::open(path).map_err(|error| TokenizerError::io(path, error))?;
    let len = file.metadata().map_err(|error| TokenizerError::io(path, error))?.len();
    let mut reader = Reader { path, file: BufReader::new(file), at: 0, len, values: 0 };
    let (_magic, version) = (reader.number(4)?, reader.number(4)? as u32);
    match version {
        2 | 3 => {}
        _ if matches!(version.swap_bytes(), 1..=3) => {
            return Err(TokenizerError::unsupported(path, "big-endian numbers"));
        }
        _ => return Err(TokenizerError::unsupported(path, format!("GGUF version {version}"))),
    }
    let (_tensors, keys) = (reader.number(8)?, reader.count()?);
    let mut values = HashMap::new();
    for _ in 0..keys {
        let key = String::from_utf8_lossy(&reader.text(true)?).into_owned();
        values.extend(reader.value(wanted(&key))?.map(|value| (key, value)));
    }
    Ok(values)
}

struct Reader<'a> {
    path: &'a Path,
    file: BufReader<File>,
    at: u64,
    len: u64,
    /// The keys and the items of lists so far.
    values: u64,
}

impl Reader<'_> {
    /// `None` unless it is to be kept.
    fn value(&mut self, keep: bool) -> Result<Option<Value>, TokenizerError> {
        let value = match self.number(4)? as u32 {
            STRING => Value::Text(self.text(keep)?),
            ARRAY => match (self.number(4)? as u32, self.count()?) {
                (STRING, count) => {
                    let texts = (0..count).map(|_| self.text(keep));
                    Value::Texts(texts.collect::<Result<_, _>>()?)
                }
                (kind, count) => {
                    let width = self.width(kind)?;
                    let bytes = self.bytes(count * width as u64, keep)?;
                    Value::Numbers(bytes.chunks(width).map(little_endian).collect())
                }
            },
            kind => Value::Number(self.number(self.width(kind)?)?),
        };
        Ok(keep.then_some(value))
    }

    /// The bytes in a number of a type.
    fn width(&self, kind: u32) -> Result<usize, TokenizerError> {
        match kind {
            0 | 1 | 7 => Ok(1),
            2 | 3 => Ok(2),
            4..=6 => Ok(4),
            10..=12 => Ok(8),
            ARRAY => Err(TokenizerError::unsupported(self.path, "a list of lists")),
            _ => Err(self.damaged(format!("a value has the unknown type {kind}"))),
        }
    }

    fn count(&mut self) -> Result<u64, TokenizerError> {
        let count = self.number(8)?;
        self.values = self.values.saturating_add(count);
        if count > ID_LIMIT || self.values > MOST_VALUES {
            return Err(self.damaged(format!("a count of {count} goes over the limit")));
        }
        Ok(count)
    }

    fn number(&mut self, width: usize) -> Result<u64, TokenizerError> {
        self.claim(width as u64)?;
        let mut word = [0; 8];
        let read = self.file.read_exact(&mut word[..width]);
        read.map(|()| u64::from_le_bytes(word))
            .map_err(|error| TokenizerError::io(self.path, error))
    }

    fn text(&mut self, keep: bool) -> Result<Vec<u8>, TokenizerError> {
        let len = self.number(8)?;
        self.bytes(len, keep)
    }

    /// Empty unless they are to be kept.
    fn bytes(&mut self, len: u64, keep: bool) -> Result<Vec<u8>, TokenizerError> {
        self.claim(len)?;
        let mut bytes = vec![0; if keep { len as usize } else { 0 }];
        let read = if keep {
            self.file.read_exact(&mut bytes)
        } else {
            self.file.seek_relative(len as i64)
        };
        read.map(|()| bytes).map_err(|error| TokenizerError::io(self.path, error))
    }

    fn claim(&mut self, len: u64) -> Result<(), TokenizerError> {
        if len > self.len - self.at {
            return Err(self.damaged(format!("the file ends inside a value of {len} bytes")));
        }
        self.at += len;
        if self.at > BYTE_LIMIT { Err(too_large(self.path)) } else { Ok(()) }
    }

    fn damaged(&self, fault: String) -> TokenizerError {
        TokenizerError::damaged(self.path, format!("at byte {}, {fault}", self.at))
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}
