//! Taking off, flying a way in formation or alone, waiting, and landing.

use sortie_ops_orders::FlightMode;
use sortie_terrain::LatLon;

use super::{Beliefs, CREEP_MPS, HOVER_AGL_M, Height, Wish};
use crate::reasoning::agent::Progress;
use crate::roles::mission::{Activity, Briefing, Duty, height_agl_m};
use crate::roles::situation::Situation;

/// Between one aircraft and the next, which flies in the other lane.
const INTERVAL_M: f64 = 70.0;
/// The heavy team overwatches the light team from this much farther back.
const OVERWATCH_M: f64 = 200.0;
const ARRIVED_M: f64 = 20.0;

/// Behind the head, and to its right: a staggered trail, with more lanes for a big unit.
fn slot_m(duty: &Duty) -> (f64, f64) {
    let (slot, lanes) = (duty.slot(), 2 * (1 + duty.briefing.march.len() / 24));
    let creeping = duty.route().is_some_and(|route| route.mode == FlightMode::NapOfTheEarth);
    let overwatch_m = if slot < duty.briefing.light_team { 0.0 } else { OVERWATCH_M };
    let lane =
        if duty.briefing.march.len() > 1 { (slot % lanes) as f64 - (lanes - 1) as f64 / 2.0 } else { 0.0 };
    (INTERVAL_M * 2.0 * slot as f64 / lanes as f64 + overwatch_m, lane * if creeping { 50.0 } else { 90.0 })
}

/// From the first aircraft of a formation to the last.
pub fn formation_m(briefing: &Briefing) -> f64 {
    let last = briefing.march.last().zip(briefing.steps.first());
    last.map_or(0.0, |(&rank, step)| slot_m(&Duty { briefing, step, rank, is_scout: false }).0)
}

pub fn take_off(beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
    if s.own.being_serviced {
        beliefs.wish = Wish::default();
        return Progress::WaitingFor("fuel and ammunition");
    }
    beliefs.head_for(s, s.part.anchor, CREEP_MPS, Height::Agl(HOVER_AGL_M + 4.0));
    s.part.done |= s.own.height_agl_m() > HOVER_AGL_M;
    if s.part.done { Progress::Achieved } else { Progress::Going }
}

pub fn follow(beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
    const NO_WAY: Progress = Progress::Impossible("the plan gives it no way");
    let Some(duty) = s.duty else { return NO_WAY };
    beliefs.exposed = false;
    let (speed_mps, mode, lane_m) = match duty.route() {
        Some(route) => {
            s.keep_station(|duty| slot_m(duty).0);
            (route.speed_mps * s.part.pace, route.mode, slot_m(&duty).1)
        }
        None => (CREEP_MPS, FlightMode::NapOfTheEarth, 0.0),
    };
    let (here, height) = (s.own.at.place, Height::Agl(height_agl_m(mode)));
    let Some(passage) = &mut s.part.passage else { return NO_WAY };
    let lead_m = 40.0 + 4.0 * s.own.velocity.norm();
    let ahead = passage.steer(here, lead_m, lane_m);
    let left_m = passage.left_m();
    if left_m > lead_m + 2.0 * s.part.spread_m {
        // It brakes for the end of the way, and not for the point that it steers by.
        let direction = s.own.offset_to(ahead).try_normalize(1e-6).unwrap_or(s.own.heading);
        beliefs.head_for(s, s.own.moved(direction * left_m.min(3000.0)), speed_mps, height);
        return Progress::Going;
    }
    let Some(spot) = duty.spot() else { return NO_WAY };
    let settling = s.own.distance_m(spot) < 80.0;
    let left_m =
        beliefs.head_for(s, spot, speed_mps, if settling { Height::Agl(HOVER_AGL_M) } else { height });
    // A stranger may be hovering on the spot.
    let taken = s
        .percepts
        .neighbours
        .iter()
        .any(|other| other.velocity.norm() < 1.0 && (other.offset - s.own.offset_to(spot)).norm() < 35.0);
    if left_m > if taken { 70.0 } else { ARRIVED_M } {
        return Progress::Going;
    }
    (s.part.arrived, s.part.anchor) = (true, if taken { here } else { spot });
    beliefs.firing_point = 0;
    Progress::Achieved
}

pub fn wait(beliefs: &mut Beliefs, s: &mut Situation, place: LatLon) -> Progress {
    let Some(duty) = s.duty else { return Progress::Achieved };
    if s.part.passage.is_some() && !s.part.arrived {
        return Progress::Achieved;
    }
    beliefs.exposed = false;
    let (done, awaited) = match duty.step.activity {
        Activity::Hold { until_s } => (s.now_s >= until_s, "the time to go on"),
        Activity::Scout(_) if duty.is_scout => (true, "the company"),
        Activity::Scout(_) => (false, "the scouts' call"),
        Activity::AwaitEscort => (true, "the escort"),
        Activity::AwaitCover(_) => (true, "the escort to clear the zone"),
        _ => (true, "the rest of the team"),
    };
    s.part.done |= done;
    let stays_down = s.own.landed && matches!(duty.step.activity, Activity::Hold { .. } | Activity::Land(_));
    let height = if stays_down { Height::OnTheGround } else { Height::Agl(HOVER_AGL_M) };
    beliefs.head_for(s, place, CREEP_MPS, height);
    Progress::WaitingFor(awaited)
}

pub fn land(beliefs: &mut Beliefs, s: &mut Situation, spot: LatLon) -> Progress {
    let left_m = s.own.distance_m(spot);
    let spot = if s.is_taken(spot) && left_m < 70.0 { s.own.at.place } else { spot };
    let left_m = s.own.distance_m(spot);
    if s.own.landed && left_m < ARRIVED_M {
        beliefs.wish = Wish::default();
        return Progress::Achieved;
    }
    let height = match left_m {
        ..4.0 if s.own.velocity.norm() < 1.5 => Height::OnTheGround,
        ..150.0 => Height::Agl(HOVER_AGL_M),
        _ => Height::Agl(height_agl_m(FlightMode::Contour)),
    };
    beliefs.head_for(s, spot, s.platform.mobility.cruise_mps, height);
    Progress::Going
}
