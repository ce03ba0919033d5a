//! The program is main.c. This file only defines what `shop.h` declares.
//!
//! `cargo run -p c-caller`

#![no_main]

needle::include_schemas!();
