//! What a pilot does without thinking: keep clear of other aircraft, of fire, of the ground and of airspace limits.

use sortie_ops_orders::{FlightMode, Limits, MeasureKind, Mobility};
use sortie_terrain::{Offset, capped};

use super::{Beliefs, HOVER_AGL_M, Height, Wish};
use crate::interface::Steering;
use crate::roles::mission::{Activity, height_agl_m};
use crate::roles::situation::Situation;

/// A crew stays low for this long after it was fired on.
const DUCK_S: f64 = 20.0;
/// The share of its height that an aircraft may lose over a crest.
const CREST_SHARE: f64 = 0.35;

pub fn fly(beliefs: &mut Beliefs, s: &mut Situation) -> Option<&'static str> {
    let mut wish = beliefs.wish;
    s.controls.is_calm = false;
    if s.own.landed && wish.height == Height::OnTheGround {
        s.controls.steering = Steering::default();
        return None;
    }
    // The tower keeps everyone else away, and the aircraft that are parked there are meant to be close.
    if let (true, Height::Msl(height_msl_m)) = (wish.over_deck, wish.height) {
        let climb_mps = ((height_msl_m - s.own.at.height_msl_m) / 2.0).clamp(-3.0, 4.0);
        s.controls.steering = Steering { velocity: wish.velocity, climb_mps, face: wish.face };
        return None;
    }
    let ducking = duck(&mut wish, beliefs, s);
    keep_to_airspace(&mut wish, s);

    wish.velocity = capped(wish.velocity, s.prudent_mps(wish.velocity));
    let (mut steering, mut climbing) = follow_terrain(&wish, s);
    let dodge = s.dodge(steering.velocity, wish.run_m);
    let dodging = dodge.is_some_and(|velocity| (velocity - steering.velocity).norm() > 8.0);
    if let Some(velocity) = dodge {
        (wish.velocity, wish.run_m) = (velocity, wish.run_m.max(5.0 * velocity.norm()));
        (steering, _) = follow_terrain(&wish, s);
    }
    if let Some(velocity) = s.escape(steering.velocity, wish.run_m, &mut beliefs.room) {
        (steering.velocity, steering.climb_mps, climbing) = (velocity, s.platform.mobility.climb_mps, true);
    }
    s.controls.steering = steering;
    s.controls.is_calm = dodge.is_none() && !climbing && !ducking && is_routine(&wish, beliefs, s);
    let reflexes =
        [(dodging, "avoid a collision"), (climbing, "avoid the ground"), (ducking, "duck under fire")];
    reflexes.into_iter().find(|&(acted, _)| acted).map(|(_, name)| name)
}

/// It hovers in cover, or cruises with room to spare, and has no enemy in view and no limit to keep.
fn is_routine(wish: &Wish, beliefs: &Beliefs, s: &Situation) -> bool {
    let speed_mps = s.own.velocity.norm();
    let hovers = speed_mps < 1.0 && wish.run_m < 3.0;
    let cruises = wish.run_m > 20.0 * speed_mps && beliefs.room.holds_at(s.now_s + 0.25);
    (hovers || cruises)
        && matches!(wish.height, Height::Agl(_))
        && wish.band_agl_m.is_none()
        && s.controls.aim.is_none()
        && s.percepts.contacts.is_empty()
}

fn duck(wish: &mut Wish, beliefs: &Beliefs, s: &Situation) -> bool {
    let lowest_m = height_agl_m(FlightMode::NapOfTheEarth);
    let ducks = matches!(wish.height, Height::Agl(agl_m) if agl_m > lowest_m)
        && beliefs.fired_on_since(s.now_s - DUCK_S).is_some();
    if ducks {
        wish.height = Height::Agl(lowest_m);
    }
    ducks
}

