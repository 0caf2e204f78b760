//! The headquarters' dealings with flights of unmanned aircraft, whose mission controllers sit beside it.

use std::sync::Arc;

use sortie_ops_orders::Force;

use super::Headquarters;
use crate::interface::{Body, Outbox, Roster};
use crate::roles::survey::{Appraisal, Controller, Scheme, Signal};

impl Headquarters {
    /// A unit has come into the exercise.
    pub fn add_unit(&mut self, roster: &Arc<Roster>, force: Force, is_unmanned: bool) {
        self.intelligence.add_unit(&roster.unit, force, roster.home);
        if is_unmanned && !self.controllers.iter().any(|it| it.unit() == roster.unit) {
            self.controllers.push(Controller::new(roster.clone()));
        }
    }

    /// Work too long for a tick, with the number of the controller that wants it.
    pub fn poll_appraisal(&mut self, now_s: f64) -> Option<(usize, Appraisal)> {
        self.controllers.iter_mut().enumerate().find_map(|(at, it)| Some((at, it.poll_appraisal(now_s)?)))
    }

    pub fn receive(&mut self, controller: usize, scheme: Scheme) {
        self.controllers[controller].receive(scheme);
    }

    pub(super) fn hear_flight(&mut self, unit: &str, signal: &Signal, now_s: f64) {
        self.controllers.iter_mut().filter(|it| it.unit() == unit).for_each(|it| it.hear(signal, now_s));
        if let Signal::Inform(standing) = signal {
            self.intelligence.hear(unit, &standing.spots, now_s);
        }
    }

    /// What is addressed to a flight goes to its controller by hand, and not by radio.
    pub(super) fn consult_controllers(&mut self, now_s: f64, out: &mut Outbox) {
        for controller in &mut self.controllers {
            let unit = controller.unit().to_owned();
            for message in out.messages.extract_if(.., |message| message.unit == unit) {
                if let Body::Directive(directive) = &message.body {
                    controller.take(directive);
                }
            }
            if let Some(((version, status), queue)) =
                controller.decide(now_s, out).zip(self.queues.get(&unit))
            {
                self.assignments[queue[0]].hear(version, &status, now_s);
            }
        }
    }
}
