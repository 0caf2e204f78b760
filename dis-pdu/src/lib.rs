//! DIS 6 and 7 PDUs, timestamps and dead reckoning.

mod id;
mod motion;

pub use id::{EntityId, EventId};
pub use motion::{Algorithm, Motion, body_to_ecef, euler_angles};
