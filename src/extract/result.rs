//! A value, with what is known of each part of it.

use std::ops::Range;

use crate::extract::confidence::Signals;

/// What [`Needle::extract_with`](crate::Needle::extract_with) gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extraction<T> {
    /// The value.
    pub value: T,
    /// The chance that all the fields are right: the product of theirs. It is 0 where a server
    /// gives no logprobs, and so are theirs.
    pub confidence: f64,
    /// Its strings, numbers and booleans, in the order in which they were written.
    pub fields: Vec<Field>,
}

impl<T> Extraction<T> {
    /// The field at a path such as `items[2].price`.
    pub fn field(&self, path: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.path == path)
    }
}

/// One string, number or boolean of an [`Extraction`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Such as `items[2].price`. It is empty for the root.
    pub path: String,
    /// The bytes of the text that it comes from. A value that is open may have none.
    pub span: Option<Range<usize>>,
    /// The chance that it is right, from 0 to 1.
    pub confidence: f64,
    /// The text negates it, as in "don't book Friday". Such a value is returned only under a key that
    /// names an exclusion, or with [`allow_negated`](crate::Needle::allow_negated).
    pub is_negated: bool,
    pub(crate) signals: Signals,
}
