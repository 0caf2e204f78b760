//! An escort's part in a lift: station on the transports, cover at the zone, and a fight with whatever threatens them.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::MeasureKind;
use sortie_terrain::{Geodetic, LatLon, Offset, right_of};

use super::battle::sight_height_msl_m;
use super::{Beliefs, HIGHEST_UNMASK_AGL_M, Height, Pilot};
use crate::interface::ContactId;
use crate::reasoning::agent::{Desires, Progress};
use crate::roles::gunnery::{Fire, Sights};
use crate::roles::mission::{Duty, Says, height_agl_m};
use crate::roles::situation::Situation;

/// Beyond the first transport and the last, and to each side of their way.
const GAP_M: f64 = 350.0;
const LANE_M: f64 = 150.0;
const ON_STATION_M: f64 = 200.0;
const EARLY_CLIMB_M: f64 = 100.0;
/// It circles the link-up, which burns less than a hover, until the transports are due in this time.
const DUE_S: f64 = 75.0;
const ORBIT_M: f64 = 750.0;
const ORBIT_MPS: f64 = 32.0;
/// From the zone's edge to a covering position.
const COVER_M: f64 = 700.0;
/// The time for a few sweeps of the sensor.
const LOOK_S: f64 = 6.0;
/// What has not been found from this near is not there.
const CLOSE_LOOK_M: f64 = 700.0;
/// An aircraft that has not been heard of for longer is no longer worth leaving the transports for.
const FRESH_S: f64 = 10.0;
const MOST_REMEMBERED: usize = 32;

/// The hunt for one enemy that can fire into the zone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunt {
    pub at: Geodetic,
    /// From how far it looks, and since when it has been high enough to see.
    range_m: f64,
    up_s: Option<f64>,
}

/// The centre and radius of the ground that the transports are on, or are going to.
pub fn ward(s: &Situation) -> Option<(LatLon, f64)> {
    let package = &s.ledger.package;
    match package.says()? {
        Says::Cover { centre, radius_m, .. } => Some((*centre, *radius_m)),
        _ => {
            let fix = package.fix.as_ref()?;
            Some((fix.way.place_at(fix.along_m(s.now_s), 0.0), package.course()?.length_m / 2.0 + GAP_M))
        }
    }
}

/// The nearest enemy aircraft that it could soon fire on.
fn raider(s: &Situation) -> Option<ContactId> {
    let catalogue = &s.setting.catalogue;
    let loaded = s.platform.loads.iter().zip(s.own.rounds).filter(|(_, rounds)| **rounds > 0);
    let weapons = loaded.map(|(load, _)| &catalogue[load.weapon]).filter(|weapon| weapon.against_air);
    let reach_m = 1.2 * weapons.map(|weapon| weapon.range_m).reduce(f64::max)?;
    let aircraft = s
        .picture
        .live_enemies()
        .filter(|track| catalogue[track.contact.platform].class.flies() && s.now_s - track.known_s < FRESH_S);
    let ranged = aircraft.map(|track| (s.own.distance_m(track.expected_at(s.now_s).place), track.contact.id));
    ranged.filter(|&(range_m, _)| range_m < reach_m).min_by_key(|&(range_m, _)| range_m as u64).map(|it| it.1)
}

/// The enemy that can fire into the zone, with the range from which each could be made out.
fn threats<'s>(beliefs: &'s Beliefs, s: &'s Situation) -> impl Iterator<Item = (Geodetic, f64)> {
    let (catalogue, sight_m) = (&s.setting.catalogue, s.setting.environment.range_m(&s.platform.sensor));
    let zone = s.ledger.package.says().and_then(|says| match says {
        Says::Cover { centre, radius_m, threats, .. } => Some((*centre, *radius_m, threats)),
        _ => None,
    });
    let all = zone.into_iter().flat_map(move |(centre, radius_m, told)| {
        let known = s.picture.live_enemies().map(|track| track.contact).filter(move |enemy| {
            !catalogue[enemy.platform].class.flies()
                && enemy.at.place.distance_m(centre)
                    < radius_m + catalogue.reach_m(enemy.platform, true) + 200.0
        });
        // What it has seen for itself, alive or dead, stands for what it was told is there.
        let is_unseen =
            |at: LatLon| s.picture.tracks().iter().all(|it| it.contact.at.place.distance_m(at) > 500.0);
        let told =
            told.iter().filter(move |danger| is_unseen(danger.eye.place)).map(move |it| (it.eye, sight_m));
        known.map(move |enemy| (enemy.at, sight_m * catalogue[enemy.platform].signature.min(1.0))).chain(told)
    });
    all.filter(|(at, _)| beliefs.searched.iter().all(|searched| searched.distance_m(at.place) > 100.0))
}

