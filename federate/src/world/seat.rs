//! Where a crew sits: between its senses and its controls.

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Alarm, Controls, Outbox, Percepts, Ramp, Steering};
use sortie_behaviors::roles::Crew;

use super::Body;
use super::view::{View, Who};

/// Ticks between decisions. Each crew's fall on ticks of their own, so that the work is even.
const AIR_TICKS: u64 = 5;
const GROUND_TICKS: u64 = 10;
const DECISIONS_PER_SWEEP: u64 = 4;
const MOST_ALARMS: usize = 8;

/// When an entity next needs a visit. These lie close together, so that a tick passes quickly over those at rest.
///
/// Whatever happens to an entity rouses it. Besides, mind and body are both visited at every sweep.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Rest {
    pub mind_until: u64,
    pub body_until: u64,
    /// Its vehicle has yet to take up the new controls.
    pub has_decided: bool,
}

impl Rest {
    pub fn rouse(&mut self) {
        (self.mind_until, self.body_until) = (0, 0);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seat {
    pub crew: Crew,
    pub controls: Controls,
    pub outbox: Outbox,
    alarms: Vec<Alarm>,
    pub has_collided: bool,
    pub percepts: Percepts,
    /// The aircraft that could come near before the next sweep. `None` on the ground.
    pub traffic: Option<Vec<Who>>,
    /// A bit for each of the first ranks that the last sweep saw.
    pub mates_in_view: u64,
}

impl Seat {
    pub fn new(crew: Crew) -> Self {
        Self {
            crew,
            controls: Controls::default(),
            outbox: Outbox::default(),
            alarms: Vec::new(),
            has_collided: false,
            percepts: Percepts::default(),
            traffic: None,
            mates_in_view: 0,
        }
    }

    pub fn alarm(&mut self, alarm: Alarm) {
        if self.alarms.len() < MOST_ALARMS || alarm.at_me {
            self.alarms.truncate(MOST_ALARMS - 1);
            self.alarms.push(alarm);
        }
    }

    /// Senses and decides, if this tick is one of its own. True if that touches anything but its own vehicle.
    pub fn think(&mut self, at: usize, rest: &mut Rest, view: &View) -> bool {
        let (body, tick) = (&view.world.bodies[at], view.world.tick);
        let (phase, period) = (tick + at as u64, if body.class.flies() { AIR_TICKS } else { GROUND_TICKS });
        let (turn, sweep_ticks) = (phase / period, period * DECISIONS_PER_SWEEP);
        let next = |ticks: u64| tick + ticks - phase % ticks;
        if !body.is_working() {
            (rest.mind_until, rest.body_until) = (next(sweep_ticks), 0);
            return false;
        }
        rest.mind_until = next(period);
        if phase != turn * period {
            return false;
        }
        let sweep = turn.is_multiple_of(DECISIONS_PER_SWEEP).then_some(turn / DECISIONS_PER_SWEEP);
        self.percepts.alarms.clear();
        self.percepts.alarms.append(&mut self.alarms);
        self.sense(at, sweep, view);
        self.controls = self.crew.decide(
            view.world.now_s(),
            view.setting,
            &body.instruments(),
            &self.percepts,
            &mut self.outbox,
        );
        (rest.has_decided, rest.body_until) = (true, 0);
        if sweep.is_some() && self.is_idle(body) && !view.setting.catalogue[body.platform].unmanned {
            rest.mind_until = next(sweep_ticks);
        } else if self.controls.is_calm {
            rest.mind_until = next(2 * period);
        }
        self.has_business(body)
    }

    /// With nothing to do and nothing in sight, a crew only keeps watch.
    fn is_idle(&self, body: &Body) -> bool {
        body.is_still()
            && self.controls.steering == Steering::default()
            && self.controls.aim.is_none()
            && self.percepts.contacts.is_empty()
            && self.percepts.alarms.is_empty()
            && !self.crew.is_busy()
    }

    fn has_business(&self, body: &Body) -> bool {
        let (Controls { aim, ramp, deck, .. }, Outbox { notes, messages, job }) =
            (&self.controls, &self.outbox);
        let works_weapons = aim.is_some() || body.arms.tracking.is_some() || body.arms.laser.is_some();
        let has_word = !notes.is_empty() || !messages.is_empty() || job.is_some();
        works_weapons || has_word || *ramp != Ramp::Shut || deck.ship.is_some() || self.has_collided
    }
}
