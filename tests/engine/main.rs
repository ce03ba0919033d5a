//! The matcher and its masks, through the public API, against slow and independent oracles.
//!
//! Everything is seeded. `NEEDLE_ROUNDS=50` runs fifty times as many random cases.

mod api;
mod budgets;
mod capacity;
mod derived;
mod documents;
mod forced;
mod formats;
mod limits;
mod marks;
mod masks;
mod narrowed;
mod numbers;
mod outputs;
mod pitfalls;
mod rollback;
mod shortcuts;
mod support;
mod tags;
