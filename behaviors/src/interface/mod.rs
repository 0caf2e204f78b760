//! All that passes between a mind and its body: percepts in; controls, messages and notes out.

mod arming;
mod carriage;
mod controls;
mod message;
mod note;
mod percepts;
mod setting;

pub use arming::{ArmingPoint, PadWord};
pub use carriage::{Base, CALL_M, DeckCall, Muster, Ramp, SERVICE_S, Ship, Tower, Turn};
pub use controls::{Aim, Attention, Controls, Steering};
pub(crate) use message::Body;
pub use message::{Message, Outbox};
pub use note::{Note, Outcome};
pub use percepts::{Alarm, Contact, ContactId, LaserSpot, Mate, Neighbour, Own, Percepts, Stance};
pub use setting::{Roster, Setting};
