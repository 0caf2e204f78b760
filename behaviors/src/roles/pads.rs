//! The mind of an arming point. It desires that every caller be served, and plans who lands on which pad.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::reasoning::deliberation::{Atom, Deliberation, Desire};
use crate::reasoning::planning::{Domain, Graphplan, Step};

/// The callers that are planned for at once. The rest join the plan as these land.
const HORIZON: usize = 6;
const PLANNER: Graphplan = Graphplan { budget: 200_000 };

static DOMAIN: LazyLock<Domain> =
    LazyLock::new(|| Domain::parse(include_str!("pads.pddl")).expect("the pads' domain is tested"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PadState {
    Free,
    Taken,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Booking {
    pub aircraft: usize,
    pub pad: usize,
    /// Nobody is ahead of it on that pad.
    pub is_now: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PadControl {
    mind: Deliberation,
}

impl PadControl {
    /// Passes the first of `waiting` through the pads in the fewest turns. It plans again only on a change.
    pub fn schedule(&mut self, pads: &[PadState], waiting: &[usize]) -> Vec<Booking> {
        let atom =
            |predicate: &str, number: usize, kind: char| Atom::from(&*format!("{predicate} {kind}{number}"));
        let waiting = &waiting[..waiting.len().min(HORIZON)];
        // More pads than callers would only give the planner more ways to do the same.
        let of_state = |state| (0..pads.len()).filter(move |&pad| pads[pad] == state);
        let useful = of_state(PadState::Free).chain(of_state(PadState::Taken)).take(waiting.len());
        let taken =
            useful.clone().filter(|&pad| pads[pad] == PadState::Taken).map(|pad| atom("taken", pad, 'p'));
        let callers = waiting.iter().map(|&aircraft| atom("waiting", aircraft, 'a'));
        self.mind.believe_only(useful.map(|pad| atom("works", pad, 'p')).chain(taken).chain(callers));
        self.mind.desire(Desire {
            goal: "served ?a".into(),
            condition: vec!["waiting ?a".into()],
            priority: 0,
        });

        let Ok(resolve) = self.mind.resolve(&DOMAIN, &PLANNER) else { return Vec::new() };
        let booking = |step: Step| {
            let number = |at: usize| step.arguments.get(at)?[1..].parse().ok();
            Some(Booking { aircraft: number(0)?, pad: number(1)?, is_now: step.after.is_empty() })
        };
        resolve.plan.steps().filter(|step| step.action == "land").filter_map(booking).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::PadState::*;
    use super::*;

    #[test]
    fn no_working_pad_stands_idle_while_anyone_waits() {
        for (layout, callers) in
            (0..3usize.pow(5)).flat_map(|layout| (1..8).map(move |callers| (layout, callers)))
        {
            let pads: Vec<_> =
                (0..5).map(|pad| [Free, Taken, Failed][layout / 3usize.pow(pad) % 3]).collect();
            let count = |state| pads.iter().filter(|&&it| it == state).count();
            let bookings = PadControl::default().schedule(&pads, &Vec::from_iter(0..callers));
            let now: Vec<_> = bookings.iter().filter(|it| it.is_now).map(|it| pads[it.pad]).collect();
            assert_eq!(now, vec![Free; count(Free).min(callers)], "{pads:?}, {callers}: {bookings:?}");
            assert!(bookings.iter().all(|it| pads[it.pad] != Failed));
            assert_eq!(bookings.is_empty(), count(Failed) == pads.len());
        }
    }
}
