//! Route reconnaissance: what is reported is what is there, and no more than was seen.

use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::world::World;
use sortie_ops_orders::Action;
use sortie_terrain::{LatLon, Terrain};
use sortie_tests::{Mission, Run, When};

const GUNS: LatLon = LatLon::new(36.648, -84.235);

fn demo() -> Mission {
    Mission::new(include_str!("../../../scenarios/reconnaissance.xml"), Terrain::demo())
}

fn without_enemy() -> Mission {
    demo().edit(r#"side="opposing""#, r#"side="neutral""#)
}

#[track_caller]
fn assert_reports(run: &Run, outcome: Outcome, words: &[&str]) {
    let reason = run.reason();
    assert!(run.outcome() == outcome && words.iter().all(|it| reason.contains(it)), "{reason}");
    let tells =
        |note: &Note| matches!(note, Note::TaskEnded { reason: told, .. } if reason.starts_with(told));
    assert!(run.notes().any(|(.., note)| tells(note)) && run.is_home("A CO/2"));
}

#[test]
fn a_pair_reports_the_enemy_and_the_stretch_that_it_went_round() {
    let run = demo().run();
    assert_reports(
        &run,
        Outcome::Achieved,
        &["found 3 truck at 36.67", "2 ZSU-23-4", "not seen", "not flown"],
    );
    assert!(run.shots().all(|(.., target)| !target.starts_with("CONVOY")));
    assert!(run.nearest_m(GUNS) > 2500.0);
}

#[test]
fn a_successor_calls_an_empty_route_clear_but_nobody_does_in_fog() {
    let run = without_enemy().umpire(Action::Kill, [1], When::Into("reconnoitre", 300.0)).run();
    assert_reports(&run, Outcome::Achieved, &["AMBER is clear"]);
    let run = without_enemy().with(r#"<environment visibility="200 m"/>"#).run();
    assert_reports(&run, Outcome::Unachievable, &["no enemy was seen; not seen: km 0.0 to"]);
}

#[test]
fn a_pair_that_is_recalled_tells_what_it_has_found_so_far() {
    let run = demo().with(r#"<frago id="F" order="BN-1" time="3 min"><return/></frago>"#).run();
    assert_reports(&run, Outcome::Irrelevant, &["it is broken off; found 3 truck", "not seen"]);
}

#[test]
fn a_reconnaissance_that_is_saved_and_loaded_reports_the_same() {
    let (_, setting, mut world) = demo().begin();
    (0..20 * 300).for_each(|_| world.step(&setting));
    let mut loaded: World = postcard::from_bytes(&postcard::to_stdvec(&world).unwrap()).unwrap();
    world.output = Default::default();
    for world in [&mut world, &mut loaded] {
        (0..20 * 1500).for_each(|_| world.step(&setting));
    }
    assert!(world.output.events == loaded.output.events);
    assert!(format!("{:?}", loaded.output.events).contains("found 3 truck"));
}
