//! General reasoning, which knows no helicopters.

pub mod planning;
