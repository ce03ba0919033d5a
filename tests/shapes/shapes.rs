//! The derive against serde and an independent validator, over many shapes of type.

#![forbid(unsafe_code)]
#![deny(clippy::pedantic)]

mod agreement;
mod newtypes;
mod quick_paths;
mod reading;
mod schemas;
mod sets;
mod snapshots;
mod strings;
mod table;
mod types;
