//! Why is my map empty? What was heard and dropped, as counts, and as messages that are seldom repeated.

use std::collections::HashSet;
use std::fmt;
use std::mem::{Discriminant, discriminant};
use std::net::SocketAddrV4;
use std::time::Duration;

use serde::Serialize;
use sortie_dis_pdu::{DecodeError, EntityId};

use super::Address;

/// A trouble that lasts, or comes back, is told again after this long.
const REMINDER_INTERVAL: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counters {
    /// From others. Our own are not counted.
    pub datagrams: u64,
    /// In our exercise.
    pub pdus: u64,
    /// Remote entities known now.
    pub entities: u64,
    pub expired: u64,
    pub other_exercise: u64,
    pub other_version: u64,
    pub malformed: u64,
    pub absurd: u64,
    pub clashing: u64,
    pub off_terrain: u64,
    pub refused_orders: u64,
    /// PDUs ignored because of the limit on entities or on rate.
    pub shed: u64,
    /// Datagrams that found the system's buffer or ours full.
    pub overflowed: u64,
    pub unsent: u64,
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "heard {} PDUs, {} remote entities", self.pdus, self.entities)?;
        [
            (self.expired, "entities expired"),
            (self.off_terrain, "entities off our terrain"),
            (self.other_exercise, "PDUs of other exercises"),
            (self.other_version, "of other versions"),
            (self.malformed, "malformed"),
            (self.absurd, "with impossible numbers"),
            (self.clashing, "with our address"),
            (self.refused_orders, "orders refused"),
            (self.shed, "shed"),
            (self.overflowed, "lost to full buffers"),
            (self.unsent, "could not be sent"),
        ]
        .iter()
        .filter(|(count, _)| *count > 0)
        .try_for_each(|(count, what)| write!(f, "; {count} {what}"))
    }
}

/// Something for the operator to know. Its text gives the cure.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Notice {
    #[error(
        "ignoring exercise {heard} from {from}: we are in exercise {ours}; to join it, use --exercise {heard}"
    )]
    OtherExercise { heard: u8, ours: u8, from: SocketAddrV4 },
    #[error("ignoring DIS version {heard} from {from}: set that simulator to 6 or 7, if it is DIS at all")]
    OtherVersion { heard: u8, from: SocketAddrV4 },
    #[error("ignoring a malformed PDU from {from}: {error}")]
    Malformed { error: DecodeError, from: SocketAddrV4 },
    #[error(
        "ignoring a PDU of {id} from {from}: its place, speed or attitude is impossible; places are ECEF metres"
    )]
    Absurd { id: EntityId, from: SocketAddrV4 },
    #[error(
        "{from} clashes with our address {ours}, so its entities are ignored; change --site or --application"
    )]
    Clash { ours: Address, from: SocketAddrV4 },
    #[error("entity {id} is off our terrain, at {lat_deg:.4},{lon_deg:.4}; check that all use the same area")]
    OffTerrain { id: EntityId, lat_deg: f64, lon_deg: f64 },
    #[error(
        "entity {id} has no type, so our crews cannot see it; its simulator must give it a kind and a domain"
    )]
    Untyped { id: EntityId },
    #[error(
        "entity {id} has no force, so nobody fights it; its simulator must give it 1 for friendly or 2 for opposing"
    )]
    Unaligned { id: EntityId },
    #[error("refusing an order from {sender} at {from}; to allow it, use --orders-from {sender}@{}", from.ip())]
    RefusedOrder { sender: Address, from: SocketAddrV4 },
    #[error("ignoring radio messages of format {format} from {from}: run the same version of Sortie on both")]
    OtherFraming { format: u16, from: SocketAddrV4 },
    #[error("shedding load: {limit} remote entities are the limit, and further ones are ignored")]
    TooManyEntities { limit: usize },
    #[error("shedding load: over {limit} {what} a second are arriving, so some are ignored")]
    TooFast { limit: u32, what: &'static str },
    #[error(
        "shedding load: datagrams arrive faster than they are read; raising sysctl net.core.rmem_max may help"
    )]
    Overflow,
    #[error("cannot send to {to}: {why}")]
    Unsent { to: SocketAddrV4, why: String },
    #[error(
        "silence: nothing heard for {seconds} s; check the others' address and port, --interface, --ttl and the firewall"
    )]
    Silence { seconds: u64 },
    #[error(
        "skipping a malformed {what} from the RTI at {from}; its sender must encode it as RPR FOM 2.0 does"
    )]
    MalformedValue { what: String, from: SocketAddrV4 },
    #[error("the RTI at {at} refused a call: {why}")]
    RefusedCall { at: SocketAddrV4, why: String },
    #[error("shedding load: more arrives from the RTI at {from} than can wait for the next tick")]
    Swamped { from: SocketAddrV4 },
    #[error("the RTI at {at} is {seconds} s behind our updates; wider thresholds in <agreement> send fewer")]
    Lagging { at: SocketAddrV4, seconds: u64 },
}

#[derive(Default)]
pub struct Diagnostics {
    pub counters: Counters,
    /// Given, and not yet collected.
    pub notices: Vec<Notice>,
    given: HashSet<(Discriminant<Notice>, u8)>,
    given_since: Duration,
}

impl Diagnostics {
    pub fn handle_time(&mut self, now: Duration) {
        if now.saturating_sub(self.given_since) >= REMINDER_INTERVAL {
            self.given.clear();
            self.given_since = now;
        }
    }

    /// Counts one more of this, and keeps the first of its kind.
    pub fn note(&mut self, notice: Notice) {
        self.note_many(notice, 1);
    }

    pub fn note_many(&mut self, notice: Notice, times: u64) {
        let (counters, mut uncounted) = (&mut self.counters, 0);
        *match notice {
            Notice::OtherExercise { .. } => &mut counters.other_exercise,
            Notice::OtherVersion { .. } | Notice::OtherFraming { .. } => &mut counters.other_version,
            Notice::Malformed { .. } | Notice::MalformedValue { .. } => &mut counters.malformed,
            Notice::Absurd { .. } => &mut counters.absurd,
            Notice::Clash { .. } => &mut counters.clashing,
            Notice::OffTerrain { .. } => &mut counters.off_terrain,
            Notice::RefusedOrder { .. } => &mut counters.refused_orders,
            Notice::TooManyEntities { .. } | Notice::TooFast { .. } => &mut counters.shed,
            Notice::Overflow | Notice::Swamped { .. } => &mut counters.overflowed,
            Notice::Unsent { .. } | Notice::RefusedCall { .. } => &mut counters.unsent,
            Notice::Silence { .. }
            | Notice::Lagging { .. }
            | Notice::Untyped { .. }
            | Notice::Unaligned { .. } => &mut uncounted,
        } += times;
        // Each exercise is worth its own message, since any one of them may be the right one.
        let exercise = if let Notice::OtherExercise { heard, .. } = notice { heard } else { 0 };
        if self.given.insert((discriminant(&notice), exercise)) {
            self.notices.push(notice);
        }
    }
}
