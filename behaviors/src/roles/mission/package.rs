//! What transports and their escort say to each other, and what each crew keeps of the other unit and the troops.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{FlightMode, Lift, Limits};
use sortie_terrain::LatLon;

use super::Danger;
use crate::interface::{Contact, Muster};
use crate::reasoning::perception::{Group, Picture};
use crate::roles::passage::Passage;

/// A transport that has been out of sight for longer no longer counts towards the group.
const IN_SIGHT_S: f64 = 6.0;
/// Nobody assumes that the group keeps its speed for longer.
const COAST_S: f64 = 25.0;

/// From one unit's commander to the whole of the other unit. Each gives the speaker's whole position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub from: String,
    /// The id of the escort's order.
    pub order: String,
    /// Names what the transports ask for. An answer repeats it.
    pub topic: String,
    pub says: Says,
    /// The enemy that the speaker knows of.
    pub seen: Vec<Contact>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Says {
    /// Take station at the start of this course, where the transports expect to be at `due_s`.
    Gather {
        course: Course,
        wave: u16,
        due_s: f64,
    },
    /// The middle of the transports is this far along.
    Fly {
        course: Course,
        along_m: f64,
        speed_mps: f64,
    },
    /// Clear this zone, which the transports come to from `approach`, and cover it.
    Cover {
        centre: LatLon,
        radius_m: f64,
        approach: LatLon,
        threats: Vec<Danger>,
    },
    Dismissed,
    /// This and the rest are the escort's answers.
    Coming,
    Ready,
    Gone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Course {
    pub points: Vec<LatLon>,
    pub mode: FlightMode,
    pub limits: Limits,
    /// How many transports there are, and how long their formation is.
    pub strength: usize,
    pub length_m: f64,
    /// It leads away from the zone, so those who covered the near side go ahead.
    pub is_outbound: bool,
}

/// Where the middle of the transports is on their course.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fix {
    pub way: Passage,
    pub speed_mps: f64,
    at_s: f64,
    by_sight: bool,
}

impl Fix {
    pub fn along_m(&self, now_s: f64) -> f64 {
        self.way.along_m + self.speed_mps * (now_s - self.at_s).min(COAST_S)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Package {
    pub musters: Vec<Muster>,
    pub mustered_s: f64,
    /// The other unit's last call, when it was heard, and when its topic first was.
    pub call: Option<Call>,
    pub heard_s: f64,
    pub topic_s: f64,
    pub fix: Option<Fix>,
    transports: Picture,
}

impl Package {
    pub fn muster(&self, lift: &Lift) -> Option<&Muster> {
        let bound_for = lift.into.shape.centre();
        self.musters.iter().find(|muster| muster.troops == lift.troops && muster.bound_for == bound_for)
    }

    pub fn says(&self) -> Option<&Says> {
        self.call.as_ref().map(|call| &call.says)
    }

    pub fn course(&self) -> Option<&Course> {
        match self.says()? {
            Says::Gather { course, .. } | Says::Fly { course, .. } => Some(course),
            _ => None,
        }
    }

    pub fn hear(&mut self, call: &Call, now_s: f64) {
        if self.call.as_ref().is_none_or(|last| last.topic != call.topic) {
            (self.topic_s, self.fix) = (now_s, None);
        }
        let in_sight = self.fix.as_ref().is_some_and(|fix| fix.by_sight && now_s - fix.at_s < IN_SIGHT_S);
        let reported = match &call.says {
            Says::Gather { course, .. } => Some((course, 0.0, 0.0)),
            Says::Fly { course, along_m, speed_mps } if !in_sight => Some((course, *along_m, *speed_mps)),
            _ => None,
        };
        if let Some((course, along_m, speed_mps)) = reported {
            let mut way = Passage::join(&course.points, course.points[0]);
            way.along_m = along_m;
            self.fix = Some(Fix { way, speed_mps, at_s: now_s, by_sight: false });
        }
        (self.call, self.heard_s) = (Some(call.clone()), now_s);
    }

    /// Takes the transports in sight as one group. While most of them are in it, that says where they are.
    pub fn watch(&mut self, in_sight: &[Contact], now_s: f64) {
        in_sight.iter().for_each(|&contact| _ = self.transports.learn(contact, now_s, true));
        self.transports.forget(|track| track.contact.destroyed || !track.seen_within(IN_SIGHT_S, now_s));
        self.transports.trim(|track| track.known_s);
        let (Some(Call { says: Says::Fly { course, .. }, .. }), Some(fix)) = (&self.call, &mut self.fix)
        else {
            return;
        };
        let tracks = self.transports.tracks().iter();
        let contacts: Vec<_> =
            tracks.map(|track| Contact { at: track.expected_at(now_s), ..track.contact }).collect();
        let group = Group::cluster(&contacts).into_iter().max_by_key(|group| group.members.len());
        let most = course.strength.min(Picture::CAPACITY);
        if let Some(group) = group.filter(|group| 3 * group.members.len() >= 2 * most)
            && let Some(along_m) = fix.way.locate(group.centre)
        {
            (fix.way.along_m, fix.speed_mps) = (along_m, group.velocity.norm());
            (fix.at_s, fix.by_sight) = (now_s, true);
        }
    }
}
