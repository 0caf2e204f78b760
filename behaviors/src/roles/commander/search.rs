//! What an attack should look at next: the enemy that is known, or the ground where the rest may be.

use sortie_ops_orders::{Measure, Shape};
use sortie_terrain::{Geodetic, LatLon, Terrain};

use super::plot::{Ending, Plot, radius_m, unachievable};
use crate::interface::Outcome;
use crate::roles::mission::{Activity, Entry, Goal, SEARCH_M};

const MOST_POSITIONS: u8 = 10;
/// The corners of an area that so many positions have not shown are left for the ground around it.
const MOST_POSITIONS_WITHIN: u8 = 5;
const MOST_POSITIONS_BEYOND: u8 = 6;
const BEFORE_A_CLOSE_LOOK: u8 = 2;
/// With no more than this share of an area unseen, there is nobody else in it.
const SEARCHED: f64 = 0.03;
/// How far somebody who has slipped out of sight has probably gone.
const SLIPPED_M: f64 = 320.0;
/// One who has been missing for longer could be anywhere.
const TRAIL_S: f64 = 480.0;
/// A look takes about this long, so whoever was seen since has not been missed by it.
const LOOK_S: f64 = 60.0;
const MOST_POINTS: usize = 14;
const TARGET_M: f64 = 1.5;

/// The points that a position must overlook.
pub(super) struct Quarry {
    pub points: Vec<Geodetic>,
    /// The live enemy among them.
    pub known: Vec<Geodetic>,
    /// The engagement area has shown nobody at a first look.
    pub beyond: bool,
    /// How far off they can be made out.
    pub sight_m: f64,
}

pub(super) fn thinned<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    (0..most.min(all.len())).map(|at| all[at * all.len() / most.min(all.len())]).collect()
}

/// Whether an enemy's last known place has been seen empty, too long ago for it to be near there still.
pub(super) fn is_long_gone(entry: &Entry, goals: &[Goal], now_s: f64, terrain: &Terrain) -> bool {
    let mut eyes =
        goals.iter().flat_map(|goal| &goal.searched_from).filter(|(_, at_s)| *at_s > entry.known_s + LOOK_S);
    now_s - entry.known_s > TRAIL_S
        && eyes.any(|&(eye, _)| terrain.sees(eye, entry.contact.at.raised(TARGET_M)) == Some(true))
}

