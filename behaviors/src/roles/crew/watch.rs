//! Watching a route. Every crew keeps its own findings, so whoever comes to lead can report them.

use sortie_ops_orders::Platform;
use sortie_terrain::LatLon;

use super::Crew;
use crate::interface::{Own, Setting};
use crate::roles::mission::Findings;

/// Ground counts as seen if something this tall on it would be.
const LOWEST_M: f64 = 1.5;

/// The range within which a crew would make out anything on the ground, however small.
pub fn sure_sight_m(platform: &Platform, setting: &Setting) -> f64 {
    let on_the_ground = setting.catalogue.platforms.iter().filter(|it| !it.class.flies());
    let faintest = on_the_ground.map(|it| it.signature).fold(1.0, f64::min);
    faintest * setting.environment.range_m(&platform.sensor)
}

impl Crew {
    /// Notes what one sweep of the sensor has covered.
    pub(super) fn watch_route(&mut self, now_s: f64, setting: &Setting, own: &Own) {
        let Some((briefing, step)) = self.plan().map(|(briefing, step)| (briefing.clone(), step)) else {
            return;
        };
        let Some((goal, route)) = briefing.watched(&briefing.steps[step]) else { return };

        let (platform, terrain) = (&setting.catalogue[self.roster.platform(self.rank)], &setting.terrain);
        let (eye, range_m) = (own.at.raised(platform.sensor.height_m), sure_sight_m(platform, setting));
        let field_deg = self.controls.attention.breadth * platform.sensor.field_of_view_deg;
        let least_ahead = libm::cos(field_deg.to_radians() / 2.0);
        let sees = |place: LatLon| {
            let offset = own.offset_to(place);
            let is_in_sight = |at| eye.range_m(at) < range_m && terrain.sees(eye, at) == Some(true);
            offset.norm() < range_m
                && offset.dot(&own.heading) >= least_ahead * offset.norm()
                && terrain.above_ground(place, LOWEST_M).is_some_and(is_in_sight)
        };
        let findings = self.ledger.findings.entry(goal.into()).or_insert_with(|| Findings::new(route, now_s));
        findings.note_ground(|place| own.distance_m(place), sees);
        findings.note_enemy(&self.picture, &setting.catalogue);
    }
}
