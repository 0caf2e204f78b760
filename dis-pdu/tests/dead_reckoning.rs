//! The closed forms, against the same motion flown in small steps.

use std::array::from_fn;

use proptest::array::uniform3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sortie_dis_pdu::{Algorithm, Motion, body_to_ecef};

type Vector = [f64; 3];

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

fn plus(a: Vector, times: f64, b: Vector) -> Vector {
    from_fn(|i| a[i] + times * b[i])
}

fn apart(a: Vector, b: Vector) -> f64 {
    plus(a, -1.0, b).iter().map(|axis| axis * axis).sum::<f64>().sqrt()
}

/// The place, the velocity and the body's frame, by the midpoint rule.
fn stepped(motion: &Motion, seconds: f64) -> (Vector, Vector, [Vector; 3]) {
    let code = u8::from(motion.algorithm);
    let (moves, along_body) = (code > 1, code > 5);
    let (accelerates, rotates) = ([4, 5, 8, 9].contains(&code), [3, 4, 7, 8].contains(&code));
    let [start, acceleration, spin] =
        [motion.velocity_mps, motion.acceleration_mps2, motion.spin_radps].map(|v| v.map(f64::from));
    let rate = if along_body { plus(acceleration, -1.0, cross(spin, start)) } else { acceleration };
    let velocity = |frame: [Vector; 3], time: f64| {
        let own = plus(start, if accelerates { time } else { 0.0 }, rate)
            .map(|axis| if moves { axis } else { 0.0 });
        if along_body { frame.map(|row| (0..3).map(|i| row[i] * own[i]).sum()) } else { own }
    };
    let (step, first) = (seconds / 2000.0, body_to_ecef(motion.attitude_rad));
    let (mut place, mut frame) = (motion.location_m, first);
    for time in (0..2000).map(|n| (f64::from(n) + 0.5) * step) {
        let halfway = frame.map(|row| plus(row, step / 2.0, cross(row, spin)));
        place = plus(place, step, velocity(halfway, time));
        frame = from_fn(|i| plus(frame[i], step, cross(halfway[i], spin)));
    }
    (place, velocity(frame, seconds), if rotates { frame } else { first })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn all_nine_algorithms_agree_with_small_steps(
        code in 1..=9_u8,
        velocity_mps in uniform3(-100.0..100.0_f32),
        acceleration_mps2 in uniform3(-10.0..10.0_f32),
        attitude_rad in uniform3(-3.0..3.0_f32),
        spin_radps in prop_oneof![uniform3(-0.5..0.5_f32), uniform3(-0.002..0.002_f32), Just([0.0; 3])],
        seconds in 0.0..5.0,
    ) {
        let location_m = [4e6, 3e6, 4e6];
        let motion = Motion { algorithm: code.into(), location_m, velocity_mps, acceleration_mps2, attitude_rad, spin_radps };
        let (place, velocity, frame) = stepped(&motion, seconds);
        prop_assert!(apart(motion.location_after(seconds), place) < 0.01);
        prop_assert!(apart(motion.velocity_after(seconds), velocity) < 0.01);
        prop_assert!(apart(motion.after(seconds / 3.0).location_after(seconds * 2.0 / 3.0), place) < 0.05);
        let turned = body_to_ecef(motion.attitude_after(seconds));
        prop_assert!((0..3).all(|row| apart(turned[row], frame[row]) < 1e-4));
    }
}

#[test]
fn a_steady_turn_along_body_axes_is_a_circle() {
    let turning = Motion {
        algorithm: Algorithm::Rvb,
        velocity_mps: [50.0, 0.0, 0.0],
        acceleration_mps2: [0.0, 6.25, 0.0],
        spin_radps: [0.0, 0.0, 0.125],
        ..Motion::default()
    };
    assert!(apart(turning.location_after(8.0 * std::f64::consts::PI), [0.0, 800.0, 0.0]) < 1e-6);
}
