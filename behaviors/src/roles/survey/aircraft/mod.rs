//! One unmanned aircraft's mind. It knows only its map, its instruments, its sensor and what it hears.
//!
//! It thinks in its own slot, once a round: it bids (`bidding`), checks its course (`watch`), carries it on (`navigation` and
//! `paths`, under the `operators`), and informs the rest. Between slots its `autopilot` keeps to the course.

mod autopilot;
mod bidding;
mod navigation;
mod operators;
mod paths;
mod spotting;
mod watch;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Commitment;

use super::Point;
use super::bits::Bits;
use super::board::Board;
use super::flying::{Airframe, Course, Sky, Track};
use super::map::{Map, Site, in_metres};
use super::signal::{AircraftState, Signal, Standing};
use crate::interface::{Body, Message, Note, Outbox, Outcome, Own, Percepts, Roster, Setting, Steering};
use crate::reasoning::agent::{Agent, Explanation, Temperament};
use crate::reasoning::conflict::Tick;
use crate::reasoning::perception::Picture;
use crate::reasoning::teamwork::Rank;
use operators::Duty;
use spotting::Spotter;

/// It says this many times that all is over, and then falls silent.
const FAREWELLS: u8 = 5;
/// One request for the map does for all, for this long.
const REQUEST_S: f64 = 4.0;
/// A machine is not distracted, and lets an intention go only when it is done or impossible.
const TEMPERAMENT: Temperament = Temperament { commitment: Commitment::SingleMinded, reconsider_s: 0.0 };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aircraft {
    roster: Arc<Roster>,
    rank: Rank,
    /// There is nothing to think about before the first map.
    agent: Option<Agent<Duty, Beliefs>>,
    spotter: Spotter,
    /// The newest version of the map that it has heard of.
    newest: u32,
    next_request_s: f64,
    /// Since when somebody has wanted the map that it holds.
    wanted_s: Option<f64>,
    next_slot_s: f64,
    farewells: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Beliefs {
    roster: Arc<Roster>,
    rank: Rank,
    board: Board,
    /// The sites that it has claimed and not yet laid a course to.
    tour: Vec<Site>,
    unable: Bits,
    is_ferrying: bool,
    outcome: Option<Outcome>,
    /// The most targets that it has known to be done, and since when.
    progress: (usize, f64),
    flight: Flight,
}

/// What outlasts a change of map.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Flight {
    course: Option<Course>,
    /// What the course passes, and when.
    marks: Vec<(Tick, Mark)>,
    /// How many of the map's waypoints it has passed since it took off.
    passed: usize,
    field: Point,
    is_airborne: bool,
    /// Its course, after the last site, leads home.
    is_homeward: bool,
    /// It has been put on the ground away from home.
    is_stranded: bool,
    /// Its course was laid for another map.
    is_outdated: bool,
    /// It has waited in the air for long enough.
    is_weary: bool,
    is_hooked: bool,
    /// Until then its course is a way out of trouble, and is not checked for it.
    excused: Tick,
    /// What the present errand has cost so far, and for how many slots other aircraft have been in its way.
    setbacks: u32,
    blocked: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Mark {
    Site(Site),
    Waypoint(usize),
}

/// One moment, as the aircraft finds it.
struct Cockpit<'a> {
    now_s: f64,
    setting: &'a Setting,
    own: &'a Own<'a>,
    percepts: &'a Percepts,
    map: &'a Map,
    airframe: Airframe,
    here: Point,
    is_my_slot: bool,
    steering: Steering,
    notes: Vec<Note>,
}

impl Cockpit<'_> {
    fn now(&self) -> Tick {
        self.now_s as Tick
    }
}

