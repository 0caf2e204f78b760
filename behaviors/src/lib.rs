//! The minds of simulated crews and commanders.

pub mod reasoning;
