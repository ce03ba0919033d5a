//! The remote back end, against a mock on loopback and, if one is named, a real server.

#[cfg(feature = "cli")]
mod batches;
mod calls;
mod coercion;
#[cfg(feature = "cli")]
mod command;
mod extraction;
mod faults;
mod history;
mod mock;
mod real;
mod replies;
mod schemas;
