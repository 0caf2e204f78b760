//! What experience changes, and what it leaves alone.

use sortie_behaviors::interface::Outcome;
use sortie_behaviors::reasoning::learning::{Attempt, Experience, Tally};
use sortie_federate::record::What;
use sortie_tests::Mission;
use sortie_tests::learning::{jammers, score, train};

/// Forty trials, with so many successes where 70% were expected.
fn tried(attempt: Attempt, successes: u32) -> (Attempt, Tally) {
    (attempt, Tally { trials: 40, successes, expected_thousandths: 28_000 })
}

fn shots(crew: &str, weapon: &str, target: &str, successes: u32) -> Vec<(Attempt, Tally)> {
    let attempt = Attempt::new("fire").by("crew", crew).with("aircraft", "AH-64D").with("weapon", weapon);
    let at = |km| attempt.clone().with("target", target).with("range", &format!("{km}-{} km", km + 1));
    (0..8).map(|km| tried(at(km), successes)).collect()
}

#[test]
fn a_company_that_has_met_jammers_closes_in_and_spends_fewer_missiles() {
    let mission = jammers(true);
    let veteran = mission.clone().experience(train(&mission, Experience::default(), 1..=3));
    let [new, veteran] = [mission, veteran].map(|mission| mission.seed(101).run());
    let [new_cost, veteran_cost] =
        [&new, &veteran].map(score).map(|[fired, kills]| fired as f64 / kills as f64);
    assert!(veteran_cost < 0.75 * new_cost, "{veteran_cost} against {new_cost}");
    assert!(veteran.backbrief().contains("experience says to fire from within 5 km"));
    assert_eq!(veteran.outcome(), Outcome::Achieved);
}

#[test]
fn experience_that_bears_the_catalogue_out_changes_no_shot() {
    let mission = jammers(false);
    let veteran = mission.clone().experience(train(&mission, Experience::default(), 1..=2));
    let [new, veteran] = [mission, veteran].map(|mission| mission.seed(101).run());
    assert!(new.shots().eq(veteran.shots()));

    // Every shot is learned from, and rightly.
    let learned = new.summary.lessons.outline().next().unwrap().1.tally;
    assert_eq!([learned.trials as usize, learned.successes as usize], score(&new));
}

#[test]
fn the_poorest_shots_scout() {
    let records =
        (1..=8).flat_map(|it| shots(&format!("A CO/{it}"), "Hellfire", "T-72", if it >= 7 { 4 } else { 30 }));
    let run = Mission::deep_attack().experience(records.collect()).run();
    assert!(run.backbrief().contains("(scouts A CO/7, A CO/8)"), "{}", run.backbrief());
}

#[test]
fn a_method_that_keeps_costing_aircraft_gives_way_to_the_other() {
    let attempt =
        Attempt::new("go-forward").by("unit", "A CO").with("aircraft", "AH-64D").with("threat", "T-72");
    let experience = Experience::from_iter([tried(attempt.with("method", "scouts-first"), 8)]);
    let run = Mission::deep_attack().experience(experience).run();
    assert_eq!((run.began("scout"), run.outcome()), (None, Outcome::Achieved));
    let lessons: Vec<_> = run.summary.lessons.records().filter(|(it, _)| it.action == "go-forward").collect();
    assert_eq!(lessons[0].0.features["method"], "all-at-once");
}

#[test]
fn a_weapon_that_has_proved_useless_gives_way_to_another() {
    let near = r#"<engagement-area name="HORNET" at="36.598,-84.160" radius="300 m"/>
        <battle-position name="NEAR" at="36.615,-84.185" radius="300 m"/>"#;
    let mission =
        Mission::new(jammers(false).xml.replace("T-80", "arming truck"), sortie_terrain::Terrain::flat())
            .edit(r#"<engagement-area name="HORNET" at="36.598,-84.160" radius="1000 m"/>"#, near)
            .edit("<attack-by-fire", r#"<attack-by-fire from="NEAR""#)
            .edit("<force", r#"<environment visibility="1800 m"/><force"#);
    let rockets = |mission: Mission| {
        let is_rocket = |what: &What| matches!(what, What::Fired { weapon, .. } if weapon == "Hydra 70");
        mission.run().events.iter().filter(|event| is_rocket(&event.what)).count()
    };
    let experience = Experience::from_iter(shots("A CO/1", "Hellfire", "arming truck", 1));
    assert!(rockets(mission.clone().experience(experience)) > rockets(mission) + 3);
}
