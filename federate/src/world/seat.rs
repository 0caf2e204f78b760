//! Where a crew sits: between its senses and its controls.

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Alarm, Controls, Outbox, Percepts};
use sortie_behaviors::roles::Crew;

use super::view::View;

/// Ticks between decisions. Each crew's fall on ticks of their own, so that the work is even.
const AIR_TICKS: u64 = 5;
const GROUND_TICKS: u64 = 10;
const DECISIONS_PER_SWEEP: u64 = 4;
const MOST_ALARMS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Seat {
    pub crew: Crew,
    pub controls: Controls,
    pub outbox: Outbox,
    alarms: Vec<Alarm>,
    pub has_decided: bool,
    pub has_collided: bool,
    pub percepts: Percepts,
}

impl Seat {
    pub fn new(crew: Crew) -> Self {
        Self {
            crew,
            controls: Controls::default(),
            outbox: Outbox::default(),
            alarms: Vec::new(),
            has_decided: false,
            has_collided: false,
            percepts: Percepts::default(),
        }
    }

    pub fn alarm(&mut self, alarm: Alarm) {
        if self.alarms.len() < MOST_ALARMS || alarm.at_me {
            self.alarms.truncate(MOST_ALARMS - 1);
            self.alarms.push(alarm);
        }
    }

    /// Senses and decides, if this tick is one of its own.
    #[inline]
    pub fn think(&mut self, at: usize, view: &View) {
        let (body, phase) = (&view.world.bodies[at], view.world.tick + at as u64);
        let period = if body.class.flies() { AIR_TICKS } else { GROUND_TICKS };
        if !phase.is_multiple_of(period) || !body.is_working() {
            return;
        }
        let sweep = phase
            .is_multiple_of(period * DECISIONS_PER_SWEEP)
            .then_some(phase / (period * DECISIONS_PER_SWEEP));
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
        self.has_decided = true;
    }
}
