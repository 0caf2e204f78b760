//! DIS 6 and 7 PDUs, timestamps and dead reckoning. No sockets and no clocks.
//!
//! [`decode`] reads every PDU of a datagram, and [`Pdu::encode`] writes one. Whatever this crate has no type
//! for (a PDU, a record, an enumeration value, padding) is kept, and is written back as it came.
//!
//! ```
//! use sortie_dis_pdu::{Algorithm, Body, BytesMut, EntityState, Marking, Motion, Pdu, Timestamp, Version};
//!
//! let motion = Motion {
//!     algorithm: Algorithm::Fpw,
//!     location_m: [6_378_137.0, 0.0, 0.0],
//!     velocity_mps: [0.0, 50.0, 0.0],
//!     ..Motion::default()
//! };
//! let state = EntityState { marking: Marking::ascii("HAWK 1"), motion, ..EntityState::default() };
//! let mut datagram = BytesMut::new();
//! Pdu::new(Version::V7, 1, Timestamp::default(), Body::EntityState(state)).encode(&mut datagram)?;
//!
//! for pdu in sortie_dis_pdu::decode(&datagram) {
//!     if let Body::EntityState(state) = pdu?.body {
//!         assert_eq!(state.marking.text(), "HAWK 1");
//!         assert_eq!(state.motion.location_after(2.0)[1], 100.0);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod body;
mod error;
mod id;
mod motion;
mod pdu;
mod record;
mod time;

pub use body::{Body, aggregate::*, emission::*, entity::*, management::*, radio::*, warfare::*};
pub use bytes::BytesMut;
pub use error::{DecodeError, EncodeError};
pub use id::{EntityId, EntityType, EventId};
pub use motion::{Algorithm, Motion, body_to_ecef, euler_angles};
pub use pdu::{Header, Pdu, Pdus, Version, decode};
pub use record::{BitString, Datums, FixedDatum, Marking, Record, VariableDatum, VariableParameter};
pub use time::{ClockTime, Timestamp};
