//! Battle positions: where to fire from, each crew's post, and the holding area behind them.

use sortie_ops_orders::{Class, Measure, Pace, Shape, Task};
use sortie_terrain::{FiringPosition, FiringSite, Geodetic, LatLon, Offset};

use super::plot::{Ending, Plot, label, unachievable};
use super::search::{Quarry, thinned};
use crate::roles::gunnery::main_loads;
use crate::roles::mission::{Activity, Danger, Goal, Position};
use crate::roles::passage::{compass, length_m};
use crate::roles::pilot::{HIGHEST_UNMASK_AGL_M, HOVER_AGL_M};

/// Between two crews' primary firing points, which leaves each room to shift.
const POSTS_APART_M: f64 = 180.0;
/// Cover must hide the rotor and the sight too.
const MASKED_AGL_M: f64 = HOVER_AGL_M + 5.0;
/// The share of the longest range at which a unit stands off.
const STAND_OFF: f64 = 0.85;
/// An ordered position that sees less of the enemy than this is given up for a better one.
const LEAST_FIELD: f64 = 0.2;
/// A unit this near its position needs no other holding area.
const NEAR_M: f64 = 4500.0;
/// An engagement area may hold air defence that nobody has reported.
const WARY_M: f64 = 3200.0;
/// When so many positions have not done the job, the unit fires from wherever it can see the enemy.
const MOST_NEAR_POSITIONS: u8 = 6;

fn within(range_m: Option<f64>, site: &FiringSite) -> FiringSite {
    FiringSite {
        range_m: range_m.map_or(site.range_m, |range_m| site.range_m.min(0.97 * range_m)),
        ..site.clone()
    }
}