impl Plot<'_> {
    /// Counts the step that has just ended as a search from the posts that took part.
    pub(super) fn record_search(&mut self, goal: usize) {
        let (Some((briefing, _)), Some(step)) = (&self.estimate.previous, self.estimate.step()) else {
            return;
        };
        let (position, lookers) = match step.activity {
            Activity::Scout(position) => (position, &briefing.march[..briefing.scouts.min(1)]),
            Activity::Engage(position) => (position, &self.estimate.armed[..]),
            _ => return,
        };
        if self.estimate.step_is_over && self.is_under_way(goal) {
            let posts = lookers
                .iter()
                .take(12)
                .map(|&rank| &briefing.chart.positions[position].posts[usize::from(rank)]);
            let eyes = posts.map(|post| {
                (post.points[0].place.at_msl(post.points[0].unmask_height_msl_m), self.estimate.now_s)
            });
            self.goals[goal].searched_from.extend(eyes);
        }
    }

    pub(super) fn quarry(&self, goal: &Goal, area: &Measure, share: f64) -> Result<Quarry, Ending> {
        let (ledger, order, terrain) =
            (&self.estimate.ledger, &self.estimate.tasking.order, &self.setting.terrain);
        let tally = ledger.tally(area, order, &self.setting.catalogue);
        if let Some(report) =
            self.estimate.tasking.constraints.achieved.clone().filter(|_| goal.ordered.is_some())
        {
            return Err((Outcome::Achieved, report));
        }
        if tally.enemy() - tally.immune < tally.needed(share) && tally.immune > 0 {
            return Err(unachievable(format!("{}, and {} cannot be harmed", tally.words(), tally.immune)));
        }
        // Ground that seems empty may hold infantry, so unless vehicles were reported it gets a close look at last.
        let looks_closely = tally.enemy() == 0 && goal.positions_beyond >= BEFORE_A_CLOSE_LOOK;
        let sight_m = self.sensor_range_m() * self.signature(area, looks_closely);
        let seen_since = |at: Geodetic, since_s: f64| {
            let mut eyes = goal.searched_from.iter().filter(|(_, at_s)| *at_s > since_s);
            eyes.any(|&(eye, _)| eye.range_m(at) < sight_m && terrain.sees(eye, at) == Some(true))
        };
        let unseen = |places: Vec<LatLon>, since_s: f64| -> (Vec<Geodetic>, f64) {
            let all: Vec<_> =
                places.into_iter().filter_map(|place| terrain.above_ground(place, TARGET_M)).collect();
            let unseen: Vec<_> = all.iter().copied().filter(|&at| !seen_since(at, since_s)).collect();
            let share = unseen.len() as f64 / all.len().max(1) as f64;
            (unseen, share)
        };

        let (_, enemy) = ledger.enemy_of(area, order, &self.setting.catalogue);
        let alive =
            enemy.into_iter().filter(|entry| !entry.contact.destroyed && !ledger.is_immune(entry.contact.id));
        // The scouts alone cannot show that anybody has gone.
        let is_missed = |entry: &Entry| {
            !self.estimate.has_scouted()
                && seen_since(entry.contact.at.raised(TARGET_M), entry.known_s + LOOK_S)
        };
        let (missing, there): (Vec<_>, Vec<_>) = alive.partition(|entry| is_missed(entry));
        let known: Vec<_> = there.iter().map(|entry| entry.contact.at.raised(TARGET_M)).collect();
        let mut points = thinned(&known, MOST_POINTS);
        let mut beyond = false;
        let (centre, radius_m) = (area.shape.centre(), radius_m(&area.shape));
        let inside = |&place: &LatLon| matches!(area.shape, Shape::Point(_)) || area.shape.contains(place);
        let (core, core_unseen) =
            unseen(centre.places_within(radius_m, radius_m / 6.01).filter(inside).collect(), f64::MIN);
        // Where nothing was reported, the count means little until most of the area has been seen.
        let is_unexplored =
            tally.reported == 0 && goal.ordered.is_some() && core_unseen > 0.3 && goal.positions_taken < 3;
        if tally.meets(share) && !is_unexplored {
            return Err((Outcome::Achieved, tally.words()));
        }
        if is_unexplored || tally.destroyed + known.len() < tally.needed(share) {
            let fresh = missing.iter().filter(|entry| self.estimate.now_s - entry.known_s < TRAIL_S);
            let around = thinned(&fresh.collect::<Vec<_>>(), 6).into_iter().flat_map(|entry| {
                unseen(
                    entry.contact.at.place.places_within(SLIPPED_M, SLIPPED_M / 2.01).collect(),
                    entry.known_s,
                )
                .0
            });
            let mut hidden: Vec<_> = around.collect();
            let is_worth_combing = goal.positions_taken < MOST_POSITIONS_WITHIN || goal.positions_beyond >= 2;
            if hidden.is_empty()
                && core_unseen > if looks_closely { 0.15 } else { SEARCHED }
                && is_worth_combing
            {
                hidden = core;
            }
            // An area that has shown nobody, or that most have left, is given up sooner for the ground around it.
            let have_left = missing.len() > 2 + tally.destroyed
                && missing.iter().all(|entry| self.estimate.now_s - entry.known_s > TRAIL_S);
            let deserted = have_left || (tally.seen == 0 && core_unseen < 0.25);
            if (hidden.is_empty() || deserted)
                && (known.is_empty() || have_left)
                && goal.positions_beyond < MOST_POSITIONS_BEYOND
                && !looks_closely
            {
                let wide_m = radius_m + SEARCH_M;
                let (ring, ring_unseen) =
                    unseen(centre.places_within(wide_m, wide_m / 5.01).collect(), f64::MIN);
                if ring_unseen > 0.15 {
                    (hidden, beyond) = (ring, true);
                    points.clear();
                }
            }
            if hidden.is_empty() && tally.enemy() == 0 && !looks_closely {
                return self.quarry(
                    &Goal { positions_beyond: BEFORE_A_CLOSE_LOOK, ..goal.clone() },
                    area,
                    share,
                );
            }
            points.extend(thinned(&hidden, MOST_POINTS - points.len().min(MOST_POINTS / 2)));
        }
        let spent = self.estimate.step_is_over && goal.positions_taken >= MOST_POSITIONS;
        if !points.is_empty() && !spent {
            return Ok(Quarry { points, known, beyond: beyond || looks_closely, sight_m });
        }
        let found_all = core_unseen <= SEARCHED && missing.is_empty();
        Err(if tally.seen == 0 && core_unseen < 0.25 {
            (Outcome::Irrelevant, format!("a search found no enemy in or around {}", area.name))
        } else if found_all && tally.destroyed as f64 >= share * tally.seen as f64 - 1e-9 {
            (
                Outcome::Achieved,
                format!(
                    "{} of {} targets destroyed, and a search found no more",
                    tally.destroyed, tally.seen
                ),
            )
        } else {
            unachievable(format!("{}, and the rest could not be found", tally.words()))
        })
    }

    pub(super) fn sensor_range_m(&self) -> f64 {
        let armed = self.platforms().filter(|platform| !platform.loads.is_empty());
        armed.map(|platform| self.setting.environment.range_m(&platform.sensor)).fold(f64::MAX, f64::min)
    }

    /// That of most of the enemy who are seen alive there, or else reported.
    fn signature(&self, area: &Measure, faintest: bool) -> f64 {
        let (catalogue, order) = (&self.setting.catalogue, &self.estimate.tasking.order);
        let (_, enemy) = self.estimate.ledger.enemy_of(area, order, catalogue);
        let alive = enemy.iter().filter(|entry| !entry.contact.destroyed);
        let mut seen: Vec<f64> = alive.map(|entry| catalogue[entry.contact.platform].signature).collect();
        seen.sort_by(f64::total_cmp);
        let (centre, near_m) = (area.shape.centre(), radius_m(&area.shape) + 500.0);
        let reports =
            order.enemy.iter().filter(|report| report.at.shape.centre().distance_m(centre) < near_m);
        let reported = reports.max_by_key(|report| report.count).map(|report| report.platform);
        let dead = enemy.first().map(|entry| entry.contact.platform);
        let expected = reported.or(dead).map(|platform| catalogue[platform].signature);
        let any = catalogue.platforms.iter().map(|platform| platform.signature).filter(|_| faintest);
        seen.get(seen.len() / 2).copied().or(expected).unwrap_or_else(|| any.fold(0.9, f64::min)).min(1.0)
    }
}
