//! The drill at a battle position: unmask, look, fire, remask, and never rise twice in the same place.

use serde::{Deserialize, Serialize};
use sortie_terrain::Geodetic;

use super::{Beliefs, HIGHEST_UNMASK_AGL_M, HOVER_AGL_M, Height, Pilot};
use crate::interface::Contact;
use crate::reasoning::agent::{Desires, Progress};
use crate::reasoning::perception::Group;
use crate::roles::ground::predict;
use crate::roles::gunnery::{Fire, Sights, is_armed};
use crate::roles::mission::{Activity, Duty, FiringPoint, SEARCH_M};
use crate::roles::situation::Situation;

/// No new target is taken up after this long in view.
const EXPOSURE_S: f64 = 22.0;
/// The time for a few sweeps of the sensor.
const LOOK_S: f64 = 3.5;
const EMPTY_LOOKS: u8 = 2;
/// Each empty look is followed by one this much higher.
const HIGHER_M: f64 = 30.0;
/// Above the line of sight, so that a target that rolls a little stays in view.
const MARGIN_M: f64 = 4.0;
/// About the time from rising to the missile's arrival.
const ENGAGEMENT_S: f64 = 20.0;
const SHIFT_MPS: f64 = 12.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Look {
    /// When it began, and the height that it is rising to.
    rise: Option<(f64, f64)>,
    /// When it reached that height, or first had a target.
    up_s: Option<f64>,
    found: bool,
}

fn firing_point(duty: Duty, beliefs: &Beliefs) -> Option<FiringPoint> {
    let points = &duty.post()?.points;
    points.get(beliefs.firing_point % points.len().max(1)).copied()
}

/// The known enemy that this position is for, and that is still worth a missile.
fn quarry<'s>(duty: Duty, s: &'s Situation) -> impl Iterator<Item = Contact> + use<'s> {
    let area = duty.area().map(|area| (area.shape.centre(), area.shape.radius_m() + SEARCH_M));
    let enemies = s.picture.live_enemies().map(|track| track.contact);
    enemies.filter(move |enemy| {
        area.is_some_and(|(centre, radius_m)| centre.distance_m(enemy.at.place) < radius_m)
            && !s.setting.catalogue[enemy.platform].class.flies()
            && !s.ledger.is_immune(enemy.id)
    })
}

/// False when there is no more to do here.
pub fn propose(duty: Duty, beliefs: &Beliefs, s: &Situation, desires: &mut Desires<Pilot>) -> bool {
    let wants_a_look = match duty.step.activity {
        Activity::Scout(_) => !s.part.done,
        _ => is_armed(s.platform, s.own, &s.setting.catalogue),
    };
    if beliefs.exposed {
        desires.add(Pilot::Remask, "remask and shift", "it has shown itself here", 45.0);
    } else if wants_a_look && s.part.empty_looks < EMPTY_LOOKS {
        desires.add(Pilot::Unmask(Look::default()), "unmask", "it cannot see the enemy from cover", 90.0);
    } else {
        return false;
    }
    true
}

