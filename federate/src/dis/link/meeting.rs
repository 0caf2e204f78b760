//! The parts of a split exercise wait for each other, so that they start together.
//!
//! Each calls its number and its terms again and again, in a Data PDU. Once part 1 has heard them all, its
//! calls count down to the start, and so do those of whoever hears one. So no one call needs to arrive.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_dis_pdu::{BitString, Body, Data, Datums, EntityId, VariableDatum};

use super::{Backlog, Link, send};

/// `SRTP`. Another form of call would take another id.
const CALL_DATUM: u32 = 0x5352_5450;
const CALL_INTERVAL: Duration = Duration::from_millis(40);
const COUNTDOWN: Duration = Duration::from_millis(600);
/// A part that refuses another calls this often before it goes, so that the other learns why too.
const LAST_CALLS: u32 = 8;

/// What all the parts must have alike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub parts: u16,
    pub seed: u64,
    pub speed: f64,
    /// Hashes.
    pub scenario: u32,
    pub terrain: u64,
}

impl Terms {
    fn difference(&self, ours: &Terms) -> Option<String> {
        Some(match () {
            () if self.parts != ours.parts => {
                format!("is one of {} parts, and not of {}", self.parts, ours.parts)
            }
            () if self.seed != ours.seed => format!("has the seed {}, and not {}", self.seed, ours.seed),
            () if self.speed != ours.speed => format!("has the speed {}, and not {}", self.speed, ours.speed),
            () if self.scenario != ours.scenario => "has another scenario, or other orders".into(),
            () if self.terrain != ours.terrain => "has other terrain".into(),
            () => return None,
        })
    }
}

/// When the exercise starts, or goes on.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub at: Instant,
    /// The same moment by part 1's clock.
    pub time: Timestamp,
    /// The simulated time of the part that is farthest behind.
    pub from_s: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum MeetingError {
    #[error("part {part}, at {host}, {difference}")]
    Differs { part: u16, host: std::net::Ipv4Addr, difference: String },
    #[error("two processes say that they are part {0}")]
    Twice(u16),
    #[error("nothing was heard from {} in {seconds} s", list(.parts))]
    Missing { parts: Vec<u16>, seconds: f64 },
    #[error("part 1 gave no start in {0} s, so it does not hear all the parts that this one does")]
    Unheard(f64),
    #[error("stopped while waiting for the other parts")]
    Interrupted,
}

fn list(parts: &[u16]) -> String {
    let numbers = Vec::from_iter(parts.iter().map(u16::to_string)).join(", ");
    format!("part{} {numbers}", if parts.len() > 1 { "s" } else { "" })
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Call {
    part: u16,
    /// When its process began to call, which tells it from another with the same number.
    since: Timestamp,
    terms: Terms,
    now_s: f64,
    start: Option<Start>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Start {
    /// Counted from the call, since the nodes' clocks may differ.
    in_ms: u16,
    time: Timestamp,
    from_s: f64,
}

fn calls(datagram: &[u8], exercise: u8) -> impl Iterator<Item = Call> {
    let pdus = sortie_dis_pdu::decode(datagram).flatten().filter(move |pdu| pdu.header.exercise == exercise);
    pdus.filter_map(|pdu| {
        let Body::Data(data) = pdu.body else { return None };
        let datum = data.datums.variable.iter().find(|datum| datum.id == CALL_DATUM)?;
        serde_json::from_slice(datum.value.bytes()).ok()
    })
}

impl Link {
    /// Returns at the start. This is `part`, counted from 1, and has come to the simulated time `now_s`.
    pub fn meet(
        &mut self,
        (part, now_s): (u16, f64),
        terms: Terms,
        patience: Duration,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<Meeting, MeetingError> {
        let ours = Call { part, since: Timestamp::now(), terms, now_s, start: None };
        let (began, mut heard) = (Instant::now(), BTreeMap::from([(part, ours)]));
        let meeting = loop {
            self.call(&ours);
            thread::sleep(CALL_INTERVAL);
            match self.sockets.sift(|backlog| self.hear(backlog, terms, &mut heard).transpose()) {
                Some(Ok(meeting)) => break meeting,
                Some(Err(refusal)) => {
                    for _ in 0..LAST_CALLS {
                        self.call(&ours);
                        thread::sleep(CALL_INTERVAL);
                    }
                    return Err(refusal);
                }
                None => {}
            }
            let parts = Vec::from_iter((1..=terms.parts).filter(|part| !heard.contains_key(part)));
            if part == 1 && parts.is_empty() {
                let time = Timestamp::now().saturating_add(COUNTDOWN).unwrap_or(Timestamp::MAX);
                let from_s = heard.values().map(|call| call.now_s).fold(now_s, f64::min);
                break Meeting { at: Instant::now() + COUNTDOWN, time, from_s };
            } else if is_interrupted() {
                return Err(MeetingError::Interrupted);
            } else if began.elapsed() > patience {
                let seconds = patience.as_secs_f64();
                let is_all = parts.is_empty();
                return Err(if is_all {
                    MeetingError::Unheard(seconds)
                } else {
                    MeetingError::Missing { parts, seconds }
                });
            }
        };
        // It is told at least once, however late this thread has woken.
        loop {
            let (left, Meeting { time, from_s, .. }) =
                (meeting.at.saturating_duration_since(Instant::now()), meeting);
            self.call(&Call { start: Some(Start { in_ms: left.as_millis() as u16, time, from_s }), ..ours });
            if left.is_zero() {
                return Ok(meeting);
            }
            thread::sleep(left.min(CALL_INTERVAL));
        }
    }

    fn hear(
        &self,
        backlog: &Backlog,
        terms: Terms,
        heard: &mut BTreeMap<u16, Call>,
    ) -> Result<Option<Meeting>, MeetingError> {
        for datagram in backlog.datagrams() {
            for call in calls(datagram.bytes, self.us.exercise) {
                if let Some(difference) = call.terms.difference(&terms) {
                    return Err(MeetingError::Differs {
                        part: call.part,
                        host: *datagram.from.ip(),
                        difference,
                    });
                } else if heard.insert(call.part, call).is_some_and(|earlier| earlier.since != call.since) {
                    return Err(MeetingError::Twice(call.part));
                } else if let Some(Start { in_ms, time, from_s }) = call.start {
                    let arrived = Instant::now() - self.sockets.now().saturating_sub(datagram.at);
                    let at = arrived + Duration::from_millis(in_ms.into()).min(COUNTDOWN);
                    return Ok(Some(Meeting { at, time, from_s }));
                }
            }
        }
        Ok(None)
    }

    fn call(&mut self, call: &Call) {
        let value = BitString::new(&serde_json::to_vec(call).unwrap_or_default());
        let datums = Datums { fixed: Vec::new(), variable: vec![VariableDatum { id: CALL_DATUM, value }] };
        let everyone = EntityId { site: EntityId::ALL, application: EntityId::ALL, entity: EntityId::ALL };
        let data = Data { from: self.us.address.entity(0), to: everyone, request: 0, padding: 0, datums };
        let send = |datagram: &[u8]| send(&self.sockets, &mut self.decoder, datagram);
        self.encoder.send(Body::Data(data), Timestamp::now(), send);
    }
}