pub fn propose(duty: Duty, beliefs: &Beliefs, s: &Situation, desires: &mut Desires<Pilot>) {
    if let Some(target) = raider(s) {
        desires.add(Pilot::FightOff(target), "fight off aircraft", "they can reach the transports", 120.0);
    }
    let nearest = threats(beliefs, s).min_by_key(|(at, _)| s.own.distance_m(at.place) as u64);
    if let Some((at, sight_m)) = nearest.filter(|_| s.own.rounds.iter().any(|&rounds| rounds > 0)) {
        let hunt = Hunt { at, range_m: (0.8 * sight_m).min(3500.0), up_s: None };
        desires.add(Pilot::Suppress(hunt), "suppress", "the enemy can fire into the zone", 240.0);
    }
    if matches!(s.ledger.package.says(), Some(Says::Cover { .. })) {
        desires.add(
            Pilot::Cover(None),
            "cover the zone",
            "the transports are to land",
            duty.step.patience_s(),
        );
    } else {
        desires.add(Pilot::KeepStation, "keep station", "the transports need cover", duty.step.patience_s());
    }
}

/// These operators never end by themselves, so even a crew that does not reconsider lets them go for a more pressing one.
pub fn has_better(held: &Pilot, beliefs: &Beliefs, s: &Situation) -> bool {
    let covers = matches!(s.ledger.package.says(), Some(Says::Cover { .. }));
    let can_suppress =
        || s.own.rounds.iter().any(|&rounds| rounds > 0) && threats(beliefs, s).next().is_some();
    raider(s).is_some()
        || match held {
            Pilot::KeepStation => covers,
            Pilot::Cover(_) => !covers || can_suppress(),
            _ => !can_suppress(),
        }
}

/// Ahead (1) or behind (-1), and how many lanes to the right. The pairs fill in turn, so losses leave both ends covered.
fn role(duty: &Duty, is_outbound: bool) -> (f64, f64) {
    let (slot, swapped) = (duty.slot(), is_outbound && duty.briefing.march.len() > 1);
    let sign = |is_odd: bool| if is_odd { -1.0 } else { 1.0 };
    (sign((slot % 2 == 1) != swapped), sign((slot / 2 % 2 == 1) != is_outbound) * (1 + slot / 4) as f64)
}

fn is_open(s: &Situation, duty: &Duty, place: LatLon) -> bool {
    let mut closed = duty.briefing.tasking.order.overlay.iter().filter(|area| {
        area.kind == MeasureKind::ClosedArea && area.limits.active_s(s.setting.start).contains(&s.now_s)
    });
    let near = || place.places_within(100.0, 99.0);
    !closed.any(|area| near().any(|at| area.shape.contains(at))) && s.setting.terrain.slope(place).is_some()
}

