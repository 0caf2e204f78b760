//! Armour, air defence, infantry and ships: they march in formation, fire on what they can, and react to fire.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Class;
use sortie_terrain::{Geodetic, LatLon, Offset, Scale};

use super::gunnery::{Fire, Sights};
use super::mission::{Activity, Duty, Ledger};
use super::situation::{Part, Situation, approach};
use crate::interface::{Alarm, Contact, Controls, Own, Percepts, Setting};
use crate::reasoning::agent::{Agent, Desires, Operator, Progress, Temperament};
use crate::reasoning::perception::Picture;

/// The time of one dash for cover, at top speed.
const DASH_S: f64 = 10.0;
/// A crew that has gone to ground stays there for this long before it would run again.
const SETTLED_S: f64 = 150.0;
/// Nobody runs farther from the ground that they are to hold.
const LEASH_M: f64 = 300.0;
/// An attack with nothing to fire on for this long is over.
const LULL_S: f64 = 30.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Ground {
    TakeCover(LatLon),
    /// Go where a crew chief points: to a ramp, or away from one.
    Heed(LatLon),
    March,
    Hold,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Beliefs {
    /// Where fire came from, until the crew has reacted to it.
    fired_on_from: Option<Geodetic>,
    settled_until_s: f64,
    fighting_s: f64,
    /// The last place that it was sent to, and reached.
    heeded: Option<LatLon>,
}

impl Beliefs {
    /// Whoever can fire back stands and fights, and whoever is on the march drives on.
    pub fn take_in(&mut self, s: &Situation) {
        self.heeded = self.heeded.filter(|&heeded| s.percepts.summons == Some(heeded));
        let Some(alarm) = s.percepts.alarms.last() else { return };
        let catalogue = &s.setting.catalogue;
        let from_the_air = alarm.shooter.is_none_or(|shooter| catalogue[shooter.platform].class.flies());
        let weapons = s.platform.loads.iter().map(|load| &catalogue[load.weapon]);
        let mut replies = weapons.filter(|weapon| weapon.works_against(from_the_air));
        let outranged = replies.all(|weapon| weapon.range_m < s.own.at.range_m(alarm.from));
        let may_run = s.now_s >= self.settled_until_s && s.own.distance_m(s.part.anchor) < LEASH_M;
        if outranged && may_run && s.platform.class != Class::Ship && !is_marching(s) {
            self.fired_on_from = Some(alarm.from);
        }
    }
}

fn is_marching(s: &Situation) -> bool {
    s.part.passage.is_some() && !s.part.arrived
}

impl Operator<Situation<'_>> for Ground {
    type Beliefs = Beliefs;

    fn propose(parent: Option<&Self>, beliefs: &Beliefs, s: &Situation, desires: &mut Desires<Self>) {
        if parent.is_some() {
            return;
        }
        if let Some(to) = s.percepts.summons.filter(|&to| beliefs.heeded != Some(to)) {
            let patience_s = 60.0 + 4.0 * s.own.distance_m(to) / s.platform.mobility.cruise_mps;
            desires.add(Ground::Heed(to), "double to its place", "a crew chief says so", patience_s);
        }
        if let Some(from) = beliefs.fired_on_from {
            let refuge = s.refuge(from, DASH_S * s.platform.mobility.top_speed_mps, 2.0);
            desires.add(
                Ground::TakeCover(refuge),
                "take cover",
                "it is under fire that it cannot return",
                60.0,
            );
        }
        match s.duty {
            Some(duty) if is_marching(s) => {
                desires.add(Ground::March, "march", "the plan says so", duty.step.patience_s());
            }
            _ => desires.add(Ground::Hold, "hold", "it has nowhere to go", 86_400.0),
        }
    }

    fn apply(&mut self, beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
        if s.engage(Fire::Free) == Sights::OnTarget {
            beliefs.fighting_s = s.now_s;
        }
        s.controls.steering.velocity = Offset::zeros();
        match self {
            Ground::TakeCover(refuge) if !drive(s, *refuge, s.platform.mobility.top_speed_mps) => {
                Progress::Going
            }
            Ground::TakeCover(_) => {
                self.give_up(beliefs, s);
                Progress::Achieved
            }
            Ground::Heed(to) if s.percepts.summons != Some(*to) => Progress::Achieved,
            Ground::Heed(to) => {
                drive(s, *to, s.platform.mobility.top_speed_mps);
                if s.own.distance_m(*to) > 2.0 {
                    return Progress::Going;
                }
                self.give_up(beliefs, s);
                Progress::Achieved
            }
            Ground::March | Ground::Hold if s.percepts.summons != beliefs.heeded => Progress::Achieved,
            Ground::March if is_marching(s) => march(s),
            Ground::March => Progress::Achieved,
            Ground::Hold if is_marching(s) => Progress::Achieved,
            Ground::Hold => {
                s.part.done |= match s.duty.map(|duty| duty.step.activity) {
                    Some(Activity::Hold { until_s }) => s.now_s >= until_s,
                    Some(Activity::Engage(_)) => s.now_s - beliefs.fighting_s.max(s.part.began_s) > LULL_S,
                    _ => true,
                };
                Progress::Going
            }
        }
    }

    fn give_up(&self, beliefs: &mut Beliefs, s: &mut Situation) {
        match self {
            Ground::TakeCover(_) => {
                (beliefs.fired_on_from, beliefs.settled_until_s) = (None, s.now_s + SETTLED_S)
            }
            Ground::Heed(to) => (beliefs.heeded, s.part.anchor) = (Some(*to), s.own.at.place),
            Ground::March => s.part.arrived = true,
            Ground::Hold => {}
        }
    }

    fn continues(&self, proposed: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(proposed)
    }

    fn reflexes(_: &mut Beliefs, _: &mut Situation) -> Option<&'static str> {
        None
    }
}

