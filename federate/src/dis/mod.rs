//! Taking part in a DIS exercise.
//!
//! [`Encoder`] and [`Decoder`] translate between [`Traffic`](crate::traffic::Traffic) and datagrams, and have no
//! I/O and no clock. [`Capture`] and [`Playback`] write and read files of datagrams.

mod capture;
mod codes;
mod control;
mod decoder;
mod diagnostics;
mod encoder;
mod framing;
mod participant;
mod playback;
mod remote;
mod roster;

pub use capture::{Capture, Rotation};
pub use control::{Ask, Comment, ORDER_DATUM, Request};
pub use decoder::{Decoder, Inbox};
pub use diagnostics::{Counters, Notice};
pub use encoder::Encoder;
pub use framing::LONGEST_MESSAGE_BYTES;
pub use participant::{Address, Limits, OrderSender, Participant};
pub use playback::{Playback, PlaybackError};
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
