//! Planning, deliberation and learning, through their public interfaces.

mod chance;
mod classical;
mod deliberating;
mod learning;
mod reading;
mod repairing;
mod solving;