impl Look {
    pub fn apply(&mut self, beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
        let Some((duty, point)) = s.duty.and_then(|duty| Some((duty, firing_point(duty, beliefs)?))) else {
            return Progress::Impossible("it has no firing point");
        };
        beliefs.exposed = true;
        let scouting = matches!(duty.step.activity, Activity::Scout(_));
        let (began_s, top_msl_m) = *self.rise.get_or_insert_with(|| (s.now_s, plan_look(duty, point, s)));
        let overdue = self.up_s.is_some_and(|up_s| s.now_s - up_s > EXPOSURE_S);
        let fired_on = beliefs.fired_on_since(began_s).is_some();
        if fired_on || (overdue && !s.own.missile_flying) {
            return Progress::Achieved;
        }

        let sights = s.engage(if scouting { Fire::SelfDefence } else { Fire::AtWill });
        let target = s.controls.aim.and_then(|aim| s.picture.get(aim.target));
        let highest_msl_m = s.own.ground_msl_m + HIGHEST_UNMASK_AGL_M;
        let height_msl_m = match target {
            Some(track) => {
                let next = track.expected_at(s.now_s + 2.0);
                let ground = s.setting.terrain.height_msl_m(next.place).unwrap_or(next.height_msl_m);
                let needed =
                    [track.contact.at, next.place.at_msl(ground)].map(|at| sight_height_msl_m(s, at));
                needed[0].max(needed[1]).min(highest_msl_m)
            }
            None => top_msl_m,
        };
        beliefs.head_for(s, point.place, SHIFT_MPS, Height::Msl(height_msl_m));

        self.found |= sights != Sights::Empty;
        let is_up = s.own.at.height_msl_m > top_msl_m - 2.0 || s.now_s - began_s > 30.0;
        if is_up || sights == Sights::OnTarget {
            self.up_s.get_or_insert(s.now_s);
        }
        let has_looked = is_up && self.up_s.is_some_and(|up_s| s.now_s - up_s > LOOK_S);
        if sights == Sights::OnTarget || !has_looked {
            return Progress::Going;
        }
        self.found |= scouting && quarry(duty, s).next().is_some();
        s.part.empty_looks = if self.found { 0 } else { s.part.empty_looks + 1 };
        s.part.done |= scouting && self.found;
        Progress::Achieved
    }
}

pub fn sight_height_msl_m(s: &Situation, target: Geodetic) -> f64 {
    let sight_msl_m = s.setting.terrain.sight_height_msl_m(s.own.at.place, target.raised(1.5));
    sight_msl_m.map_or(f64::MAX, |height_msl_m| height_msl_m - s.platform.sensor.height_m + MARGIN_M)
}

/// How high to rise. It also turns the sensor to where the nearest group of the enemy will be once it is fired on.
fn plan_look(duty: Duty, point: FiringPoint, s: &mut Situation) -> f64 {
    let enemy: Vec<Contact> = quarry(duty, s).collect();
    let expected = |contact: &Contact| predict(contact, s.eye(), ENGAGEMENT_S, s.setting);
    let nearest =
        Group::cluster(&enemy).into_iter().min_by_key(|group| s.own.distance_m(group.centre) as u64);
    let focus = nearest.map(|group| (group.expected_centre(&enemy, expected), group.extent_m + 300.0));
    s.controls.attention.focus =
        focus.or(duty.area().map(|area| (area.shape.centre(), area.shape.radius_m())));

    let highest_msl_m = s.own.ground_msl_m + HIGHEST_UNMASK_AGL_M;
    let mut heights: Vec<f64> = enemy.iter().map(|contact| sight_height_msl_m(s, contact.at)).collect();
    heights.retain(|&height_msl_m| height_msl_m < highest_msl_m);
    heights.sort_by(f64::total_cmp);
    // High enough to have a choice of targets. It stops short as soon as it has one.
    let choice_msl_m = heights.get(heights.len() * 2 / 3).copied().unwrap_or(point.unmask_height_msl_m);
    let top_msl_m =
        choice_msl_m.max(s.own.ground_msl_m + HOVER_AGL_M) + HIGHER_M * f64::from(s.part.empty_looks);
    top_msl_m.min(highest_msl_m)
}

pub fn remask(beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
    let shifted = Beliefs { firing_point: beliefs.firing_point + 1, ..beliefs.clone() };
    let Some(next) = s.duty.and_then(|duty| firing_point(duty, &shifted)) else {
        return Progress::Impossible("it has no firing point");
    };
    s.engage(Fire::SelfDefence);
    let low = s.own.height_agl_m() < HOVER_AGL_M + 8.0;
    let speed_mps = if low || !next.covered { SHIFT_MPS } else { 2.0 };
    if beliefs.head_for(s, next.place, speed_mps, Height::Agl(HOVER_AGL_M)) > 10.0 || !low {
        return Progress::Going;
    }
    (beliefs.firing_point, beliefs.exposed, s.part.anchor) = (shifted.firing_point, false, next.place);
    Progress::Achieved
}
