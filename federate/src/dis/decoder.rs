//! From datagrams to what the simulation should hear. Time is whatever the caller says it is.

use std::net::SocketAddrV4;
use std::time::Duration;

use sortie_dis_pdu::{Algorithm, Body, DecodeError, EntityId, EntityType, Pdu, Timestamp};
use sortie_terrain::{Ecef, Geoid, LatLon};

use super::diagnostics::Diagnostics;
use super::framing::{OtherFormat, Reassembly};
use super::rate::Rate;
use super::remote::{self, Absurd};
use super::roster::Roster;
use super::{Address, Ask, Comment, Counters, Datagram, Notice, Participant, Request, codes};
use crate::traffic::{EntityUpdate, Traffic};

/// Two heartbeats.
const SILENCE_AT_FIRST: Duration = Duration::from_secs(10);
/// Once somebody has been heard, they may be sending as seldom as once a minute.
const SILENCE_LATER: Duration = Duration::from_secs(65);
/// Each request is answered, and each comment is logged.
const REQUESTS_PER_SECOND: u32 = 10_000;
const COMMENTS_PER_SECOND: u32 = 100;

/// What has arrived, each in its order of arrival.
#[derive(Debug, Default)]
pub struct Inbox {
    pub traffic: Vec<Traffic>,
    pub requests: Vec<Request>,
    pub comments: Vec<Comment>,
    pub notices: Vec<Notice>,
}

pub struct Decoder {
    us: Participant,
    roster: Roster,
    reassembly: Reassembly,
    pub(crate) diagnostics: Diagnostics,
    on_terrain: Box<dyn Fn(LatLon) -> bool + Send>,
    last_heard: Option<Duration>,
    // Counted apart, so that a flood of one kind does not shut out the others.
    updates: Rate,
    events: Rate,
    requests: Rate,
    comments: Rate,
}

impl Decoder {
    pub fn new(us: Participant) -> Self {
        Self {
            roster: Roster::new(&us.agreement),
            updates: Rate::new(us.limits.pdus_per_second, "entity updates"),
            events: Rate::new(us.limits.pdus_per_second, "shots, designators and radio PDUs"),
            requests: Rate::new(REQUESTS_PER_SECOND, "requests"),
            comments: Rate::new(COMMENTS_PER_SECOND, "comments"),
            us,
            reassembly: Reassembly::default(),
            diagnostics: Diagnostics::default(),
            on_terrain: Box::new(|_| true),
            last_heard: None,
        }
    }

    /// Has entities reported that first appear where `on_terrain` is false. They are still passed on.
    pub fn watch_terrain(&mut self, on_terrain: impl Fn(LatLon) -> bool + Send + 'static) {
        self.on_terrain = Box::new(on_terrain);
    }

    pub fn counters(&self) -> Counters {
        Counters { entities: self.roster.len() as u64, ..self.diagnostics.counters }
    }

    /// Takes a datagram that somebody else sent.
    pub fn handle_datagram(&mut self, Datagram { at, from, bytes }: Datagram<'_>, inbox: &mut Inbox) {
        self.last_heard = Some(at);
        self.diagnostics.counters.datagrams += 1;
        for pdu in sortie_dis_pdu::decode(bytes) {
            let outcome = match pdu {
                Ok(pdu) => self.handle_pdu(&pdu, at, from, inbox),
                Err(DecodeError::Version(heard)) => Err(Notice::OtherVersion { heard, from }),
                Err(error) => Err(Notice::Malformed { error, from }),
            };
            outcome.unwrap_or_else(|notice| self.diagnostics.note(notice));
        }
        inbox.notices.append(&mut self.diagnostics.notices);
    }

    /// Expires entities and notices silence. Call it at every tick, after the datagrams.
    pub fn handle_time(&mut self, now: Duration, inbox: &mut Inbox) {
        let gone = self.roster.expire(now);
        self.diagnostics.counters.expired += gone.len() as u64;
        inbox.traffic.extend(gone.into_iter().map(Traffic::Expired));
        let patience = if self.last_heard.is_some() { SILENCE_LATER } else { SILENCE_AT_FIRST };
        let silence = now.saturating_sub(self.last_heard.unwrap_or_default());
        self.diagnostics.handle_time(now);
        if silence >= patience {
            self.diagnostics.note(Notice::Silence { seconds: silence.as_secs() });
        }
        inbox.notices.append(&mut self.diagnostics.notices);
    }