/// Obeys the floors and ceilings of the route, and of the areas that it is in or about to enter.
fn keep_to_airspace(wish: &mut Wish, s: &Situation) {
    const SLACK_M: f64 = 6.0;
    let Some(duty) =
        s.duty.filter(|duty| !matches!(duty.step.activity, Activity::Land(_) | Activity::Load(_)))
    else {
        return;
    };
    if duty.landing().is_some_and(|landing| s.own.troops > 0 && s.own.distance_m(landing.spot) < 150.0) {
        return;
    }
    let ahead = |seconds: f64| s.own.moved(wish.velocity.cap_magnitude(wish.run_m / seconds) * seconds);
    let areas = duty.briefing.tasking.order.overlay.iter().filter(|area| {
        area.is_airspace()
            && area.kind != MeasureKind::ClosedArea
            && area.limits.active_s(s.setting.start).contains(&s.now_s)
            && [s.own.at.place, ahead(5.0), ahead(10.0), ahead(20.0)]
                .into_iter()
                .any(|at| area.shape.contains(at))
    });
    let escorted = s.ledger.package.course().filter(|_| duty.step.activity == Activity::Escort);
    let routes = duty.route().map(|route| route.limits).or(escorted.map(|course| course.limits));
    let all = areas.map(|area| area.limits).chain(routes);
    let (floor_m, ceiling_m) = all.fold((0.0_f64, f64::MAX), |(floor_m, ceiling_m), limits: Limits| {
        (
            floor_m.max(limits.floor_agl_m.unwrap_or(0.0)),
            ceiling_m.min(limits.ceiling_agl_m.unwrap_or(f64::MAX)),
        )
    });
    if (floor_m, ceiling_m) == (0.0, f64::MAX) {
        return;
    }
    // The ground rises and falls under it, so it aims well inside the limits.
    let lowest_m = if floor_m > 0.0 { (floor_m + SLACK_M) / (1.0 - CREST_SHARE) } else { 0.0 };
    let highest_m = (floor_m + 0.45 * (ceiling_m - floor_m)).max(HOVER_AGL_M);
    let agl_m = s.own.height_agl_m();
    wish.height = match wish.height {
        Height::OnTheGround => return,
        Height::Agl(wished_m) => Height::Agl(wished_m.max(lowest_m.min(floor_m + 30.0)).min(highest_m)),
        Height::Msl(wished_m) => {
            let ground_m = s.own.ground_msl_m;
            Height::Msl(wished_m.max(ground_m + floor_m + SLACK_M).min(ground_m + ceiling_m - SLACK_M))
        }
    };
    wish.band_agl_m = Some((floor_m, ceiling_m));
    if agl_m < floor_m || agl_m > ceiling_m {
        wish.velocity = wish.velocity.cap_magnitude(5.0);
    }
}

/// How fast the ground may rise or fall under an aircraft that has this much room above it.
pub fn contouring_mps(room_m: f64, mobility: &Mobility) -> f64 {
    (room_m / 12.0).max(2.0).min(0.75 * mobility.descent_mps)
}

