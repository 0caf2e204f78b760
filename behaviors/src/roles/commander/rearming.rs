//! The map work and the step of a visit to an arming point.

use sortie_ops_orders::Pace;
use sortie_terrain::LatLon;

use super::plot::{Ending, Plot};
use crate::roles::mission::Activity;

/// To and from a pad.
const HOPS_S: f64 = 120.0;

impl Plot<'_> {
    pub(super) fn draw_rearming(&mut self, goal: usize, name: &str, berth: LatLon) -> Result<(), Ending> {
        if self.is_under_way(goal) && matches!(self.activity(), Some(Activity::Rearm { .. })) {
            self.berths.push((goal, self.cursor.clone()));
        } else {
            let from = self.gathering_place().at;
            let place = self.place_near(name, berth, from);
            self.draw_route(goal, None, &place, Pace::default())?;
            self.berths.push((goal, place));
        }
        self.eta_s += self.turnround_s(goal);
        Ok(())
    }

    fn turnround_s(&self, goal: usize) -> f64 {
        let mut points = self.estimate.ledger.logbook.arming_points.iter();
        let point = points.find(|point| Some(point.id) == self.goals[goal].rearms_at);
        point.map_or(HOPS_S, |it| self.march.len().div_ceil(it.pads) as f64 * (it.turnround_s + HOPS_S))
    }

    pub(super) fn rearming_step(&self, place: &str, goal: usize) -> Option<(Activity, String, f64)> {
        let point = self.goals.get(goal)?.rearms_at?;
        let berth = self.chart.places.iter().position(|it| it.name == place)?;
        Some((
            Activity::Rearm { berth, point },
            format!("rearm and refuel at {place}"),
            self.turnround_s(goal),
        ))
    }
}
