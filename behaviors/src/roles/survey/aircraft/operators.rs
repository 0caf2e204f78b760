//! What an aircraft can be about.

use serde::{Deserialize, Serialize};

use super::{Beliefs, Cockpit};
use crate::reasoning::agent::{Desires, Operator, Progress};

/// After so long it would rather wait on the ground.
const ORBIT_S: f64 = 300.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Duty {
    Serve,
    Await,
    Return,
}

impl Operator<Cockpit<'_>> for Duty {
    type Beliefs = Beliefs;

    fn propose(parent: Option<&Self>, beliefs: &Beliefs, c: &Cockpit, desires: &mut Desires<Self>) {
        let (flight, tank_s) = (&beliefs.flight, c.airframe.endurance_s);
        if parent.is_some() || !c.is_my_slot {
            return;
        }
        if beliefs.errand(c).is_some() {
            let why = if beliefs.is_ferrying {
                "the order moves the flight"
            } else {
                "no other aircraft can serve them sooner"
            };
            desires.add(Duty::Serve, "fly its tasks", why, tank_s);
        }
        if !beliefs.tour.is_empty() && flight.course.is_some() && !flight.is_weary && !flight.is_homeward {
            desires.add(Duty::Await, "hold", "none of its targets can be served yet", ORBIT_S);
        }
        if flight.course.is_some() || flight.is_stranded {
            desires.add(Duty::Return, "return to land", "it has no task that it can serve now", tank_s);
        }
    }

    fn apply(&mut self, beliefs: &mut Beliefs, c: &mut Cockpit) -> Progress {
        let has_errand = c.is_my_slot && beliefs.errand(c).is_some();
        match self {
            Duty::Await if has_errand || (c.is_my_slot && beliefs.tour.is_empty()) => {
                return Progress::Achieved;
            }
            Duty::Await => return Progress::WaitingFor("other targets to be served, or an area to open"),
            Duty::Return
                if has_errand || (beliefs.flight.course.is_none() && !beliefs.flight.is_stranded) =>
            {
                return Progress::Achieved;
            }
            Duty::Return if c.is_my_slot => beliefs.head_home(c),
            Duty::Serve if c.is_my_slot => {
                beliefs.run_errands(c);
                if beliefs.errand(c).is_none() && beliefs.is_course_short(c) {
                    return Progress::Achieved;
                }
            }
            Duty::Serve | Duty::Return => {}
        }
        if beliefs.flight.blocked > 0 { Progress::WaitingFor("a clear way") } else { Progress::Going }
    }

    fn give_up(&self, beliefs: &mut Beliefs, _: &mut Cockpit) {
        beliefs.flight.is_weary = *self == Duty::Await;
    }

    fn continues(&self, proposed: &Self) -> bool {
        self == proposed
    }

    fn reflexes(beliefs: &mut Beliefs, c: &mut Cockpit) -> Option<&'static str> {
        beliefs.steer(c)
    }
}