impl Aircraft {
    pub fn new(roster: Arc<Roster>, rank: Rank) -> Self {
        Self {
            roster,
            rank,
            agent: None,
            spotter: Spotter::default(),
            newest: 0,
            next_request_s: 0.0,
            wanted_s: None,
            next_slot_s: 0.0,
            farewells: FAREWELLS,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.farewells < FAREWELLS
    }

    pub fn explain(&self) -> Explanation {
        self.agent.as_ref().map(Agent::explain).unwrap_or_default()
    }

    /// It has been brought back to life, or put somewhere else.
    pub fn wake(&mut self, own: &Own, revived: bool) {
        if let Some(agent) = &mut self.agent {
            agent.drop_intentions();
            agent.beliefs.scrap_course();
            let flight = &mut agent.beliefs.flight;
            (flight.is_stranded, flight.is_airborne, self.farewells) =
                (revived && own.landed, !own.landed, 0);
        }
    }

    fn version(&self) -> u32 {
        self.agent.as_ref().map_or(0, |agent| agent.beliefs.board.map.version)
    }

    pub fn hear(&mut self, signal: &Signal, now_s: f64, picture: &mut Picture) {
        match signal {
            Signal::InformMap(map) if map.version >= self.version() => {
                (self.wanted_s, self.farewells) = (None, 0);
                if map.version > self.version() {
                    self.take_map(map, now_s);
                }
            }
            Signal::InformMap(_) => {}
            Signal::Inform(standing) => {
                if standing.version > self.newest.max(self.version()) {
                    // Each asks in its turn, so that one request does for all.
                    self.newest = standing.version;
                    self.next_request_s =
                        now_s + REQUEST_S * f64::from(self.rank) / self.roster.names.len() as f64;
                }
                standing.spots.iter().for_each(|&contact| _ = picture.learn(contact, now_s, false));
                if let Some(Agent { beliefs, .. }) = &mut self.agent {
                    beliefs.board.hear(standing, now_s);
                    if standing.version == beliefs.board.map.version
                        && beliefs.outcome != Some(Outcome::Achieved)
                    {
                        beliefs.outcome = standing.outcome.or(beliefs.outcome);
                    }
                    if !standing.at_rest || standing.outcome.is_none() {
                        self.farewells = 0;
                    }
                }
            }
            Signal::RequestMap => {
                self.next_request_s = self.next_request_s.max(now_s + REQUEST_S);
                self.wanted_s = self.wanted_s.or(Some(now_s));
            }
        }
    }

    fn take_map(&mut self, map: &Arc<Map>, now_s: f64) {
        let (before, rank) = (self.agent.take().map(|agent| agent.beliefs), usize::from(self.rank));
        let is_same = before.as_ref().is_some_and(|before| before.board.map.has_tasks_of(map));
        let board = Board::new(map.clone(), before.as_ref().map(|before| &before.board), now_s);
        let is_ferrying = map.is_ferry && before.as_ref().is_none_or(|before| !is_same || before.is_ferrying);
        let field = self.roster.home.offset_to(self.roster.spots[rank]);
        let flight = before.map(|before| before.flight).unwrap_or_default();
        let passed = if is_same { flight.passed.min(map.waypoints.len()) } else { 0 };
        self.agent = Some(Agent::new(Beliefs {
            roster: self.roster.clone(),
            rank: self.rank,
            board,
            tour: map.tours[rank].iter().map(|claim| claim.site).collect(),
            unable: map.unsuited[rank].clone(),
            is_ferrying,
            outcome: None,
            progress: (0, now_s),
            flight: Flight { marks: Vec::new(), passed, field, is_outdated: true, setbacks: 0, ..flight },
        }));
        self.next_slot_s = self.slot_after(now_s, map);
    }

    /// The slots of a round go in order of priority.
    fn slot_after(&self, now_s: f64, map: &Map) -> f64 {
        let first_s =
            f64::from(map.issued) + 1.0 + map.round_s * f64::from(self.rank) / self.roster.names.len() as f64;
        first_s + map.round_s * (((now_s - first_s) / map.round_s).floor() + 1.0)
    }

    pub fn decide(
        &mut self,
        now_s: f64,
        setting: &Setting,
        (own, percepts): (&Own, &Percepts),
        picture: &mut Picture,
        out: &mut Outbox,
    ) -> Steering {
        let map = self.agent.as_ref().map(|agent| agent.beliefs.board.map.clone());
        let (unit, net) = (&self.roster.unit, map.as_ref().and_then(|map| map.net.as_ref()));
        let message = |signal| Message { unit: unit.clone(), net: net.cloned(), body: Body::Survey(signal) };
        if self.newest > self.version() && now_s >= self.next_request_s {
            self.next_request_s = now_s + 2.0 * REQUEST_S;
            out.messages.push(message(Signal::RequestMap));
        }
        let Some(map) = map.as_ref().filter(|_| self.is_busy()) else { return Steering::default() };
        self.spotter.look(percepts, now_s, setting, picture, &mut out.notes);
        let is_my_slot = now_s >= self.next_slot_s;
        if is_my_slot {
            self.next_slot_s = self.slot_after(now_s + 0.01, map);
        }
        let Some(agent) = &mut self.agent else { return Steering::default() };
        let airframe = Airframe::of(&setting.catalogue[self.roster.platform(self.rank)]);
        let (here, steering) = (self.roster.home.offset_to(own.at.place), Steering::default());
        let c = &mut Cockpit {
            now_s,
            setting,
            own,
            percepts,
            map,
            airframe,
            here,
            is_my_slot,
            steering,
            notes: Vec::new(),
        };
        agent.beliefs.take_stock(c);
        if is_my_slot {
            agent.beliefs.review(c);
            agent.beliefs.check_course(c);
            agent.beliefs.bid(c);
        }
        agent.cycle(now_s, TEMPERAMENT, c, &mut out.notes);
        if is_my_slot {
            let beliefs = &mut agent.beliefs;
            beliefs.make_room(c);
            let standing = Arc::new(Standing { spots: self.spotter.report(), ..beliefs.standing(c) });
            beliefs.board.hear(&standing, now_s);
            let is_over = standing.outcome.is_some()
                && standing.claims.is_empty()
                && beliefs.board.present().all(|it| it.at_rest);
            self.farewells = if is_over { self.farewells + 1 } else { 0 };
            out.messages.push(message(Signal::Inform(standing)));
            // The controller has had time to answer, so it may be gone.
            let is_unanswered =
                |since_s: &mut f64| now_s - *since_s > 2.0 * REQUEST_S + 3.0 * map.air_time_s();
            if beliefs.is_senior() && self.wanted_s.take_if(is_unanswered).is_some() {
                out.messages.push(message(Signal::InformMap(map.clone())));
            }
        }
        out.notes.append(&mut c.notes);
        c.steering
    }
}

impl Beliefs {
    fn is_senior(&self) -> bool {
        self.board.present().next().is_some_and(|first| first.from == self.rank)
    }

