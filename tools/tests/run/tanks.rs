//! Our company against tanks that a program on `opendis` owns.

use serde_json::json;

use crate::*;

const ATTACK: &str = r#"<opord id="BN-1" to="A CO">
    <execution><attack-by-fire into="HORNET"/></execution>
    <overlay><engagement-area name="HORNET" at="36.611,-84.5" radius="500 m"/></overlay>
  </opord>"#;
/// The geoid lies 31 m under the ellipsoid here.
const ON_THE_GROUND: &str = "--at 36.61,-84.5,-31";

/// The run's folder and the tanks' report, once the order has ended.
fn battle(scenario: &str, tanks: &str) -> (Desk, Value) {
    let desk = Desk::new(scenario);
    let (mut tanks, address) = Running::partner(&desk, &format!("tanks.py {tanks}"));
    let mut sortie = Running::sortie(desk.run(&format!("--dis {address} --speed 40")));
    sortie.line_with("BN-1: ");
    sortie.interrupt();
    (desk, tanks.report())
}

#[test]
fn the_company_and_another_programs_tanks_destroy_each_other_however_that_was_written() {
    let authors = [
        ON_THE_GROUND,
        // No geoid, and slow to speak.
        "--at 36.61,-84.5,0 --heartbeat 5 --no-lengths --no-fire",
        // Far underground, of types that we don't know, with hits that name nobody.
        "--at 36.61,-84.5,-110 --type 1.1.45.1.77.0.0 --munition 2.1.45.1.99.0.0 --no-fire --no-target",
        // In the air, with next to no types, and bursts that don't say what they did.
        "--at 36.61,-84.5,60 --type 1.1.0.0.0.0.0 --munition 0.0.0.0.0.0.0 --no-target --result 0",
    ];
    side_by_side(authors, |author| {
        let (desk, seen) = battle(&company(ATTACK), author);
        let (summary, story) = (desk.summary(), format!("{author}: {seen} {}", desk.summary()));
        assert_eq!(seen["aircraft"], json!(["A CO/1", "A CO/2", "A CO/3", "A CO/4"]), "{story}");
        assert!(seen["farthest_m"].as_f64() > Some(12_000.0), "{story}");
        assert!(seen["nearest_m"].as_f64() < Some(8_000.0), "{story}");
        assert!(seen["tanks_hit"].as_array().unwrap().len() >= 3, "{story}");
        assert_eq!(summary["orders"][0]["outcome"], "achieved", "{story}");

        let lost = &desk.events("destroyed")[0];
        assert_eq!((&lost["entity"], &lost["cause"]), (&seen["shot_at"][0], &json!("weapon")), "{story}");
        assert!(seen["shot_down"].as_array().unwrap().contains(&lost["entity"]), "{story}");
    });
}

#[test]
fn the_company_gives_up_on_tanks_that_never_show_damage() {
    let (desk, seen) = battle(&company(ATTACK), &format!("{ON_THE_GROUND} --count 2 --immortal --hold-fire"));
    assert_eq!(desk.summary()["orders"][0]["outcome"], "unachievable", "{seen}");
    assert_eq!(seen["tanks_hit"], json!([1, 2]));
    assert!(desk.events("fired").iter().filter(|shot| shot["weapon"] == "Hellfire").count() < 24, "{seen}");
}

#[test]
fn another_simulators_designator_guides_a_missile_to_a_tank_that_no_crew_can_see() {
    let fog = company(&format!(r#"<environment visibility="200 m"/>{}"#, MOVE.replace("36.59", "36.56")));
    side_by_side([("--lase", json!([1])), ("", json!([]))], |(laser, hit)| {
        let (_, seen) = battle(&fog, &format!("{ON_THE_GROUND} --hold-fire {laser}"));
        assert_eq!((&seen["tanks_hit"], &seen["lased"]), (&hit, &json!(0)), "{seen}");
        assert_eq!(seen["fired_on"] == 0, laser.is_empty(), "{seen}");
    });
}
