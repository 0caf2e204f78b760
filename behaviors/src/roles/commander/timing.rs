//! When each task may begin. A unit that must wait does so on the ground if it can.

use std::ops::Range;

use sortie_ops_orders::MeasureKind;
use sortie_terrain::LatLon;

use super::plot::{Ending, Plot, unachievable};
use crate::roles::mission::Goal;
use crate::roles::passage::length_m;

/// How far out an estimate of the time of arrival can be.
pub(super) const SLACK_S: f64 = 240.0;
/// Nobody hovers for longer than this for home to open.
pub(super) const LONGEST_WAIT_S: f64 = 2400.0;

impl Plot<'_> {
    /// The closed area over a place during some time, if any, and when it opens.
    pub(super) fn reopening_s(&self, place: LatLon, during: Range<f64>) -> Option<(&str, f64)> {
        let areas = self.estimate.tasking.order.overlay.iter().filter(|_| self.class().flies());
        let over = areas.filter(|area| area.kind == MeasureKind::ClosedArea && area.shape.contains(place));
        let closures = over.map(|area| (area.name.as_str(), area.limits.active_s(self.setting.start)));
        let meeting = closures.filter(|(_, closed)| closed.start < during.end && during.start < closed.end);
        meeting.map(|(name, closed)| (name, closed.end)).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub(super) fn earliest_s(&self, index: usize) -> Result<f64, Ending> {
        let opening_s = |goal: &Goal| {
            let measures = goal.task.measures().filter(|_| !goal.is_return());
            measures.map(|measure| measure.limits.active_s(self.setting.start).start).fold(0.0, f64::max)
        };
        let is_first = self.goals[..index].iter().all(|goal| goal.ended.is_some());
        let mut earliest_s = opening_s(&self.goals[index]);
        if !is_first || !self.start.grounded {
            return Ok(earliest_s);
        }
        // It sets out in time for the first attack, and no sooner.
        let mut way = vec![self.estimate.here];
        for goal in &self.goals[index..] {
            earliest_s =
                earliest_s.max(opening_s(goal) - 1.3 * length_m(&way) / self.cruise_mps() - SLACK_S / 4.0);
            way.extend(goal.task.points());
            if goal.attack().is_some() || goal.lift().is_some() {
                break;
            }
        }
        let leaving_s = earliest_s.max(self.estimate.now_s);
        match self.reopening_s(self.estimate.here, leaving_s..leaving_s + SLACK_S / 2.0) {
            Some((area, f64::MAX)) => Err(unachievable(format!("it is parked in the closed area {area}"))),
            closing => Ok(closing.map_or(earliest_s, |(_, open_s)| open_s)),
        }
    }
}
