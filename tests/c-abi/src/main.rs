//! The tests are in main.c.

#![no_main]

needle::include_schemas!();

mod with_masks {
    needle::include_schemas!("with_masks");
}
