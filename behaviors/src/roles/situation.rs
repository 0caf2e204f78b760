//! What a role's operators read, and what they act on.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Platform;
use sortie_terrain::{Geodetic, LatLon, Offset, capped};

use super::mission::{Duty, Ledger, StepKey};
use super::passage::{Passage, compass};
use crate::interface::{Contact, ContactId, Controls, Own, Percepts, Setting};
use crate::reasoning::perception::Picture;

pub struct Situation<'a> {
    pub now_s: f64,
    pub setting: &'a Setting,
    pub platform: &'a Platform,
    pub own: &'a Own<'a>,
    pub percepts: &'a Percepts,
    pub picture: &'a Picture,
    pub ledger: &'a Ledger,
    pub name: &'a str,
    /// Its place in its unit, for spreading out without a word.
    pub number: usize,
    pub duty: Option<Duty<'a>>,
    /// Where it belongs when it has no duty.
    pub station: LatLon,
    /// The ship to land on instead.
    pub station_ship: Option<ContactId>,
    pub part: &'a mut Part,
    pub controls: &'a mut Controls,
}

/// How far a member has got with its part in the team's step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    pub key: Option<StepKey>,
    pub began_s: f64,
    pub passage: Option<Passage>,
    /// How far its own spot is from the end of the way.
    pub spread_m: f64,
    pub arrived: bool,
    pub done: bool,
    /// Looks in a row that showed nothing to fire on.
    pub empty_looks: u8,

    /// The share of the ordered speed that keeps its place in the formation.
    pub pace: f64,
    /// Where it waits, if the step gives it no spot.
    pub anchor: LatLon,
}

impl Part {
    pub fn along_m(&self) -> f64 {
        self.passage.as_ref().map_or(0.0, |passage| passage.along_m)
    }

    pub fn begin(duty: Option<Duty>, here: LatLon, now_s: f64) -> Self {
        let ends = duty.and_then(|duty| duty.way()?.last().zip(duty.spot()));
        Self {
            spread_m: ends.map_or(0.0, |(end, spot)| end.distance_m(spot)),
            key: duty.map(|duty| duty.step.key),
            began_s: now_s,
            passage: duty.and_then(|duty| duty.way()).map(|way| Passage::join(way, here)),
            pace: 1.0,
            anchor: here,
            ..Self::default()
        }
    }
}

impl Situation<'_> {
    pub fn eye(&self) -> Geodetic {
        self.own.at.raised(self.platform.sensor.height_m)
    }

    pub fn eye_of(&self, contact: &Contact) -> Geodetic {
        contact.at.raised(self.setting.catalogue[contact.platform].sensor.height_m)
    }

    /// How far this contact can shoot at us.
    pub fn reach_m(&self, contact: &Contact) -> f64 {
        self.setting.catalogue.reach_m(contact.platform, self.platform.class.flies())
    }

    /// Whether another aircraft stands on a spot.
    pub fn is_taken(&self, spot: LatLon) -> bool {
        let (mut others, offset) = (self.percepts.neighbours.iter(), self.own.offset_to(spot));
        others.any(|other| other.velocity.norm() < 0.1 && (other.offset - offset).norm() < 30.0)
    }

    /// The nearest ground that hides us from `threat`, or else the ground farthest from it.
    pub fn refuge(&self, threat: Geodetic, step_m: f64, height_agl_m: f64) -> LatLon {
        let (here, terrain) = (self.own.at.place, &self.setting.terrain);
        let away = threat.place.offset_to(here).try_normalize(1.0).unwrap_or(Offset::y());
        let choices =
            [1.0, 2.0].into_iter().flat_map(|steps| (0..12).map(move |point| (steps, compass(point, 12))));
        let scored = choices.filter_map(|(steps, direction)| {
            let place = here.moved(direction * steps * step_m);
            let seen = terrain.sees(threat, place.at_msl(terrain.height_msl_m(place)? + height_agl_m))?;
            Some((direction.dot(&away) + if seen { 0.2 * steps } else { 3.0 - 0.6 * steps }, place))
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(here, |(_, place)| place)
    }

    /// Speeds up or slows down so that the teammates in sight are each `behind_m` their slot from the head.
    pub fn keep_station(&mut self, behind_m: impl Fn(&Duty) -> f64) {
        /// Everyone has got going by now, and one who is at a standstill after it is no guide.
        const STARTING_S: f64 = 30.0;
        let (Some(duty), Some(passage)) = (self.duty, &self.part.passage) else { return };
        if !self.percepts.swept {
            return;
        }
        let starting = self.now_s - self.part.began_s < STARTING_S;
        let guides = self.percepts.mates.iter().filter(|mate| {
            !mate.destroyed
                && (starting || mate.velocity.norm() > 1.0)
                && duty.briefing.march.contains(&mate.rank)
        });
        let head_m = passage.along_m + behind_m(&duty);
        let leads = guides.filter_map(|mate| {
            Some(passage.locate(mate.place)? + behind_m(&Duty { rank: mate.rank, ..duty }) - head_m)
        });
        let (count, sum, least) = leads.fold((1.0, 0.0, 0.0_f64), |(count, sum, least), lead| {
            (count + 1.0, sum + lead, least.min(lead))
        });
        let speed_mps = duty.route().map_or(1.0, |route| route.speed_mps);
        let error_s = (0.6 * sum / count + 0.4 * least) / speed_mps;
        self.part.pace = (1.0 + error_s / 8.0).clamp(if starting { 0.15 } else { 0.5 }, 1.2);
    }
}

/// The last of a way is covered at a speed that would take this long.
pub const APPROACH_S: f64 = 3.0;

/// The velocity that comes to rest at `offset`.
pub fn approach(offset: Offset, speed_mps: f64, braking_mps2: f64) -> Offset {
    let distance_m = offset.norm();
    capped(offset / APPROACH_S, speed_mps.min((2.0 * braking_mps2 * distance_m).sqrt()))
}
