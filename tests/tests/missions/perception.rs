//! A pilot in a crowd, and a pilot who thinks like the enemy.

use sortie_tests::trials::{crowd, prediction_errors_m};

#[test]
fn a_pilot_among_five_thousand_flies_safely_and_notices_the_one_that_threatens_it() {
    for (threat, name) in [("1.1.222.28.12.1.0", "ZSU-23-4"), ("3.1.222.11.85.22.0", "SA-18 gunner")] {
        let (setting, mut world, threat_at) = crowd(5000, Some(threat));
        let mut noticed_at_m = None;
        while !world.is_over() && world.now_s() < 900.0 {
            world.step(&setting);
            world.output = Default::default();
            let picture = world.entity("A CO/1").unwrap().1.picture();
            if picture.live_enemies().any(|track| setting.catalogue[track.contact.platform].name == name) {
                noticed_at_m.get_or_insert(world.bodies()[1].at.place.distance_m(threat_at));
            }
        }
        // A gunner on foot is made out at 1,600 m.
        assert!(
            noticed_at_m.is_some_and(|range_m| range_m > if name.starts_with('Z') { 2500.0 } else { 1400.0 }),
            "{name}: {noticed_at_m:?}"
        );
        let (body, crew) = world.entity("A CO/1").unwrap();
        assert!(body.is_alive() && body.landed, "{name}: {}", crew.explain());
    }
}

#[test]
fn thinking_like_the_enemy_beats_a_straight_line() {
    let (thought_m, straight_m) = prediction_errors_m(10);
    assert!(thought_m < 0.6 * straight_m, "{thought_m} against {straight_m}");
}