/// The controls, and whether the ground ahead made it slow down hard.
fn follow_terrain(wish: &Wish, s: &Situation) -> (Steering, bool) {
    const RESPONSE_S: f64 = 1.6;
    let (own, terrain, mobility) = (s.own, &s.setting.terrain, s.platform.mobility);
    let (agl_m, speed_mps) = (own.height_agl_m(), own.velocity.norm());
    let wished_agl_m = match wish.height {
        Height::OnTheGround if speed_mps < 2.0 && wish.velocity.norm() < 2.0 => {
            let climb_mps = -(0.6 + agl_m / 4.0).min(0.6 * mobility.descent_mps);
            return (Steering { velocity: wish.velocity, climb_mps, face: None }, false);
        }
        Height::OnTheGround => HOVER_AGL_M,
        // The faster it flies, the more room it needs.
        Height::Agl(wished_m) => wished_m.max(HOVER_AGL_M + 0.12 * speed_mps),
        Height::Msl(wished_m) => (wished_m - own.ground_msl_m).max(HOVER_AGL_M),
    };
    let (floor_m, ceiling_m) = wish.band_agl_m.unwrap_or((0.0, f64::MAX));
    let usual_m = if matches!(wish.height, Height::Msl(_)) { HOVER_AGL_M } else { wished_agl_m };
    let clearance_m = (usual_m * (1.0 - CREST_SHARE)).max((floor_m + 3.0).min(wished_agl_m));
    let ground_ahead = |seconds: f64| terrain.height_msl_m(own.moved(own.velocity * seconds));
    let level_msl_m = ground_ahead(RESPONSE_S).unwrap_or(own.ground_msl_m) + wished_agl_m;
    let rise_m = level_msl_m - own.at.height_msl_m;
    // It eases off in time, for it cannot stop a descent at once.
    let mut climb_mps = (rise_m / RESPONSE_S).max(
        -(2.0 * rise_m.abs()).sqrt() + (level_msl_m - wished_agl_m - own.ground_msl_m).min(0.0) / RESPONSE_S,
    );

    let stopping_m = speed_mps * (1.5 + speed_mps / (1.6 * mobility.acceleration_mps2));
    let mut limit_mps =
        if agl_m < HOVER_AGL_M - 1.0 && speed_mps < 6.0 { (agl_m - 2.0).max(0.0) * 2.0 } else { f64::MAX };
    let far_s = 4.0 + speed_mps / 7.0;
    let turning = capped(wish.velocity, speed_mps + 10.0);
    // On a steady course, the two far probes would end within a few rotors' lengths of each other.
    let is_steady = speed_mps > 1.0 && (turning - own.velocity).norm() * far_s < 0.5 * speed_mps;
    let probes = [(turning, far_s, false), (own.velocity, far_s, false), (own.velocity, 4.0, true)];
    for &(velocity, seconds, is_near) in &probes[usize::from(is_steady)..] {
        let Some(direction) = velocity.try_normalize(0.3) else { continue };
        let way = direction * (20.0 + seconds * velocity.norm()).min(wish.run_m.max(stopping_m) + 10.0);
        let gradient = terrain.climb_to_clear(own.at, own.moved(way), clearance_m).unwrap_or_else(|| {
            // The map ends there.
            limit_mps = limit_mps.min(if is_near { 4.0 } else { 0.7 * speed_mps + 4.0 });
            climb_over_what_is_known(way, clearance_m, s)
        });
        let needed_mps = gradient * speed_mps.max(2.0);
        if is_near || needed_mps > 0.4 * mobility.climb_mps {
            climb_mps =
                climb_mps.max(if needed_mps > 0.0 { 1.25 * needed_mps } else { needed_mps.min(-1.0) });
        }
        limit_mps = limit_mps.min(0.65 * mobility.climb_mps / gradient.max(1e-3));
    }
    if ceiling_m < f64::MAX {
        // Under a ceiling it goes no faster than it can follow the ground, down as well as up.
        let ground = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
            .map(|seconds| ground_ahead(seconds).unwrap_or(own.ground_msl_m));
        let relief_m = ground.iter().map(|height_m| (height_m - own.ground_msl_m).abs()).fold(0.0, f64::max);
        if relief_m > 0.15 * (ceiling_m - floor_m) {
            let steepest = ground.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(1e-3, f64::max)
                / speed_mps.max(1.0);
            limit_mps = limit_mps.min(contouring_mps(ceiling_m - floor_m, &mobility) / steepest);
        }
    }
    let steering = Steering { velocity: wish.velocity.cap_magnitude(limit_mps), climb_mps, face: wish.face };
    (steering, limit_mps < 0.6 * speed_mps.min(wish.velocity.norm()) && speed_mps > 15.0)
}

/// The gradient for a way that is partly off the map. One who has strayed off it may come back where the ground is higher.
fn climb_over_what_is_known(way: Offset, clearance_m: f64, s: &Situation) -> f64 {
    const SAMPLES: u8 = 16;
    let gradients = (1..=SAMPLES).filter_map(|sample| {
        let part = way * f64::from(sample) / f64::from(SAMPLES);
        let ground_msl_m = s.setting.terrain.height_msl_m(s.own.moved(part))?;
        Some((ground_msl_m + clearance_m - s.own.at.height_msl_m) / part.norm().max(5.0))
    });
    gradients.fold(-1.0, f64::max)
}