    fn handle_pdu(
        &mut self,
        pdu: &Pdu,
        now: Duration,
        from: SocketAddrV4,
        inbox: &mut Inbox,
    ) -> Result<(), Notice> {
        if pdu.header.exercise != self.us.exercise {
            return Err(Notice::OtherExercise { heard: pdu.header.exercise, ours: self.us.exercise, from });
        }
        self.diagnostics.counters.pdus += 1;
        let Some(id) = speaker(&pdu.body) else { return self.handle_management(&pdu.body, now, from, inbox) };
        if Address::of(id) == self.us.address {
            return Err(Notice::Clash { ours: self.us.address, from });
        }
        if !matches!(pdu.body, Body::EntityState(_) | Body::EntityStateUpdate(_)) {
            self.events.count(now)?;
        }
        let absurd = |Absurd| Notice::Absurd { id, from };
        let last = || self.roster.get(id).map(|known| &known.last);
        let owner = || last().map(|last| Ecef(last.motion.location_m));
        let stamp = pdu.header.timestamp;
        let traffic = match &pdu.body {
            Body::EntityState(state) => self.admit(remote::entity(state), stamp, now, from)?,
            Body::EntityStateUpdate(update) => match last() {
                Some(last) => self.admit(remote::updated(last, update), stamp, now, from)?,
                None => None,
            },
            Body::Fire(fire) => Some(Traffic::Fire(remote::fire(fire).map_err(absurd)?)),
            Body::Detonation(burst) => {
                let burst = remote::detonation(burst, &pdu.header).map_err(absurd)?;
                inbox.traffic.push(Traffic::Detonation(burst));
                burst.shot.munition.and_then(|missile| self.end_flight(missile))
            }
            Body::Designator(laser) => {
                Some(Traffic::Designator(remote::designator(laser, owner()).map_err(absurd)?))
            }
            Body::Transmitter(radio) => remote::transmitter(radio, owner()).map(Traffic::Transmitter),
            Body::Signal(signal) => match self.reassembly.handle(signal) {
                Ok(message) => message.map(Traffic::Signal),
                Err(OtherFormat(format)) => return Err(Notice::OtherFraming { format, from }),
            },
            _ => None,
        };
        inbox.traffic.extend(traffic);
        Ok(())
    }

    fn handle_management(
        &mut self,
        body: &Body,
        now: Duration,
        from: SocketAddrV4,
        inbox: &mut Inbox,
    ) -> Result<(), Notice> {
        if let Body::Comment(comment) = body {
            self.comments.count(now)?;
            inbox.comments.extend(Comment::read(comment, self.us.address));
        } else if let Some(request) = Request::read(body, self.us.address) {
            let sender = Address::of(request.from);
            let is_named = self.us.order_senders.iter().any(|named| named.is(sender, *from.ip()));
            if matches!(request.ask, Ask::Order(_)) && !is_named {
                return Err(Notice::RefusedOrder { sender, from });
            }
            self.requests.count(now)?;
            inbox.requests.push(request);
        }
        Ok(())
    }

    /// Enters an update in the roster, and passes it on unless it is stale or past a limit.
    fn admit(
        &mut self,
        mut update: EntityUpdate,
        stamp: Timestamp,
        now: Duration,
        from: SocketAddrV4,
    ) -> Result<Option<Traffic>, Notice> {
        let (id, limits, motion) = (update.id, self.us.limits, remote::motion(update.motion));
        if update.appearance.deactivated {
            // An entity leaves even if its last words make no sense.
            let last = |last: EntityUpdate| EntityUpdate { motion: motion.unwrap_or(last.motion), ..update };
            return Ok(self.roster.remove(id).map(|known| Traffic::Entity(last(known.last))));
        }
        update.motion = motion.map_err(|Absurd| Notice::Absurd { id, from })?;
        let within_rate = self.updates.count(now);
        match self.roster.get(id) {
            Some(known) if known.has_overtaken(stamp, now) => return Ok(None),
            Some(known) if known.is_fresh(now) && known.last.appearance == update.appearance => within_rate?,
            Some(_) => {}
            None if self.roster.len() >= limits.entities => {
                return Err(Notice::TooManyEntities { limit: limits.entities });
            }
            None => self.check_newcomer(&update),
        }
        self.roster.insert(update.clone(), stamp, now);
        if update.appearance.frozen {
            update.motion.algorithm = Algorithm::Static;
        }
        Ok(Some(Traffic::Entity(update)))
    }

    /// Tells of what would keep our crews from fighting it.
    fn check_newcomer(&mut self, update: &EntityUpdate) {
        match codes::entity_type(update.dis_type) {
            EntityType { kind: 0, .. } | EntityType { kind: EntityType::PLATFORM, domain: 0, .. } => {
                self.diagnostics.note(Notice::Untyped { id: update.id });
            }
            EntityType { kind: EntityType::PLATFORM, .. } if update.force.0 == 0 => {
                self.diagnostics.note(Notice::Unaligned { id: update.id });
            }
            _ => {}
        }
        let place = Geoid::Constant(0.0).to_geodetic(Ecef(update.motion.location_m)).place;
        if !(self.on_terrain)(place) {
            let LatLon { lat_deg, lon_deg } = place;
            self.diagnostics.note(Notice::OffTerrain { id: update.id, lat_deg, lon_deg });
        }
    }

    /// A munition ends with its detonation, and many senders say no more about it.
    fn end_flight(&mut self, missile: EntityId) -> Option<Traffic> {
        let kind = codes::entity_type(self.roster.get(missile)?.last.dis_type).kind;
        (kind == EntityType::MUNITION).then(|| {
            self.roster.remove(missile);
            Traffic::Expired(missile)
        })
    }
}

/// The entity that a PDU about the simulated world speaks for.
fn speaker(body: &Body) -> Option<EntityId> {
    Some(match body {
        Body::EntityState(pdu) => pdu.id,
        Body::EntityStateUpdate(pdu) => pdu.id,
        Body::Fire(pdu) => pdu.shooter,
        Body::Detonation(pdu) => pdu.shooter,
        Body::Designator(pdu) => pdu.entity,
        Body::Transmitter(pdu) => pdu.entity,
        Body::Signal(pdu) => pdu.entity,
        _ => return None,
    })
}
