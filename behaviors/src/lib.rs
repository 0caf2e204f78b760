//! The minds of simulated crews and commanders.
