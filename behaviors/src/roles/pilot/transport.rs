//! A transport's part in a lift: taking troops aboard, and setting them down.

use sortie_terrain::{LatLon, right_of};

use super::{Beliefs, HOVER_AGL_M, Height, Pilot, Wish, propose_landing};
use crate::interface::Ramp;
use crate::reasoning::agent::{Desires, Progress};
use crate::roles::mission::{Duty, Landing};
use crate::roles::situation::Situation;

/// The time that the crew chief needs to call the first of the troops.
const CALLING_S: f64 = 3.0;
const ON_THE_SPOT_M: f64 = 20.0;

pub fn propose_loading(duty: Duty, beliefs: &Beliefs, s: &Situation, desires: &mut Desires<Pilot>) {
    let is_there = match duty.ship() {
        Some(ship) => beliefs.deck == Some(ship),
        None => s.part.arrived || duty.step.before.grounded,
    };
    if s.own.landed && is_there {
        desires.add(Pilot::Board(s.now_s), "take troops aboard", "it has seats", duty.step.patience_s());
    } else {
        propose_landing(duty, s, desires);
    }
}

pub fn board(beliefs: &mut Beliefs, s: &mut Situation, since_s: f64) -> Progress {
    (beliefs.wish, s.controls.ramp) = (Wish::default(), Ramp::Load);
    s.part.done |= s.now_s - since_s > CALLING_S;
    Progress::WaitingFor("the troops")
}

pub fn propose_unloading(duty: Duty, s: &Situation, desires: &mut Desires<Pilot>) {
    let patience_s = duty.step.patience_s();
    match duty.landing().filter(|_| s.own.troops > 0 && !s.part.done) {
        Some(landing) if s.own.landed && s.own.distance_m(landing.spot) < ON_THE_SPOT_M => {
            desires.add(Pilot::Debark(Some(landing)), "set the troops down", "this is their zone", patience_s)
        }
        Some(landing) => desires.add(Pilot::GoIn(landing.spot), "go in", "it is its turn", patience_s),
        None => {
            let spot = duty.spot().unwrap_or(s.part.anchor);
            desires.add(Pilot::StandOff(spot), "stand off", "it has no business in the zone", patience_s)
        }
    }
}

/// It lands on its own spot or not at all, since no other is known to be safe.
pub fn go_in(beliefs: &mut Beliefs, s: &mut Situation, spot: LatLon) -> Progress {
    if s.is_taken(spot) {
        let short = s.own.offset_to(spot).cap_magnitude(70.0);
        beliefs.head_for(
            s,
            spot.moved(-short),
            s.platform.mobility.cruise_mps,
            Height::Agl(2.0 * HOVER_AGL_M),
        );
        return Progress::WaitingFor("its spot to be free");
    }
    super::travel::land(beliefs, s, spot)
}

/// Without a landing, the troops only get out of an aircraft that takes them no farther.
pub fn debark(beliefs: &mut Beliefs, s: &mut Situation, landing: Option<Landing>) -> Progress {
    beliefs.wish = Wish::default();
    if s.own.troops == 0 || !s.own.landed {
        return Progress::Achieved;
    }
    let beside = (s.own.moved(right_of(s.own.heading) * 40.0), 15.0);
    let (rally, spread_m) = landing.map_or(beside, |landing| (landing.rally, landing.spread_m));
    s.controls.ramp = Ramp::Unload { rally, spread_m, delivers: landing.is_some() };
    Progress::WaitingFor("the troops to get out")
}

pub fn stand_off(beliefs: &mut Beliefs, s: &mut Situation, spot: LatLon) -> Progress {
    let is_near = s.own.distance_m(spot) < 150.0;
    let height = Height::Agl(if is_near { HOVER_AGL_M + 2.0 } else { 3.0 * HOVER_AGL_M });
    let left_m = beliefs.head_for(s, spot, s.platform.mobility.cruise_mps, height);
    s.part.done |= left_m < 80.0 && s.own.height_agl_m() > HOVER_AGL_M - 1.0;
    if s.part.done { Progress::WaitingFor("the rest of the team") } else { Progress::Going }
}
