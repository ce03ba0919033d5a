//! Finds the repeats among an object's keys, or among the items of a unique array.

use alloc::borrow::Cow;

use hashbrown::HashSet;

use super::{Key, ReadError, ReadErrorKind, Reader, json};

/// Up to this many texts are compared one by one, which is quicker than hashing them.
const FEW: usize = 8;

/// The keys or items met so far. Free until the first one.
#[derive(Default)]
pub(crate) struct Seen<'a> {
    few: Option<([&'a str; FEW], usize)>,
    others: Option<HashSet<Cow<'a, str>>>,
}

impl<'a> Seen<'a> {
    pub(super) fn is_new(&mut self, text: Cow<'a, str>) -> bool {
        let (few, count) = self.few.get_or_insert(([""; FEW], 0));
        match (text, &mut self.others) {
            (text, _) if few[..*count].contains(&&*text) => false,
            (Cow::Borrowed(text), None) if *count < FEW => {
                few[*count] = text;
                *count += 1;
                true
            }
            (text, others) => others.get_or_insert_default().insert(text),
        }
    }

    pub(crate) fn key(&mut self, key: &Key<'a>) -> Result<(), ReadError> {
        if self.is_new(key.name.clone()) { Ok(()) } else { Err(key.repeated()) }
    }

    /// Notes the value that `reader` has read since `start`.
    pub(crate) fn item(&mut self, reader: &Reader<'a>, start: usize) -> Result<(), ReadError> {
        if self.is_new(json::canonical(&reader.text[start..reader.at])?) {
            return Ok(());
        }
        Err(ReadError::new(start, ReadErrorKind::RepeatedItem))
    }
}
