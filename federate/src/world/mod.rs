//! The true world: a plain value, stepped at a fixed 20 Hz.
//!
//! A tick receives (`handle_*`), senses (`sensors`), decides (the crews), acts (`motion`, `decks`, `troops`,
//! `weapons`, `damage`, `radio`) and publishes (`publish`). What it has to say gathers in [`World::output`].

mod airspace;
mod arming;
mod body;
mod damage;
mod decks;
mod index;
mod input;
mod lasers;
mod launchers;
mod lookout;
mod motion;
mod munitions;
mod muster;
mod partition;
mod publish;
mod radio;
mod remote;
mod seat;
mod sensors;
mod staff;
mod sweep;
mod troops;
mod umpire;
mod view;
mod watch;
mod weapons;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use rand_pcg::Pcg32;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Outbox, Ramp, Setting};
use sortie_behaviors::roles::{Appraisal, Crew, Doctrine, DoctrineError, Estimate, Headquarters};
use sortie_ops_orders::{Action, Agreement, Class, Hostility, RemoteUnit, Scenario, Unit};
use sortie_terrain::{Geoid, LatLon, Terrain};

pub use airspace::Airspace;
pub use body::Body;
pub use input::Input;
pub use troops::{Carrier, Ride};
pub use view::{Figure, TARGET_M};

use crate::dis::Address;
use crate::record::{Cause, Event, Summary, What};
use crate::traffic::Traffic;
use decks::Deck;
use index::Index;
use lasers::Lasers;
use munitions::Munition;
use radio::Radios;
use remote::Remotes;
use seat::{Rest, Seat};
use staff::Staff;

pub const TICKS_PER_S: u64 = 20;
pub const TICK_S: f64 = 1.0 / TICKS_PER_S as f64;
/// A smaller world is quicker on one thread.
const PARALLEL_FROM: usize = 256;

fn is_serial(entities: usize) -> bool {
    entities < PARALLEL_FROM || rayon::current_num_threads() == 1
}

/// The fewest pieces of work that go to a thread together. In a serial world, that is all of them.
fn grain(entities: usize, pieces: usize) -> usize {
    if is_serial(entities) { usize::MAX } else { pieces }
}

/// What the minds of this scenario know beforehand, and the ground that its world stands on.
pub fn setting(scenario: &Scenario, terrain: Terrain, start: Timestamp) -> Result<Setting, DoctrineError> {
    let doctrine = scenario.doctrine.as_ref().map(|doctrine| Doctrine::parse(&doctrine.text)).transpose()?;
    Ok(Setting {
        catalogue: Arc::new(scenario.catalogue.clone()),
        terrain,
        doctrine: Arc::new(doctrine.unwrap_or_default()),
        experience: Arc::default(),
        environment: scenario.environment,
        start,
    })
}

/// What the world has said since this was last emptied.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub traffic: Vec<Traffic>,
    pub events: Vec<Event>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct World {
    tick: u64,
    seed: u64,
    address: Address,
    geoid: Geoid,
    hostility: Hostility,
    agreement: Agreement,
    /// Our own entities, and beside each its mind.
    bodies: Vec<Body>,
    seats: Vec<Seat>,
    rests: Vec<Rest>,
    by_number: BTreeMap<u16, u32>,
    by_name: BTreeMap<Arc<str>, u32>,
    remotes: Remotes,
    index: Index,
    lasers: Lasers,
    arming_points: Vec<arming::Point>,
    munitions: Vec<Munition>,
    shots_fired: u64,
    radios: Radios,
    headquarters: Headquarters,
    staff: Staff<Estimate>,
    /// Works for the mission controllers.
    survey_staff: Staff<Appraisal>,
    /// What the umpire and the operator have yet to do, the last first.
    script: Vec<(f64, Action)>,
    /// Units whose carrier is not there yet.
    awaited_units: Vec<Unit>,
    remote_units: Vec<RemoteUnit>,
    decks: Vec<Deck>,
    /// The aircraft whose ramps are down.
    ramps: BTreeSet<usize>,
    /// Simulated seconds in one by the wall clock, by which other simulators keep their time.
    pub speed: f64,
    #[serde(skip)]
    pub output: Output,
}

