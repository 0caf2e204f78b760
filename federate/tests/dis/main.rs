//! DIS as a run meets it: datagrams in, traffic out.

mod capture;
mod control;
mod link;
mod reception;

use std::time::Duration;

use sortie_dis_pdu::{Algorithm, Body, BytesMut, EntityId, Motion, Pdu, Timestamp, Version};
use sortie_federate::dis::{Datagram, Decoder, Encoder, Inbox, Participant};
use sortie_federate::traffic::{Appearance, EntityUpdate, Traffic};
use sortie_ops_orders::{DisType, Force};

const EPOCH: jiff::Timestamp = jiff::Timestamp::UNIX_EPOCH;
/// On the equator, at longitude zero.
const PLACE_M: [f64; 3] = [6_378_237.0, 0.0, 0.0];

fn theirs(entity: u16) -> EntityId {
    EntityId { site: 7, application: 3, entity }
}

fn helicopter(entity: u16) -> EntityUpdate {
    let motion = Motion {
        algorithm: Algorithm::Rvw,
        location_m: PLACE_M,
        velocity_mps: [0.0, 50.0, 0.0],
        ..Motion::default()
    };
    EntityUpdate {
        id: theirs(entity),
        force: Force(2),
        dis_type: DisType([1, 2, 225, 20, 1, 1, 0]),
        marking: *b"HAWK 1\0\0\0\0\0",
        motion,
        appearance: Appearance { engines_on: true, ..Appearance::default() },
    }
}

/// As they are sent in exercise 1, that many seconds past the hour.
fn datagrams(traffic: &Traffic, seconds: f64) -> Vec<Vec<u8>> {
    let (mut all, at) = (Vec::new(), EPOCH + Duration::from_secs_f64(seconds));
    Encoder::new(1, Version::V7).encode(traffic, at, |datagram| all.push(datagram.to_vec()));
    all
}

fn state(update: &EntityUpdate) -> Vec<u8> {
    datagrams(&Traffic::Entity(update.clone()), 0.0).remove(0)
}

fn bytes(body: Body) -> Vec<u8> {
    let mut bytes = BytesMut::new();
    Pdu::new(Version::V7, 1, Timestamp::default(), body).encode(&mut bytes).unwrap();
    bytes.to_vec()
}

/// A decoder on a clock that the test sets.
struct Ear(Decoder);

impl Ear {
    fn new() -> Self {
        Self(Decoder::new(Participant::default()))
    }

    /// One tick, in which these arrive from 192.0.2.1.
    fn hear(&mut self, seconds: f64, datagrams: &[Vec<u8>]) -> Inbox {
        let (mut inbox, at) = (Inbox::default(), Duration::from_secs_f64(seconds));
        for bytes in datagrams {
            self.0
                .handle_datagram(Datagram { at, from: "192.0.2.1:3000".parse().unwrap(), bytes }, &mut inbox);
        }
        self.0.handle_time(at, &mut inbox);
        inbox
    }
}

fn said(inbox: &Inbox) -> String {
    inbox.notices.iter().map(|notice| format!("{notice}\n")).collect()
}
