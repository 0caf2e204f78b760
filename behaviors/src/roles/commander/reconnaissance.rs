//! A route reconnaissance: its map work, its line in the backbrief, and the account of how it ended.

use sortie_ops_orders::quantity::KNOT_MPS;
use sortie_ops_orders::{Class, FlightMode, Measure, Pace, Shape};
use sortie_terrain::LatLon;

use super::Estimate;
use super::plot::{Ending, Plot, label, unachievable};
use crate::interface::{Outcome, Setting};
use crate::roles::crew::sure_sight_m;
use crate::roles::mission::{Briefing, Danger, FLANK_M, Goal, STATION_M, height_agl_m};
use crate::roles::passage::Passage;

/// Slow enough for many looks at each piece of ground.
const SPEED_MPS: f64 = 50.0 * KNOT_MPS;
/// Over two hours at that speed.
const LONGEST_M: f64 = 200_000.0;

impl Plot<'_> {
    /// Leaves the route only where it must, and stops short if its end is not safe.
    pub(super) fn draw_reconnaissance(
        &mut self,
        goal: usize,
        route: &Measure,
        pace: Pace,
    ) -> Result<(), Ending> {
        let (way, name) = (Passage::along(route), label(route));
        if self.class() != Class::Helicopter {
            return Err(unachievable("only helicopters can reconnoitre a route"));
        } else if way.length_m() > LONGEST_M {
            return Err(unachievable(format!("{name} is longer than {} km", LONGEST_M / 1000.0)));
        }
        let mode = pace.mode.unwrap_or(FlightMode::Contour);
        let dangers = self.hazards.along(&way, height_agl_m(mode), &self.setting.terrain);
        let is_safe = |at: LatLon| {
            let is_far = |danger: &Danger| danger.eye.place.distance_m(at) > danger.stand_off_m();
            dangers.iter().all(is_far) && !self.hazards.is_near_closed(at)
        };
        // The next safe station stands in for each unsafe one, so that they keep their numbers through a repair.
        let (mut stations, mut end) = (Vec::new(), None);
        for (number, at) in way.samples(STATION_M).enumerate().filter(|&(_, at)| is_safe(at)) {
            stations.resize(number + 1, at);
            end = Some(at);
        }
        let Some(end) = end else {
            // To a unit that is already out, that is the answer. `account_for` sees whether it has more.
            let outcome = if self.estimate.committed { Outcome::Achieved } else { Outcome::Unachievable };
            return Err((outcome, format!("all of {name} is closed or within the enemy's reach")));
        };
        let is_whole = stations.len() == way.samples(STATION_M).count();
        let place = format!("{} of {name}", if is_whole { "end" } else { "last safe point" });
        let to = self.place_near(&place, end, self.gathering_place().at);
        let speed_mps = pace.speed_mps.unwrap_or(self.speed_mps(pace).min(SPEED_MPS));
        let safe = Measure { shape: Shape::Line(stations), ..route.clone() };
        self.draw_route(goal, Some(&safe), &to, Pace { speed_mps: Some(speed_mps), mode: Some(mode) })
    }
}

impl Estimate {
    /// Adds the findings to each reconnaissance that ends with this estimate, for whatever reason.
    pub(super) fn account_for(&self, goals: &mut [Goal], setting: &Setting) {
        let Some((before, _)) = &self.previous else { return };
        for goal in goals {
            let Some(route) = goal.reconnaissance() else { continue };
            let was_open = before.goals.iter().any(|it| it.name == goal.name && it.ended.is_none());
            let Some((outcome, why)) = goal.ended.as_ref().filter(|_| was_open) else { continue };
            let (findings, name) = (self.ledger.findings.get(&goal.name), label(route));
            let words = findings
                .map_or_else(|| format!("none of {name} was seen"), |it| it.words(name, &setting.catalogue));
            let is_in_vain = *outcome == Outcome::Achieved && !findings.is_some_and(|it| it.are_useful());
            let outcome = if is_in_vain { Outcome::Unachievable } else { *outcome };
            goal.ended = Some((outcome, if why.is_empty() { words } else { format!("{why}; {words}") }));
        }
    }

    /// For the backbrief.
    pub(super) fn watch(&self, briefing: &Briefing, setting: &Setting) -> Option<String> {
        briefing.goals.iter().find(|goal| goal.ended.is_none() && goal.reconnaissance().is_some())?;
        let range_m = sure_sight_m(&setting.catalogue[self.roster.platform(*self.present.first()?)], setting);
        Some(format!(
            "Watch: the route and {FLANK_M} m to each side, from within {range_m:.0} m. It fires only in self-defence."
        ))
    }
}
