//! The simulated world, its tick, its links and its recording.