impl Plot<'_> {
    pub(super) fn draw_attack(&mut self, index: usize) -> Result<(), Ending> {
        let Task::AttackByFire { from, into, until } = self.goals[index].task.clone() else { return Ok(()) };
        self.record_search(index);
        let quarry = self.quarry(&self.goals[index], &into, until)?;
        let site = self.site(&into, &quarry)?;
        let earlier = self.old.positions.iter().find(|position| position.goal == self.goals[index].name);
        let flaw = earlier.and_then(|it| self.flaw(it, index, &quarry, &within(it.opens_fire_m, &site)));
        let name = match earlier.filter(|_| flaw.is_none()) {
            Some(position) => {
                self.keep(&position.name);
                let goal = &self.goals[index].name;
                self.chart
                    .positions
                    .iter_mut()
                    .filter(|kept| kept.name == position.name)
                    .for_each(|kept| kept.goal.clone_from(goal));
                if self.cursor != position.name {
                    self.reach_holding_area(index, &position.holding)?;
                }
                position.name.clone()
            }
            None => {
                // The ordered position is tried until the crews have found it wanting.
                let ordered = from.as_ref().filter(|_| self.goals[index].searched_from.is_empty());
                self.causes.extend(flaw);
                self.goals[index].positions_taken += u8::from(self.estimate.step_is_over);
                self.goals[index].positions_beyond += u8::from(quarry.beyond);
                let near_m = self.odds.telling_range_m(&into).filter(|&near_m| {
                    near_m < site.range_m && self.goals[index].positions_taken < MOST_NEAR_POSITIONS
                });
                // Where no ground is near enough, a poor shot is better than none.
                let near = near_m.and_then(|_| self.new_position(index, ordered, &into, &site, near_m).ok());
                near.map_or_else(|| self.new_position(index, ordered, &into, &site, None), Ok)?
            }
        };
        self.cursor = name;
        self.eta_s += 420.0;
        Ok(())
    }

    fn reach_holding_area(&mut self, goal: usize, holding: &str) -> Result<(), Ending> {
        if self.gathering_place().name == holding {
            return Ok(());
        }
        self.draw_route(goal, None, holding, Pace::default())
    }

    /// What a position must do, short of where it is.
    fn site(&self, area: &Measure, quarry: &Quarry) -> Result<FiringSite, Ending> {
        let catalogue = &self.setting.catalogue;
        let armed = self.estimate.armed.iter().map(|&rank| &catalogue[self.estimate.roster.platform(rank)]);
        let ranges = armed.filter_map(|platform| {
            main_loads(platform, catalogue).map(|(_, it)| it).max_by_key(|it| it.range_m as u64)
        });
        let Some(weapon) = ranges.min_by_key(|weapon| weapon.range_m as u64) else {
            return Err(unachievable("nobody has a weapon and ammunition for targets on the ground"));
        };
        let hovers = self.class() == Class::Helicopter;
        let near =
            |eye: &Geodetic| eye.place.distance_m(area.shape.centre()) < area.shape.radius_m() + 6000.0;
        let sight_m = self.sensor_range_m();
        let is_blinded = self.platforms().any(|platform| sight_m < 0.25 * platform.sensor.range_m);
        if hovers
            && is_blinded
            && (sight_m < weapon.least_range_m * 1.2
                || self.hazards.dangers.iter().any(|it| near(&it.eye) && it.reach_m > sight_m))
        {
            return Err(unachievable(format!(
                "it can see only {sight_m:.0} m, which is too near the enemy to fire from"
            )));
        }
        let dangers = self.hazards.dangers.iter().map(|danger| danger.eye);
        Ok(FiringSite {
            candidates: Vec::new(),
            targets: quarry.points.clone(),
            threats: thinned(
                &dangers.chain(self.hazards.watchers.iter().copied()).filter(near).collect::<Vec<_>>(),
                16,
            ),
            least_range_m: weapon.least_range_m,
            range_m: weapon.range_m.min(quarry.sight_m) * 0.97,
            hover_agl_m: if hovers { MASKED_AGL_M } else { 2.0 },
            highest_unmask_agl_m: if hovers { HIGHEST_UNMASK_AGL_M - 30.0 } else { 2.0 },
            separation_m: if hovers { POSTS_APART_M } else { self.class().spacing_m() },
            count: self.march.len(),
        })
    }

    /// Why a position no longer serves, if it doesn't.
    fn flaw(&self, position: &Position, goal: usize, quarry: &Quarry, site: &FiringSite) -> Option<String> {
        let name = &position.name;
        let is_over = |wanted: fn(Activity) -> bool| {
            self.estimate.step_is_over
                && self.is_under_way(goal)
                && self.estimate.step().is_some_and(|step| wanted(step.activity))
        };
        let posts = self.march.iter().map(|&rank| position.posts[usize::from(rank)].points[0].place);
        let mut dangers = self.dangers_to(posts.clone()).into_iter();
        let known = FiringSite {
            candidates: posts.collect(),
            targets: thinned(&quarry.known, 8),
            threats: Vec::new(),
            ..site.clone()
        };
        if is_over(|activity| matches!(activity, Activity::Engage(_))) {
            Some(format!("there is nothing more to fire on from {name}"))
        } else if dangers.any(|danger| !position.accepts.iter().any(|accepted| accepted.stands_for(&danger)))
        {
            Some(format!("{name} is compromised"))
        } else if !position.crosses_closed && self.hazards.closes(position.ways()) {
            Some(format!("a closed area bars {name}, or the way to it"))
        } else if 2 * self.march.len() <= position.strength {
            Some(format!("half of those who were to hold {name} are gone"))
        } else if !is_over(|activity| matches!(activity, Activity::Scout(_))) {
            None
        } else if quarry.known.is_empty() {
            // The other posts may see what the scouts could not, unless that is next to nothing.
            quarry.beyond.then(|| format!("the scouts see no enemy from {name}"))
        } else {
            self.setting
                .terrain
                .firing_positions(&known)
                .is_empty()
                .then(|| format!("the enemy is out of {name}'s field of fire"))
        }
    }

    fn dangers_to(&self, places: impl Iterator<Item = LatLon>) -> Vec<Danger> {
        let mut dangers = Vec::new();
        for danger in
            places.flat_map(|place| self.hazards.at(place, HOVER_AGL_M + 3.0, &self.setting.terrain))
        {
            if !dangers.contains(danger) {
                dangers.push(*danger);
            }
        }
        dangers
    }

    pub(super) fn is_free(&self, place: LatLon) -> bool {
        let constraints = &self.estimate.tasking.constraints;
        let kept_off =
            constraints.keep_off.iter().any(|&(centre, radius_m)| centre.distance_m(place) < radius_m);
        !kept_off && !self.hazards.is_near_closed(place)
    }

    fn is_safe(&self, place: LatLon) -> bool {
        self.hazards.at(place, MASKED_AGL_M, &self.setting.terrain).next().is_none()
    }

    /// The best posts in an area. With `safely`, only those that no known enemy can fire on.
    fn posts_in(&self, area: &Shape, site: &FiringSite, safely: bool) -> Vec<FiringPosition> {
        let needed_m = site.separation_m * (1.0 + 0.65 * (site.count as f64).sqrt());
        let radius_m = area.radius_m().max(needed_m);
        let inside = |&place: &LatLon| area.radius_m() < needed_m || area.contains(place);
        let step_m = (radius_m / (7.0 + (site.count as f64).sqrt() / 2.0)).max(site.separation_m / 3.0);
        let places = area.centre().places_within(radius_m, step_m).filter(inside);
        let candidates =
            places.filter(|&place| self.is_free(place) && (!safely || self.is_safe(place))).collect();
        self.setting.terrain.firing_positions(&FiringSite { candidates, ..site.clone() })
    }

    /// The posts, the position's name, and why it is there.
    fn choose(
        &self,
        goal: &Goal,
        ordered: Option<&Measure>,
        aim: LatLon,
        site: &FiringSite,
    ) -> Option<(Vec<FiringPosition>, String, String)> {
        let will_do =
            |posts: &[FiringPosition]| 2 * posts.len() > site.count && posts[0].field_of_fire >= LEAST_FIELD;
        let mut why = "it has the best cover and field of fire within range".to_owned();
        if let Some((name, shape)) = ordered.map(|ordered| (label(ordered), &ordered.shape)) {
            let posts = self.posts_in(shape, site, true);
            let bare = self.class() == Class::Helicopter && !posts.iter().any(|post| post.covered);
            let rear = aim.offset_to(shape.centre());
            let stand_off_m = STAND_OFF * site.range_m - 300.0;
            if bare && (1.0..stand_off_m).contains(&rear.norm()) {
                let back =
                    self.posts_in(&Shape::Point(aim.moved(rear.normalize() * stand_off_m)), site, true);
                if will_do(&back)
                    && back[0].field_of_fire >= 0.6 * posts.first().map_or(0.0, |post| post.field_of_fire)
                {
                    return Some((
                        back,
                        format!("behind {name}"),
                        format!("{name} has no cover, so the unit stands off"),
                    ));
                }
            }
            if will_do(&posts) {
                return Some((posts, name.to_owned(), "it is the ordered position".into()));
            }
            let fault = match shape.centre() {
                centre if !self.is_free(centre) => "is closed, or another unit has it",
                centre if !self.is_safe(centre) => "is under the enemy's weapons",
                _ => "has too few posts from which the enemy can be seen",
            };
            why = format!("{name} {fault}");
        }
        let centre = self.best_ground(goal, aim, site)?;
        let safe = self.posts_in(&Shape::Point(centre), site, true);
        let posts = if 2 * safe.len() > site.count {
            safe
        } else {
            self.posts_in(&Shape::Point(centre), site, false)
        };
        (!posts.is_empty()).then(|| (posts, "own position".into(), why))
    }

    /// Looks all round the enemy for ground that is good to fire from, safe, and near.
    fn best_ground(&self, goal: &Goal, aim: LatLon, site: &FiringSite) -> Option<LatLon> {
        let (terrain, farthest_m) = (&self.setting.terrain, STAND_OFF * site.range_m);
        let from =
            self.chart.position(&self.cursor).map_or(self.gathering_place().at, |position| position.centre);
        let rings = [0.25, 0.4, 0.52, 0.62, 0.72, 0.82, 0.91, 1.0].into_iter();
        let all = rings
            .flat_map(|ring| (0..48).map(move |point| aim.moved(compass(point, 48) * ring * farthest_m)));
        let coarse = FiringSite {
            candidates: all.filter(|&place| self.is_free(place)).collect(),
            targets: thinned(&site.targets, 7),
            threats: thinned(&site.threats, 5),
            separation_m: 0.0,
            count: 150,
            ..site.clone()
        };
        let hovers = self.class() == Class::Helicopter;
        let near_side = aim.offset_to(from).try_normalize(1.0).unwrap_or(Offset::zeros());
        // With each position that has not done the job, seeing the enemy counts for more beside safety.
        let boldness = 0.7 * f64::from(goal.positions_taken);
        let worth = |ground: &FiringPosition| {
            let place = ground.place;
            let within = |centre: LatLon, radius_m: f64| centre.distance_m(place) < radius_m;
            let drawbacks = [
                (!self.is_safe(place), 1.5),
                (self.hazards.dangers.iter().any(|it| within(it.eye.place, it.reach_m + 500.0)), 0.5),
                (hovers && within(aim, WARY_M), 0.5),
                (goal.searched_from.iter().any(|(eye, _)| within(eye.place, 600.0)), 0.8),
            ];
            // The way to the far side leads round the enemy.
            let detour = 0.25 * (1.0 - aim.offset_to(place).normalize().dot(&near_side))
                + from.distance_m(place) / 15_000.0;
            let cost: f64 = drawbacks.iter().filter(|(real, _)| *real).map(|(_, cost)| cost).sum();
            ground.score + boldness * ground.field_of_fire - cost - detour
        };
        let rated =
            terrain.firing_positions(&coarse).into_iter().map(|ground| (worth(&ground), ground.place));
        rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
    }

    fn new_position(
        &mut self,
        goal: usize,
        ordered: Option<&Measure>,
        area: &Measure,
        site: &FiringSite,
        opens_fire_m: Option<f64>,
    ) -> Result<String, Ending> {
        let site = within(opens_fire_m, site);
        let first = site.targets[0];
        let mean = site.targets.iter().map(|target| first.place.offset_to(target.place)).sum::<Offset>()
            / site.targets.len() as f64;
        let aim = first.place.moved(mean);
        let (mut primaries, label, why) = self
            .choose(&self.goals[goal], ordered, aim, &site)
            .ok_or_else(|| unachievable(format!("no ground within range overlooks {}", area.name)))?;
        self.add_reserves(&mut primaries, &site);
        let lead = primaries[0].place;
        let centre = lead.moved(
            primaries.iter().map(|post| lead.offset_to(post.place)).sum::<Offset>() / primaries.len() as f64,
        );

        let shifts = self.is_under_way(goal) && self.cursor == self.start.at;
        let from = self.chart.position(&self.cursor).filter(|_| shifts).cloned();
        let holding = self.holding_area(centre, aim, from.is_some());
        if from.is_none() {
            self.reach_holding_area(goal, &holding)?;
        }
        let posts = self.posts(&primaries, &site, &holding, from.as_ref());
        self.eta_s += length_m(&posts[0].way_in) / self.creep_mps();
        let position = Position {
            is_chosen: ordered.is_none_or(|ordered| super::plot::label(ordered) != label),
            name: self.name(&label),
            goal: self.goals[goal].name.clone(),
            centre,
            holding,
            shifted_from: from.map(|from| from.name),
            aim: aim.at_msl(first.height_msl_m),
            posts,
            strength: self.march.len(),
            crosses_closed: false,
            accepts: self.dangers_to(primaries.iter().map(|post| post.place)),
            opens_fire_m,
            why: opens_fire_m.into_iter().fold(why, |why, range_m| {
                format!("{why}; experience says to fire from within {:.0} km", range_m / 1000.0)
            }),
        };
        self.chart
            .positions
            .push(Position { crosses_closed: self.hazards.closes(position.ways()), ..position.clone() });
        Ok(position.name)
    }

    /// Where the unit will be anyway if that is near and safe, or else hidden ground behind the position.
    fn holding_area(&mut self, centre: LatLon, aim: LatLon, shifting: bool) -> String {
        let (terrain, last) = (&self.setting.terrain, self.gathering_place());
        let near = shifting || last.at.distance_m(centre) < NEAR_M;
        if self.class() != Class::Helicopter
            || (near && self.is_safe(last.at) && !self.hazards.is_near_closed(last.at))
        {
            return last.name.clone();
        }
        let from = last.at;
        let around = [1200.0, 1700.0, 2300.0]
            .into_iter()
            .flat_map(|m| (0..20).map(move |point| centre.moved(compass(point, 20) * m)));
        let rated = around.filter(|&place| self.is_free(place)).filter_map(|place| {
            let cover_m =
                terrain.mask_height_msl_m(place, &self.hazards.watchers)? - terrain.height_msl_m(place)?;
            let behind_m = (place.distance_m(aim) - centre.distance_m(aim)).min(1000.0);
            let detour_m = from.distance_m(place) + place.distance_m(centre);
            let risk = if self.is_safe(place) { 0.0 } else { 5.0 };
            Some((cover_m.min(60.0) / 40.0 + behind_m / 1000.0 - detour_m / 2500.0 - risk, place))
        });
        let best = rated.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, place)| place);
        let (drawn, name) = (self.chart.places.len(), self.place("own holding area", best, from));
        self.chart.places[drawn..].iter_mut().for_each(|place| place.is_chosen = true);
        name
    }
}
