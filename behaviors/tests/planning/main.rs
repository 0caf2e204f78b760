//! The planner, through its public interface.

mod repairing;
