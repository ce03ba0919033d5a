//! Tools and the agent, with a scripted model.

mod checks;
mod completion;
mod confirmation;
mod declaring;
mod evidence;
mod guided;
mod intent;
mod proposals;
mod retrieval;
mod running;
mod scripted;