impl World {
    pub fn new(scenario: &Scenario, setting: &Setting, seed: u64, address: Address) -> Self {
        let timed = scenario
            .script
            .iter()
            .map(|(moment, action)| (moment.seconds_after(setting.start), action.clone()));
        let mut script: Vec<_> = timed.collect();
        script.sort_by(|a, b| a.0.total_cmp(&b.0));
        script.reverse();
        let mut world = Self {
            tick: 0,
            seed,
            address,
            geoid: scenario.terrain.geoid,
            hostility: scenario.hostility.clone(),
            agreement: scenario.agreement,
            bodies: Vec::new(),
            seats: Vec::new(),
            rests: Vec::new(),
            by_number: BTreeMap::new(),
            by_name: BTreeMap::new(),
            remotes: Remotes::default(),
            index: Index::default(),
            lasers: Lasers::default(),
            arming_points: Vec::new(),
            munitions: Vec::new(),
            shots_fired: 0,
            radios: Radios::new(scenario.nets.clone()),
            headquarters: Headquarters::new(setting.start),
            staff: Staff::default(),
            survey_staff: Staff::default(),
            script,
            awaited_units: Vec::new(),
            remote_units: scenario.remote_units.clone(),
            decks: Vec::new(),
            ramps: BTreeSet::new(),
            speed: 1.0,
            output: Output::default(),
        };
        world.record(None, What::Started { format: Summary::FORMAT, scenario: scenario.name.clone(), seed });
        world.muster(&scenario.units, setting);
        let airspace = Airspace::of(scenario);
        for order in &scenario.orders {
            world.take_order(&airspace.around(order));
        }
        world.publish();
        world
    }

    pub fn now_s(&self) -> f64 {
        self.tick as f64 / TICKS_PER_S as f64
    }

    /// The scenario's start, plus simulated time.
    pub fn exercise_time(&self, setting: &Setting) -> Timestamp {
        let elapsed = SignedDuration::from_millis((self.tick * 1000 / TICKS_PER_S) as i64);
        setting.start.saturating_add(elapsed).unwrap_or(Timestamp::MAX)
    }

    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    pub fn entity(&self, name: &str) -> Option<(&Body, &Crew)> {
        let at = *self.by_name.get(name)? as usize;
        Some((&self.bodies[at], &self.seats[at].crew))
    }

    /// Where there must be terrain soon.
    pub fn places_on_the_move(&self) -> impl Iterator<Item = LatLon> {
        // Another simulator's ship can lie anywhere.
        let may_move = |body: &&Body| body.velocity.norm_squared() > 0.0 || body.berth.is_some();
        self.bodies.iter().filter(may_move).map(|body| body.at.place)
    }

    /// Every order has ended and its unit is at rest, or waits for a word that the script will not give.
    pub fn is_over(&self) -> bool {
        let has_orders = self.headquarters.has_orders();
        let is_awaited = |(_, action): &(f64, Action)| match action {
            Action::Release(_) | Action::Approve(_) | Action::Reject(_) | Action::Frago(_) => true,
            Action::Add(_) if self.headquarters.is_waiting() => true,
            _ => !has_orders,
        };
        let is_active = |(body, seat): (&Body, &Seat)| {
            let stays_up = body.class == Class::Helicopter && !body.landed;
            let is_moving_troops = seat.controls.ramp != Ramp::Shut
                || (body.ride.summons.is_some() && body.velocity.norm_squared() > 0.0);
            !body.removed && (stays_up || (body.is_working() && (seat.crew.is_busy() || is_moving_troops)))
        };
        self.tick >= TICKS_PER_S
            && !self.headquarters.is_busy()
            && self.munitions.is_empty()
            && !self.script.iter().any(is_awaited)
            && !self.bodies.iter().zip(&self.seats).any(is_active)
    }

    pub fn step(&mut self, setting: &Setting) {
        if is_serial(self.bodies.len()) {
            self.work_tick(setting)
        } else {
            // Going over to the pool's threads costs a sleep and a waking, so the whole tick goes at once.
            rayon::scope(|_| self.work_tick(setting))
        }
    }

