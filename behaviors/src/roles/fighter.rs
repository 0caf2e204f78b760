//! Fighters: they fly their routes, patrol where those end, and intercept hostile aircraft.

use serde::{Deserialize, Serialize};
use sortie_terrain::{LatLon, Offset, right_of};

use super::gunnery::Fire;
use super::mission::Activity;
use super::situation::Situation;
use crate::interface::ContactId;
use crate::reasoning::agent::{Desires, Operator, Progress};

const ORBIT_M: f64 = 4000.0;
/// How far from its patrol a fighter follows a target.
const CHASE_M: f64 = 25_000.0;
/// After a pass it flies straight on for this long, to make room for the next.
const EXTEND_S: f64 = 20.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fighter {
    Intercept(ContactId),
    FlyRoute,
    Patrol,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Beliefs {
    extend_until_s: f64,
    /// The ground that it flies its height over. It follows a fall only slowly, for a smooth flight.
    datum_msl_m: Option<f64>,
}

/// Above every helicopter, in a layer of its own.
pub fn patrol_agl_m(number: usize) -> f64 {
    400.0 + 60.0 * (number % 16) as f64
}

fn patrol_point(s: &Situation) -> LatLon {
    s.duty.map_or(s.station, |duty| duty.spot().unwrap_or(s.part.anchor))
}

fn quarry(s: &Situation) -> Option<ContactId> {
    let aircraft =
        s.picture.live_enemies().filter(|track| s.setting.catalogue[track.contact.platform].class.flies());
    let near = aircraft.filter(|track| track.contact.at.place.distance_m(s.part.anchor) < CHASE_M);
    let nearest = near.min_by_key(|track| s.own.distance_m(track.contact.at.place) as u64);
    nearest.map(|track| track.contact.id).filter(|_| s.own.rounds.iter().any(|&rounds| rounds > 0))
}

impl Operator<Situation<'_>> for Fighter {
    type Beliefs = Beliefs;

    fn propose(parent: Option<&Self>, _: &Beliefs, s: &Situation, desires: &mut Desires<Self>) {
        if parent.is_some() {
            return;
        }
        if let Some(target) = quarry(s) {
            desires.add(Fighter::Intercept(target), "intercept", "there is a hostile aircraft", 180.0);
        }
        match s.duty.filter(|_| s.part.passage.is_some() && !s.part.arrived) {
            Some(duty) => {
                desires.add(Fighter::FlyRoute, "fly the route", "the plan says so", duty.step.patience_s())
            }
            None => desires.add(Fighter::Patrol, "patrol", "it has nowhere to go", 86_400.0),
        }
    }

    fn apply(&mut self, beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
        s.engage(Fire::Free);
        let ordered_mps = s.duty.and_then(|duty| duty.route()).map(|route| route.speed_mps);
        let toward = match self {
            Fighter::Intercept(target) => {
                let Some(track) = s.picture.get(*target).filter(|track| track.is_live_enemy()) else {
                    return Progress::Achieved;
                };
                let offset = s.own.offset_to(track.expected_at(s.now_s).place);
                if offset.norm() < 600.0 {
                    beliefs.extend_until_s = s.now_s + EXTEND_S;
                }
                if s.now_s < beliefs.extend_until_s { s.own.heading } else { offset }
            }
            Fighter::FlyRoute => {
                let Some(passage) =
                    s.part.passage.as_mut().filter(|passage| passage.left_m() > ORBIT_M / 2.0)
                else {
                    s.part.arrived = true;
                    return Progress::Achieved;
                };
                s.part.anchor = passage.steer(s.own.at.place, ORBIT_M / 2.0, 150.0 * s.number as f64);
                s.own.offset_to(s.part.anchor)
            }
            Fighter::Patrol if s.part.passage.is_some() && !s.part.arrived => return Progress::Achieved,
            Fighter::Patrol => {
                let holding = |activity| matches!(activity, Activity::Hold { until_s } if s.now_s < until_s);
                s.part.done |= !s.duty.is_some_and(|duty| holding(duty.step.activity));
                let inward = s.own.offset_to(patrol_point(s));
                let direction = inward.try_normalize(1.0).unwrap_or(s.own.heading);
                right_of(direction) + direction * (2.0 * (inward.norm() / ORBIT_M - 1.0))
            }
        };
        let direction = toward.try_normalize(1e-6).unwrap_or(s.own.heading);
        s.controls.steering.velocity = direction * ordered_mps.unwrap_or(s.platform.mobility.cruise_mps);
        Progress::Going
    }

    fn give_up(&self, _: &mut Beliefs, s: &mut Situation) {
        s.part.arrived |= matches!(self, Fighter::FlyRoute);
    }

    fn continues(&self, proposed: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(proposed)
    }

    fn reflexes(beliefs: &mut Beliefs, s: &mut Situation) -> Option<&'static str> {
        const LOOK_AHEAD_S: f64 = 25.0;
        /// In each decision.
        const SINK_M: f64 = 0.5;
        let (own, terrain) = (s.own, &s.setting.terrain);
        let ahead =
            |velocity: Offset| terrain.highest_between(own.at.place, own.moved(velocity * LOOK_AHEAD_S));
        let (straight, turning) = (ahead(own.velocity), ahead(s.controls.steering.velocity));
        let ground_msl_m = straight.into_iter().chain(turning).fold(own.ground_msl_m, f64::max);
        let datum_msl_m =
            beliefs.datum_msl_m.map_or(ground_msl_m, |held_m| ground_msl_m.max(held_m - SINK_M));
        beliefs.datum_msl_m = Some(datum_msl_m);
        s.controls.steering.climb_mps = (datum_msl_m + patrol_agl_m(s.number) - own.at.height_msl_m) / 8.0;
        let level = s.percepts.neighbours.iter().filter(|other| other.above_m.abs() < 50.0);
        let near = level.min_by_key(|other| other.offset.norm() as u32);
        if let Some(other) = near {
            s.controls.steering.climb_mps = if other.above_m > 0.0 { -10.0 } else { 30.0 };
        }
        if straight.is_none() {
            let speed_mps = s.controls.steering.velocity.norm();
            let inward = own.offset_to(patrol_point(s)).try_normalize(1.0).unwrap_or(own.heading);
            s.controls.steering.velocity = inward * speed_mps;
            return Some("stay on the map");
        }
        near.map(|_| "avoid a collision")
    }
}
