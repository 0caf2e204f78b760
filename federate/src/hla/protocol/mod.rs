//! The Federate Protocol of HLA 4 (IEEE 1516.1-2025), from the federate's side. It knows no FOM.

mod ledger;
mod messages;
mod session;

pub use messages::*;
pub use session::{Event, Fault, Session};

/// The TCP port on which an RTI serves the protocol by custom.
pub const PORT: u16 = 15164;
