//! The simulated world, its tick, its links and its recording.

pub mod dis;
pub mod traffic;
