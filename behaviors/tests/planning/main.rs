//! The planner, through its public interface.

mod chance;
mod reading;
mod repairing;
mod solving;
