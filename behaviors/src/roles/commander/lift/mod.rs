//! The commander's part in a lift, for the transports and for their escort.
//!
//! A lift is flown one wave at a time, as `legs` that the doctrine turns into steps. `zones` does the map work at the
//! far end, `conduct` decides when a wait is over and what follows a loss, and `liaison` talks to the other unit.

mod conduct;
mod legs;
mod liaison;
mod steps;
mod zones;

pub(super) use conduct::{account, review, verdict};
pub(super) use legs::take_up;
pub(super) use liaison::Liaison;
pub(super) use steps::describe;
