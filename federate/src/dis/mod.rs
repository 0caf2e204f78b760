//! Taking part in a DIS exercise.
//!
//! [`Encoder`] and [`Decoder`] translate between [`Traffic`](crate::traffic::Traffic) and datagrams, and have no
//! I/O and no clock. [`Capture`] and [`Playback`] write and read files of datagrams. A [`Link`] puts a
//! decoder and an encoder on the network's [`Sockets`]. A [`Schedule`] follows the exercise's starts and stops.
//!
//! ```
//! use sortie_federate::dis::{Link, Network, Participant, Phase, Schedule};
//!
//! let network = Network { listen: Some("127.0.0.1:0".parse()?), ..Network::default() };
//! let mut link = Link::open(&network, Participant::default())?;
//! let mut schedule = Schedule::default();
//!
//! // Between ticks:
//! let now = jiff::Timestamp::try_from(std::time::SystemTime::now())?;
//! let inbox = link.drain(|_datagram| { /* capture it */ });
//! assert!(inbox.traffic.is_empty());
//! for request in &inbox.requests {
//!     let outcome = if schedule.handle(request, now) { Ok(()) } else { Err("we have no entities") };
//!     link.answer(request, outcome, now, |_datagram| { /* capture it */ });
//! }
//! assert_eq!(schedule.phase(now), Phase::Running);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
pub(crate) mod codes;
mod control;
mod decoder;
mod diagnostics;
mod encoder;
pub(crate) mod framing;
mod link;
mod participant;
mod playback;
mod rate;
mod remote;
mod roster;
mod schedule;

pub use capture::{Capture, Rotation};
pub use control::{Ask, Comment, ORDER_DATUM, Request};
pub use decoder::{Decoder, Inbox};
pub use diagnostics::{Counters, Notice};
pub use encoder::Encoder;
pub(crate) use encoder::stamp;
pub use framing::LONGEST_MESSAGE_BYTES;
pub use link::{Backlog, Link, LinkError, Meeting, MeetingError, Network, Sockets, Terms};
pub use participant::{Address, Limits, OrderSender, Participant};
pub use playback::{Playback, PlaybackError};
pub use schedule::{Phase, Schedule};
pub use sortie_dis_pdu::Version;

use std::net::SocketAddrV4;
use std::time::Duration;

/// The UDP port that DIS uses by custom.
pub const PORT: u16 = 3000;

/// The payload of one UDP packet.
#[derive(Clone, Copy, Debug)]
pub struct Datagram<'a> {
    /// When it arrived: since a link opened, or in a file since the start of 1970.
    pub at: Duration,
    pub from: SocketAddrV4,
    pub bytes: &'a [u8],
}