/// True once it is there.
fn drive(s: &mut Situation, to: LatLon, speed_mps: f64) -> bool {
    let (offset, mobility) = (s.own.offset_to(to), s.platform.mobility);
    s.controls.steering.velocity = approach(offset, speed_mps, 0.5 * mobility.acceleration_mps2);
    offset.norm() < if s.platform.class == Class::Ship { 150.0 } else { 8.0 }
}

/// Behind the head, and to its right: wedges of five, one after another.
fn wedge_m(duty: &Duty, interval_m: f64) -> (f64, f64) {
    let (wedge, place) = (duty.slot() / 5, duty.slot() % 5);
    let out = place.div_ceil(2) as f64;
    ((4.0 * wedge as f64 + out) * interval_m, if place % 2 == 0 { out } else { -out } * interval_m)
}

fn march(s: &mut Situation) -> Progress {
    let Some(duty) = s.duty else { return Progress::Achieved };
    let interval_m = match s.platform.class {
        Class::Infantry => 10.0,
        Class::Ship => 500.0,
        _ => 50.0,
    };
    let (speed_mps, lane_m) = match duty.route() {
        Some(route) => {
            s.keep_station(|duty| wedge_m(duty, interval_m).0);
            (route.speed_mps * s.part.pace, wedge_m(&duty, interval_m).1)
        }
        None => (s.platform.mobility.cruise_mps, 0.0),
    };
    let Some(passage) = &mut s.part.passage else { return Progress::Achieved };
    let lead_m = 2.0 * interval_m + 6.0 * speed_mps;
    let ahead = passage.steer(s.own.at.place, lead_m, lane_m);
    if passage.left_m() > 1.5 * lead_m {
        drive(s, ahead, speed_mps);
        return Progress::Going;
    }
    let Some(spot) = duty.spot() else { return Progress::Achieved };
    if drive(s, spot, speed_mps) {
        (s.part.arrived, s.part.anchor) = (true, spot);
    }
    Progress::Going
}

/// Where a ground contact will be in `seconds`, if it is fired on now from `shooter`.
///
/// This thinks like the enemy: it runs these same operators for a crew imagined in the contact's place.
pub fn predict(contact: &Contact, shooter: Geodetic, seconds: f64, setting: &Setting) -> LatLon {
    let (here, platform) = (contact.at.place, &setting.catalogue[contact.platform]);
    let coasted = here.moved(contact.velocity * seconds);
    if contact.velocity.norm() > 0.5 {
        return coasted;
    }
    let own = Own {
        at: contact.at,
        scale: Scale::at(here),
        ground_msl_m: contact.at.height_msl_m,
        velocity: contact.velocity,
        acceleration: Offset::zeros(),
        climb_mps: 0.0,
        heading: Offset::y(),
        landed: true,
        fuel: 1.0,
        leaking: false,
        being_serviced: false,
        rounds: &[],
        missiles_fired: 0,
        missile_flying: false,
        troops: 0,
    };
    let alarms = vec![Alarm { from: shooter, shooter: None, at_me: false }];
    let mut situation = Situation {
        name: "",
        now_s: 0.0,
        setting,
        platform,
        own: &own,
        percepts: &Percepts { alarms, ..Percepts::default() },
        picture: &Picture::default(),
        ledger: &Ledger::default(),
        number: 0,
        duty: None,
        station: here,
        station_ship: None,
        part: &mut Part::begin(None, here, 0.0),
        controls: &mut Controls::default(),
    };
    let mut imagined = Agent::<Ground, Beliefs>::new(Beliefs::default());
    imagined.beliefs.take_in(&situation);
    imagined.cycle(0.0, Temperament::default(), &mut situation, &mut Vec::new());
    let Some(&Ground::TakeCover(refuge)) = imagined.intention() else { return coasted };
    let mobility = platform.mobility;
    let starting_s =
        0.5 * mobility.top_speed_mps / mobility.acceleration_mps2 + 90.0 / mobility.turn_deg_per_s;
    here.moved(here.offset_to(refuge).cap_magnitude(mobility.top_speed_mps * (seconds - starting_s).max(0.0)))
}
