//! How far a unit has got with its order, for those who report on it.

use sortie_terrain::LatLon;

use super::Crew;
use crate::interface::Outcome;
use crate::roles::mission::Activity;

/// Tasks are given by their places in the order.
pub struct Progress<'a> {
    pub order: &'a str,
    /// The one in hand, or past the last when only the way home is left.
    pub task: usize,
    /// Those that were given up, or came to nothing.
    pub failed: Vec<usize>,
}

impl Crew {
    /// The routes that are left in its plan.
    pub fn routes(&self) -> impl Iterator<Item = &[LatLon]> {
        self.plan().into_iter().flat_map(|(briefing, step)| {
            briefing.steps[step..].iter().filter_map(|step| match step.activity {
                Activity::Travel(route) => Some(&briefing.chart.routes[route].points[..]),
                _ => None,
            })
        })
    }

    /// `None` unless it leads its unit under an order.
    pub fn progress(&self) -> Option<Progress<'_>> {
        let (briefing, step) = self.plan().filter(|_| self.leads() && self.solo.is_none())?;
        let (order, goals) = (&briefing.tasking.order, &briefing.goals);
        let mut ahead = goals.iter().skip(briefing.steps[step].goal).filter(|goal| goal.ended.is_none());
        let failed =
            goals.iter().filter(|goal| goal.ended.as_ref().is_some_and(|it| it.0 != Outcome::Achieved));
        Some(Progress {
            order: &order.id,
            task: ahead.find_map(|goal| goal.ordered).unwrap_or(order.tasks.len()),
            failed: failed.filter_map(|goal| goal.ordered).collect(),
        })
    }
}