    fn work_tick(&mut self, setting: &Setting) {
        while self.script.last().is_some_and(|(at_s, _)| *at_s <= self.now_s()) {
            if let Some((_, action)) = self.script.pop() {
                self.handle_action(&action, setting);
            }
        }
        if self.tick.is_multiple_of(TICKS_PER_S) {
            self.muster(&[], setting);
            self.work_ramps(setting);
            let spent = std::mem::take(&mut self.index);
            self.index = spent.refill(&self.view(setting));
            self.work_arming_points(setting);
            self.lasers.expire(self.now_s(), self.speed);
        }
        self.deliver_findings(setting);
        for at in self.sense_and_decide(setting) {
            self.carry_out(at, setting);
        }
        if self.tick.is_multiple_of(TICKS_PER_S) {
            self.work_headquarters(setting);
        }

        self.tick += 1;
        self.move_bodies(setting);
        self.work_decks(setting);
        self.fly_munitions(setting);
        self.work_radios(setting);
        self.publish();
    }

    /// Gives those who have business with others, in their order, so that the number of threads makes no difference.
    fn sense_and_decide(&mut self, setting: &Setting) -> Vec<usize> {
        let (mut seats, mut rests) = (std::mem::take(&mut self.seats), std::mem::take(&mut self.rests));
        let (view, grain) = (self.view(setting), grain(seats.len(), 64));
        let crews = (&mut seats, &mut rests).into_par_iter().enumerate().with_min_len(grain);
        let think = |(at, (seat, rest)): (usize, (&mut Seat, &mut Rest))| {
            (rest.mind_until <= self.tick && seat.think(at, rest, &view)).then_some(at)
        };
        let with_business = crews.filter_map(think).collect();
        (self.seats, self.rests) = (seats, rests);
        with_business
    }

    fn carry_out(&mut self, at: usize, setting: &Setting) {
        self.work_weapons(at, setting);
        self.hear_deck_call(at);
        self.ramps.extend((self.seats[at].controls.ramp != Ramp::Shut).then_some(at));
        self.empty_outbox(at, setting);
        if std::mem::take(&mut self.seats[at].has_collided) {
            self.destroy(at, Cause::Collision);
        }
    }

    fn work_headquarters(&mut self, setting: &Setting) {
        let (mut outbox, now_s) = (Outbox::default(), self.now_s());
        let obstacle = |order: &_| muster::obstacle(order, &self.radios, &self.bodies, &self.awaited_units);
        self.headquarters.decide(now_s, obstacle, &mut outbox);
        self.empty_headquarters_outbox(outbox);
        while let Some((controller, appraisal)) = self.headquarters.poll_appraisal(now_s) {
            self.survey_staff.take_on(controller, Arc::new(appraisal), self.tick, setting);
        }
    }

    fn empty_outbox(&mut self, at: usize, setting: &Setting) {
        let mut outbox = std::mem::take(&mut self.seats[at].outbox);
        for note in outbox.notes.drain(..) {
            self.record(Some(at), What::Note(note));
        }
        for message in outbox.messages.drain(..) {
            self.key_radio(Some(at), message);
        }
        if let Some(estimate) = outbox.job.take() {
            self.staff.take_on(at, estimate, self.tick, setting);
        }
        self.seats[at].outbox = outbox;
    }

    fn empty_headquarters_outbox(&mut self, outbox: Outbox) {
        outbox.notes.into_iter().for_each(|note| self.record(None, What::Note(note)));
        outbox.messages.into_iter().for_each(|message| self.key_radio(None, message));
    }

    fn deliver_findings(&mut self, setting: &Setting) {
        let now_s = self.now_s();
        while let Some((controller, scheme)) = self.survey_staff.poll(self.tick, setting) {
            self.headquarters.receive(controller, scheme);
        }
        while let Some((at, finding)) = self.staff.poll(self.tick, setting) {
            let Seat { crew, outbox, .. } = &mut self.seats[at];
            if self.bodies[at].is_alive() {
                crew.receive(finding, now_s, outbox);
                self.rests[at].rouse();
                self.empty_outbox(at, setting);
            }
        }
    }

    pub fn record(&mut self, body: Option<usize>, what: What) {
        body.into_iter().for_each(|at| self.rests[at].rouse());
        let entity = body.map(|at| self.bodies[at].name.clone());
        self.output.events.push(Event { time: self.now_s(), what, entity });
    }

    /// One stream of chance for each entity, or for each unit's radios.
    fn stream(&self, number: u64) -> Pcg32 {
        // Nearby seeds would otherwise begin with like numbers.
        Pcg32::new((self.seed ^ (number << 32)).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15), number)
    }
}
