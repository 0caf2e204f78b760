//! Values that are changed by their paths, as `--set` and `--vary` do.

use sortie_ops_orders::{Catalogue, Change, Ownership, Problems, Reading};
use tempfile::TempDir;

use crate::{ATTACK, attack, edited, saved};

fn changed_in(text: &str, changes: &[&str]) -> Result<Reading, Problems> {
    let changes = Vec::from_iter(changes.iter().map(|text| Change::new("--set", text).unwrap()));
    Reading::files_changed(saved(&[text.into()], &TempDir::new().unwrap()), &Ownership::All, &changes)
}

#[test]
fn a_change_is_the_same_as_an_edit() {
    for (change, old, new) in [
        ("A CO.AH-64D.count=6", r#"count="4""#, r#"count="6""#),
        (" a_co.Count = 6 ", r#"count="4""#, r#"count="6""#),
        ("force.opposing.unit.TANK CO.platform#2.count=5", r#""ZSU-23-4""#, r#""ZSU-23-4" count="5""#),
        ("opposing.T-72.type=T-80", r#"platform type="T-72""#, r#"platform type="T-80""#),
        ("visibility=2 km", "<terrain", r#"<environment visibility="2 km"/><terrain"#),
        ("A CO.crew.fatigue=30%", r#"count="4"/>"#, r#"count="4"/><crew fatigue="30%"/>"#),
        ("BN-1.move.speed=80kt", "100 kt", "80 kt"),
        ("BN-1.from=BDE", r#"from="BN""#, r#"from="BDE""#),
        ("until=90% destroyed", "50%", "90%"),
        ("kill.time=5 min", "20 min", "5 min"),
        ("RED.points=35.94,-120.87; BRAVO", "35.91,-120.92;", ""),
        ("*.T-72.count=7", r#"type="T-72" count="3""#, r#"type="T-72" count="7""#),
    ] {
        let edited = Reading::from_text("attack.xml", &ATTACK.replace(old, new)).unwrap().scenario;
        assert_ne!(edited, attack().scenario, "{change}");
        assert_eq!(changed_in(ATTACK, &[change]).unwrap().scenario, edited, "{change}");
    }
}

#[test]
fn a_path_finds_what_was_written_whatever_else_is_changed() {
    let changed = changed_in(ATTACK, &["AH-64D.type=AH-1W", "AH-64D.count=2"]).unwrap();
    let edited = edited(r#""AH-64D" count="4""#, r#""AH-1W" count="2""#).unwrap();
    assert_eq!(changed.scenario, edited.scenario);
}

#[test]
fn a_change_to_the_catalogue_is_the_same_as_a_file() {
    let changes = [
        "Hellfire.range_m=6 km",
        "hellfire.kill_chance.heavy=50%",
        "weapon.12.7 mm.burst=7",
        "AH-64D.cruise_mps=90",
        "catalogue.platform.AH-64D.mobility.top_speed_mps=100",
        "AH-64D.sensor.kind=Optical",
        "ZSU-23-4.23 mm.rounds=10",
    ];
    let file = r#"
        weapon = [{ name = "Hellfire", range_m = 6000, kill_chance = [1, 1, 0.5] }, { name = "12.7 mm", burst = 7 }]
        platform = [
            { name = "AH-64D", mobility = { cruise_mps = 90, top_speed_mps = 100 }, sensor = { kind = "optical" } },
            { name = "ZSU-23-4", loads = [{ weapon = "23 mm", rounds = 10 }] },
        ]"#;
    let catalogue = changed_in(ATTACK, &changes).unwrap().scenario.catalogue;
    assert_eq!(catalogue, Catalogue::with_changes("file", file).unwrap());
}

#[test]
fn a_change_reaches_an_order_in_c2sim() {
    let text = attack().to_c2sim().unwrap().text;
    let changed = changed_in(&text, &["bingo-fuel=41%"]).unwrap();
    assert!(changed.to_native(None).contains(r#"bingo-fuel="41%""#));
}

#[test]
fn a_wrong_change_is_refused_with_its_cure() {
    for (changes, said) in [
        (&["enviroment.wind=5 kt"][..], r#"no part "enviroment"; did you mean "environment"?"#),
        (&["Hellfire.range=5"], r#"Hellfire has no value "range"; did you mean "range_m"?"#),
        (
            &["T-72.count=2"],
            "fits 2 values; write one of TANK CO.T-72.count, BN-1.situation.T-72.count; or *.",
        ),
        (&["visibility=5"], "has no unit"),
        (&["wind=1 kt", "environment.wind=2 kt"], "environment.wind is changed twice"),
        (&["Hellfire.hit_chance_far=2"], "Hellfire cannot have a hit_chance_far of 2"),
        (&["Hellfire.burst=1.5"], "write a whole number"),
        (&["Hellfire.range_m=NaN"], "is not a distance"),
        (&["T-72.protection=thick"], "expected one of `none`, `light`, `heavy`"),
    ] {
        let problems = changed_in(ATTACK, changes).unwrap_err();
        let problem = problems.iter().next().unwrap();
        assert!(problem.to_string().starts_with("--set:1: "), "{problem}");
        assert!(problem.mistake.to_string().contains(said), "{changes:?}: {}", problem.mistake);
    }
    assert!(["wind", "wind=", "=5"].iter().all(|text| Change::new("--set", text).is_err()));
}