pub fn keep_station(beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
    let package = &s.ledger.package;
    let (Some(duty), Some(course), Some(fix)) = (s.duty, package.course(), &package.fix) else {
        s.part.arrived = false;
        beliefs.head_for(s, s.part.anchor, s.platform.mobility.cruise_mps, Height::Agl(25.0));
        return Progress::WaitingFor("word from the transports");
    };
    let (end, lanes) = role(&duty, course.is_outbound);
    let station_m = fix.along_m(s.now_s) + end * (course.length_m / 2.0 + GAP_M);
    let in_lane = |along_m: f64| {
        let lanes = [lanes, 0.0].map(|lanes| fix.way.place_at(along_m, lanes * LANE_M));
        let on_the_way = fix.way.place_at(along_m.clamp(0.0, fix.way.length_m()), 0.0);
        lanes.into_iter().find(|&place| is_open(s, &duty, place)).unwrap_or(on_the_way)
    };
    let (station, top_mps) = (in_lane(station_m), s.platform.mobility.top_speed_mps);
    let height = Height::Agl(height_agl_m(course.mode));
    let link_up = fix.way.place_at(0.0, 0.0);
    let outward = link_up.offset_to(s.own.at.place).try_normalize(1.0).unwrap_or(Offset::y());
    let round = link_up.moved((outward + 0.6 * right_of(outward)).normalize() * ORBIT_M);
    let is_early = matches!(package.says(), Some(&Says::Gather { due_s, .. }) if due_s - s.now_s > DUE_S);
    match fix.way.locate(s.own.at.place).filter(|_| fix.speed_mps > 8.0) {
        None if is_early && is_open(s, &duty, round) => {
            let speed_mps = if s.own.distance_m(round) > 2.0 * ORBIT_M {
                s.platform.mobility.cruise_mps
            } else {
                ORBIT_MPS
            };
            beliefs.head_for(s, round, speed_mps, Height::Agl(45.0));
        }
        // It flies the transports' own way, faster or slower, and so cuts no corner that they go round.
        Some(own_m) => {
            let ahead = s.own.offset_to(in_lane(own_m + 60.0 + 4.0 * s.own.velocity.norm()));
            let far = s.own.moved(ahead.try_normalize(1e-6).unwrap_or(s.own.heading) * 3000.0);
            let speed_mps = (fix.speed_mps + (station_m - own_m) / 7.0).clamp(0.0, top_mps);
            // It meets a slope at another time than the transports, so it climbs early instead of slowing down.
            let gradient = 0.6 * s.platform.mobility.climb_mps / speed_mps.max(fix.speed_mps);
            let rises = (1..=6).map(|step| 200.0 * f64::from(step)).filter_map(|ahead_m| {
                let ground_msl_m =
                    s.setting.terrain.height_msl_m(fix.way.place_at(own_m + ahead_m, lanes * LANE_M))?;
                Some(ground_msl_m - s.own.ground_msl_m - gradient * ahead_m)
            });
            let early_m = rises.fold(0.0, f64::max).min(EARLY_CLIMB_M);
            beliefs.head_for(s, far, speed_mps, Height::Agl(height_agl_m(course.mode) + early_m));
        }
        None => _ = beliefs.head_for(s, station, top_mps, height),
    }
    (s.part.arrived, s.part.anchor) = (s.own.distance_m(station) < ON_STATION_M, s.own.at.place);
    if fix.speed_mps > 0.0 { Progress::Going } else { Progress::WaitingFor("the transports") }
}

/// It takes a corner outside the zone, high enough to see into it. `since_s` is when it got there.
pub fn cover(beliefs: &mut Beliefs, s: &mut Situation, since_s: &mut Option<f64>) -> Progress {
    let (Some(duty), Some(&Says::Cover { centre, radius_m, approach, .. })) =
        (s.duty, s.ledger.package.says())
    else {
        return Progress::Achieved;
    };
    let (end, lanes) = role(&duty, false);
    let onward = approach.offset_to(centre).try_normalize(1.0).unwrap_or(Offset::y());
    let corner = (onward * end + right_of(onward) * 0.7 * lanes).normalize();
    let posts = [1.0, 0.6, 0.3].map(|share| centre.moved(corner * (radius_m.min(800.0) + share * COVER_M)));
    let post = posts.into_iter().find(|&post| is_open(s, &duty, post)).unwrap_or(s.part.anchor);
    let is_there = s.own.distance_m(post) < ON_STATION_M;
    let zone = s.setting.terrain.above_ground(centre, 0.0).filter(|_| is_there);
    let agl_m =
        zone.map_or(25.0, |zone| (sight_height_msl_m(s, zone) - s.own.ground_msl_m).clamp(25.0, 90.0));
    beliefs.head_for(s, post, s.platform.mobility.top_speed_mps, Height::Agl(agl_m));
    // A sensor that sweeps both the zone and the ground beyond it.
    beliefs.wish.face = is_there.then(|| right_of(corner) * end * lanes.signum() * -1.0);
    *since_s = since_s.or(is_there.then_some(s.now_s));
    s.part.arrived =
        since_s.is_some_and(|since_s| s.now_s - since_s > LOOK_S) && threats(beliefs, s).next().is_none();
    s.part.anchor = s.own.at.place;
    if is_there { Progress::WaitingFor("the transports to leave") } else { Progress::Going }
}

