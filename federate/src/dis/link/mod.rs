//! A live exercise, behind a face that never waits.

mod backlog;
mod farewells;
mod meeting;
mod plan;
mod sockets;

use std::fmt;

use sortie_terrain::LatLon;

pub use backlog::Backlog;
pub use meeting::{Meeting, MeetingError, Terms};
pub use plan::{LinkError, Network};
pub use sockets::Sockets;

use super::{Address, Counters, Datagram, Decoder, Encoder, Inbox, Notice, Participant, Request};
use crate::traffic::Traffic;
use farewells::Farewells;

/// Its `Display` says who we are, and which cards, ports and TTL are in use.
pub struct Link {
    us: Participant,
    sockets: Sockets,
    encoder: Encoder,
    decoder: Decoder,
    farewells: Farewells,
}

impl Link {
    pub fn open(network: &Network, us: Participant) -> Result<Self, LinkError> {
        Ok(Self {
            sockets: Sockets::open(network)?,
            encoder: Encoder::new(us.exercise, us.version),
            decoder: Decoder::new(us.clone()),
            farewells: Farewells::default(),
            us,
        })
    }

    pub fn address(&self) -> Address {
        self.us.address
    }

    pub fn sockets(&self) -> &Sockets {
        &self.sockets
    }

    pub fn counters(&self) -> Counters {
        self.decoder.counters()
    }

    /// See [`Decoder::watch_terrain`].
    pub fn watch_terrain(&mut self, on_terrain: impl Fn(LatLon) -> bool + Send + 'static) {
        self.decoder.watch_terrain(on_terrain);
    }

    /// Sends a datagram from an [`Encoder`]. A failure comes back as a notice.
    pub fn send(&mut self, datagram: &[u8]) {
        send(&self.sockets, &mut self.decoder, datagram);
    }

    /// Encodes and sends traffic, and shows each datagram to `capture`. `at` is exercise time.
    pub fn publish(&mut self, traffic: &Traffic, at: jiff::Timestamp, mut capture: impl FnMut(&[u8])) {
        self.farewells.handle(traffic);
        self.encoder.encode(traffic, at, |datagram| {
            send(&self.sockets, &mut self.decoder, datagram);
            capture(datagram);
        });
    }

    /// Says again that entities have left, in case it was lost. Call it often, until it gives false for no more.
    pub fn repeat_farewells(&mut self, at: jiff::Timestamp, mut capture: impl FnMut(&[u8])) -> bool {
        self.farewells.poll(self.sockets.now(), |farewell| {
            self.encoder.encode(farewell, at, |datagram| {
                send(&self.sockets, &mut self.decoder, datagram);
                capture(datagram);
            });
        });
        !self.farewells.is_empty()
    }

    /// Acknowledges a request as able or unable, and shows the datagram to `capture`.
    pub fn answer(
        &mut self,
        request: &Request,
        outcome: Result<(), &str>,
        at: jiff::Timestamp,
        mut capture: impl FnMut(&[u8]),
    ) {
        self.encoder.answer(request, self.us.address, outcome, at, |datagram| {
            send(&self.sockets, &mut self.decoder, datagram);
            capture(datagram);
        });
    }

    /// What has arrived or expired since the last call, which should be a tick ago, frozen or not.
    /// Each datagram from somebody else is shown to `capture`.
    pub fn drain(&mut self, mut capture: impl FnMut(Datagram<'_>)) -> Inbox {
        let mut inbox = Inbox::default();
        // Read first, so that nothing expires whose update is still in the backlog.
        let now = self.sockets.now();
        let arrivals = self.sockets.drain();
        if arrivals.lost > 0 {
            self.decoder.diagnostics.note_many(Notice::Overflow, arrivals.lost);
        }
        for datagram in arrivals.datagrams() {
            capture(datagram);
            self.decoder.handle_datagram(datagram, &mut inbox);
        }
        self.decoder.handle_time(now, &mut inbox);
        inbox
    }
}

fn send(sockets: &Sockets, decoder: &mut Decoder, datagram: &[u8]) {
    sockets.send(datagram, |to, why| decoder.diagnostics.note(Notice::Unsent { to, why: why.to_string() }));
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Participant { exercise, address, version, .. } = self.us;
        write!(f, "DIS {}, exercise {exercise}, as {address}; {}", version as u8, self.sockets)
    }
}
