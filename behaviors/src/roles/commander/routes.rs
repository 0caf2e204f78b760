//! Routes: the ordered one where it is safe, a way round where it is not, and a covered one where none is ordered.

use sortie_ops_orders::{Class, FlightMode, Measure, Pace};
use sortie_terrain::LatLon;

use super::plot::{Ending, Plot, label, unachievable};
use crate::roles::mission::{Activity, Danger, Route, height_agl_m};
use crate::roles::passage::{Passage, length_m};
use crate::roles::pilot::contouring_mps;

/// Among a great many enemies every way round meets another, so in the end the unit keeps to one.
const MOST_DETOURS: u8 = 6;

impl Plot<'_> {
    /// From the cursor to the place `to`, which becomes the cursor.
    pub(super) fn draw_route(
        &mut self,
        goal: usize,
        ordered: Option<&Measure>,
        to: &str,
        pace: Pace,
    ) -> Result<(), Ending> {
        let route = match self.route_to_keep(goal, ordered, to) {
            Some(route) => route,
            None => self.new_route(goal, ordered, to, pace)?,
        };
        self.eta_s += route.expected_s;
        self.chart.routes.push(route);
        self.cursor = to.to_owned();
        Ok(())
    }

    fn route_to_keep(&mut self, goal: usize, ordered: Option<&Measure>, to: &str) -> Option<Route> {
        let (index, route) =
            self.old.routes.iter().enumerate().find(|(_, route)| route.goal == self.goals[goal].name)?;
        let under_way = self.estimate.step().filter(|step| step.activity == Activity::Travel(index));
        let mut way = Passage::join(&route.points, route.points[0]);
        let begins_here = under_way.is_some() && self.cursor == self.start.at;
        if under_way.is_some() {
            way.along_m = self.estimate.along_m;
        }
        let lapsed = ordered.is_some() != route.is_ordered;
        if route.to != to
            || lapsed
            || !(begins_here || (under_way.is_none() && route.from == self.gathering_place().name))
        {
            return None;
        }
        let dangers = self.hazards.along(&way, height_agl_m(route.mode), &self.setting.terrain);
        let is_among = |danger: &Danger, known: &[Danger]| known.iter().any(|known| known.stands_for(danger));
        let may_swerve = route.detours < MOST_DETOURS;
        let cause = if may_swerve && dangers.iter().any(|danger| !is_among(danger, &route.accepts)) {
            format!("the enemy can fire on {}", route.name)
        } else if let Some(area) = self.hazards.closed_on(&way).filter(|_| !route.crosses_closed) {
            format!("{area} closes across {}", route.name)
        } else if may_swerve
            && !route.avoids.is_empty()
            && !route.avoids.iter().any(|old| is_among(old, &self.hazards.dangers))
        {
            format!("the enemy that {} goes round is gone", route.name)
        } else {
            if let Some(step) = under_way {
                let here = std::mem::replace(&mut self.start, step.before.clone()).at;
                self.chart.places.retain(|place| place.name != here || self.old.place(&here).is_some());
                self.keep(&route.from);
            }
            return Some(route.clone());
        };
        self.causes.push(cause);
        None
    }

    fn new_route(
        &mut self,
        goal: usize,
        ordered: Option<&Measure>,
        to: &str,
        pace: Pace,
    ) -> Result<Route, Ending> {
        let from = self.gathering_place().clone();
        let end = self.chart.place(to).map_or(from.at, |place| place.at);
        let mode = pace.mode.unwrap_or(FlightMode::Contour);
        let waypoints = self.waypoints(goal, ordered, end);
        let direct: Vec<_> = [from.at].into_iter().chain(waypoints.iter().copied()).chain([end]).collect();
        let hazards_of = |points: &[LatLon]| {
            let way = Passage::join(points, points[0]);
            let dangers = self.hazards.along(&way, height_agl_m(mode), &self.setting.terrain);
            (dangers, self.hazards.closed_on(&way).map(str::to_owned))
        };
        let (threatening, closed) = hazards_of(&direct);

        let (mut points, mut waypoints_m) = (vec![from.at], Vec::new());
        for (count, &next) in direct.iter().enumerate().skip(1) {
            let last = points[points.len() - 1];
            let is_end = count == direct.len() - 1;
            let in_reach = |danger: &Danger| danger.eye.place.distance_m(next) < danger.reach_m + 200.0;
            if is_end || !(threatening.iter().any(in_reach) || self.hazards.is_near_closed(next)) {
                let (dangers, closed) = hazards_of(&[last, next]);
                let on_the_map = self.setting.terrain.highest_between(last, next).is_some();
                if ordered.is_some() && dangers.is_empty() && closed.is_none() && on_the_map {
                    points.push(next);
                } else {
                    match self.setting.terrain.covered_route(&self.hazards.request(
                        last,
                        next,
                        height_agl_m(mode),
                    )) {
                        Ok(covered) => points.extend(&covered.points[1..]),
                        Err(_) if self.estimate.committed && self.goals[goal].is_return() => {
                            points.push(next)
                        }
                        Err(why) => return Err(unachievable(why)),
                    }
                }
            }
            if !is_end {
                waypoints_m.push(length_m(&points));
            }
        }

        let (accepts, still_closed) = hazards_of(&points);
        let goes_round = threatening.iter().any(|danger| !accepts.contains(danger));
        let mut reasons = vec![match ordered {
            Some(_) => "it is the ordered route".to_owned(),
            None => {
                let request = self.hazards.request(from.at, end, height_agl_m(mode));
                let [chosen, straight] =
                    [&points, &direct].map(|way| self.setting.terrain.measure_route(way.clone(), &request));
                let [seen, seen_straight, longer] =
                    [chosen.exposed_m, straight.exposed_m, chosen.length_m - straight.length_m]
                        .map(|m| m / 1000.0);
                match (longer > 0.05, seen_straight > 0.05) {
                    (false, false) => "it is the shortest way, and hidden from the known enemy".to_owned(),
                    (false, true) => format!(
                        "the enemy would see {seen:.1} km of it, but no way round is worth its length"
                    ),
                    (true, _) => format!(
                        "the enemy would see {seen:.1} km of it, against {seen_straight:.1} km of the straight line, which is {longer:.1} km shorter"
                    ),
                }
            }
        }];
        reasons.extend(goes_round.then(|| "it goes round the enemy's weapons".to_owned()));
        reasons.extend(closed.map(|area| format!("it goes round {area}")));
        Ok(Route {
            name: self.name(ordered.map_or("own route", label)),
            detours: self
                .old
                .routes
                .iter()
                .filter(|old| old.goal == self.goals[goal].name)
                .map(|old| old.detours.saturating_add(u8::from(self.is_under_way(goal))))
                .sum(),
            goal: self.goals[goal].name.clone(),
            from: from.name,
            to: to.to_owned(),
            expected_s: self.expected_s(&points, self.speed_mps(pace), ordered),
            points,
            speed_mps: self.speed_mps(pace),
            mode,
            limits: ordered.map(|route| route.limits).unwrap_or_default(),
            is_ordered: ordered.is_some(),
            first_waypoint: self.goals[goal].waypoints_passed,
            waypoints_m,
            avoids: threatening,
            accepts,
            crosses_closed: still_closed.is_some(),
            why: reasons.join("; "),
        })
    }

    /// A helicopter slows down to climb a steep slope, and under a ceiling to go down one too.
    fn expected_s(&self, points: &[LatLon], speed_mps: f64, ordered: Option<&Measure>) -> f64 {
        let (way, terrain) = (Passage::join(points, points[0]), &self.setting.terrain);
        let Some(platform) = self.platforms().next().filter(|platform| platform.class == Class::Helicopter)
        else {
            return way.length_m() / speed_mps;
        };
        let samples: Vec<_> = way.samples((way.length_m() / 2000.0).max(60.0)).collect();
        let seconds = samples.windows(2).map(|leg| {
            let rise_m = terrain
                .height_msl_m(leg[1])
                .zip(terrain.height_msl_m(leg[0]))
                .map_or(0.0, |(to, from)| to - from);
            let areas = self
                .estimate
                .tasking
                .order
                .overlay
                .iter()
                .filter(|area| area.is_airspace() && area.shape.contains(leg[0]));
            let rooms = areas
                .chain(ordered)
                .filter_map(|it| Some(it.limits.ceiling_agl_m? - it.limits.floor_agl_m.unwrap_or(0.0)));
            let climbing_s = match rooms.reduce(f64::min) {
                // It slows down well before each slope.
                Some(room_m) => 1.5 * rise_m.abs() / contouring_mps(room_m, &platform.mobility),
                None => rise_m / (0.7 * platform.mobility.climb_mps),
            };
            climbing_s.max(leg[0].distance_m(leg[1]) / speed_mps)
        });
        seconds.sum()
    }

    /// What is left of an ordered route.
    fn waypoints(&self, goal: usize, ordered: Option<&Measure>, end: LatLon) -> Vec<LatLon> {
        let mut waypoints = ordered.map(|route| oriented(route, end)).unwrap_or_default();
        waypoints.split_off(self.goals[goal].waypoints_passed.min(waypoints.len()))
    }

    /// A unit that is not on a goal's route yet takes it up abeam of `from`, and not at its start.
    pub(super) fn join_route(&mut self, goal: usize, ordered: Option<&Measure>, from: LatLon, end: LatLon) {
        let is_on_it = self.is_under_way(goal) && matches!(self.activity(), Some(Activity::Travel(_)));
        let points = ordered.map(|route| oriented(route, end)).unwrap_or_default();
        if let Some(&first) = points.first().filter(|_| !is_on_it) {
            let abeam_m = Passage::join(&points, first).abeam_m(from);
            self.goals[goal].waypoints_passed =
                (1..=points.len()).filter(|&n| length_m(&points[..n]) < abeam_m + 1.0).count();
        }
    }
}

/// A route that is drawn from the destination is flown backwards.
pub(super) fn oriented(route: &Measure, end: LatLon) -> Vec<LatLon> {
    let mut waypoints = route.waypoints();
    if let [first, .., last] = waypoints[..]
        && first.distance_m(end) < 0.5 * last.distance_m(end)
    {
        waypoints.reverse();
    }
    waypoints
}