impl Hunt {
    /// It rises as far off as it could see the enemy from, and comes nearer each time that it sees nothing.
    pub fn apply(&mut self, beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
        let nearest = threats(beliefs, s).min_by_key(|(at, _)| at.range_m(self.at) as u64);
        let Some((at, _)) = nearest.filter(|(at, _)| at.range_m(self.at) < 400.0) else {
            return Progress::Achieved;
        };
        (self.at, s.part.arrived) = (at, false);
        let (toward, sights) = (s.own.offset_to(at.place), s.engage(protect(s)));
        let (needed_msl_m, highest_msl_m) =
            (sight_height_msl_m(s, at), s.own.ground_msl_m + HIGHEST_UNMASK_AGL_M);
        if sights == Sights::OnTarget && toward.norm() < 2.0 * self.range_m {
            let height = Height::Msl(needed_msl_m.min(highest_msl_m).max(s.own.at.height_msl_m));
            beliefs.head_for(s, s.own.at.place, 0.0, height);
            self.up_s = None;
        } else if toward.norm() > self.range_m + 100.0 {
            let abreast = right_of(toward.normalize()) * 120.0 * (s.number as f64 % 4.0 - 1.5);
            let place =
                at.place.moved((abreast - toward.normalize() * self.range_m).cap_magnitude(self.range_m));
            beliefs.head_for(s, place, s.platform.mobility.cruise_mps, Height::Agl(12.0));
        } else {
            beliefs.head_for(s, s.own.at.place, 0.0, Height::Msl(needed_msl_m.min(highest_msl_m)));
            beliefs.wish.face = Some(toward);
            self.up_s = self.up_s.or((s.own.at.height_msl_m > needed_msl_m - 3.0).then_some(s.now_s));
            let has_looked = sights == Sights::Empty && self.up_s.is_some_and(|up_s| s.now_s - up_s > LOOK_S);
            if has_looked && self.range_m <= CLOSE_LOOK_M && !s.is_in_sight(at.place) {
                beliefs.remember_search(at.place);
                return Progress::Achieved;
            } else if has_looked || needed_msl_m > highest_msl_m {
                (self.range_m, self.up_s) = ((0.6 * self.range_m).max(CLOSE_LOOK_M / 2.0), None);
            }
        }
        Progress::Going
    }
}

impl Situation<'_> {
    /// Whether it can see a live enemy there.
    fn is_in_sight(&self, place: LatLon) -> bool {
        let mut seen = self.picture.live_enemies().filter(|track| track.seen_within(LOOK_S, self.now_s));
        seen.any(|track| track.contact.at.place.distance_m(place) < 100.0)
    }
}

impl Beliefs {
    fn remember_search(&mut self, place: LatLon) {
        self.searched.truncate(MOST_REMEMBERED - 1);
        self.searched.insert(0, place);
    }
}

pub fn protect(s: &Situation) -> Fire {
    ward(s).map_or(Fire::SelfDefence, |(centre, radius_m)| Fire::Protect { centre, radius_m })
}

/// It turns to meet the raider, high enough to keep it in the sights.
pub fn fight_off(beliefs: &mut Beliefs, s: &mut Situation, target: ContactId) -> Progress {
    let Some(track) = s.picture.get(target).filter(|_| raider(s).is_some()).filter(|it| it.is_live_enemy())
    else {
        return Progress::Achieved;
    };
    let toward = s.own.offset_to(track.expected_at(s.now_s).place);
    // It is no use to the transports if it is drawn away from them.
    let leash = |(centre, radius_m): (LatLon, f64)| centre.moved(toward.cap_magnitude(radius_m + 800.0));
    beliefs.head_for(
        s,
        ward(s).map_or(s.own.at.place, leash),
        s.platform.mobility.cruise_mps,
        Height::Agl(60.0),
    );
    beliefs.wish.face = Some(toward);
    Progress::Going
}