    fn sky<'a>(&self, c: &Cockpit<'a>) -> Sky<'a> {
        Sky::new(c.setting, self.roster.home, &c.map.zones, c.now_s).at_height(c.map.height_agl_m)
    }

    fn lasting_sky<'a>(&self, c: &Cockpit<'a>) -> Sky<'a> {
        Sky::lasting(c.setting, self.roster.home, &c.map.zones, c.now_s)
    }

    /// The senior aircraft keeps the record of the flight, and concludes the order.
    fn review(&mut self, c: &mut Cockpit) {
        let changes = self.board.review(Some(self.rank), c.now_s);
        if !self.is_senior() {
            return;
        }
        for (rank, is_missing) in changes {
            let (member, why) =
                (self.roster.name(rank).into(), "it is missing, so its tasks return to the pool".into());
            c.notes.push(if is_missing {
                Note::MemberLeftOut { member, why }
            } else {
                Note::MemberRejoined { member }
            });
        }
        let Some((outcome, reason)) =
            self.board.conclusion().filter(|_| self.outcome != Some(Outcome::Achieved))
        else {
            return;
        };
        // A failure may only be a split in the net, so it is not concluded until the flight is down.
        if outcome == Outcome::Achieved
            || (self.outcome.is_none() && self.board.present().all(|it| it.at_rest))
        {
            let order = &c.map.order;
            c.notes.extend(self.board.failures().map(|(name, why)| Note::TaskEnded {
                order: order.clone(),
                task: name.into(),
                outcome: Outcome::Unachievable,
                reason: format!("it {why}"),
            }));
            c.notes.push(Note::OrderEnded { order: order.clone(), version: c.map.version, outcome, reason });
            self.outcome = Some(outcome);
        }
    }

    fn standing(&self, c: &Cockpit) -> Standing {
        let (claims, flight) = (self.claims(c), &self.flight);
        let state = match () {
            _ if !claims.is_empty() || self.is_ferrying => AircraftState::Occupied,
            _ if c.own.being_serviced || self.is_bingo(c) => AircraftState::Repair,
            _ => AircraftState::Available,
        };
        Standing {
            from: self.rank,
            version: c.map.version,
            state,
            at_rest: c.own.landed && flight.course.is_none() && !flight.is_stranded,
            is_ferrying: self.is_ferrying,
            field: in_metres(if c.own.landed { c.here } else { flight.field }),
            track: flight.course.as_ref().map(|course| Track::of(course, &c.airframe)),
            claims,
            done: self.board.done.clone(),
            unable: self.unable.clone(),
            heard: self.board.lately_heard(c.now_s),
            outcome: self.outcome,
            spots: Vec::new(),
        }
    }
}
