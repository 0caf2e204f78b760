//! Repairs in flight. Each keeps the steps that are not affected, and the checker sees that everyone flies safely.

use sortie_behaviors::interface::Outcome;
use sortie_ops_orders::Action::{Invulnerable, Kill, Move};
use sortie_terrain::Offset;
use sortie_tests::{Mission, When};

use crate::{CAIRO, HORNET, ON_RED, enemy, members};

const WAY_HOME: [&str; 2] = ["fly BLUE to home", "land at home"];

fn has_all(steps: &[String], wanted: &[&str]) -> bool {
    wanted.iter().all(|words| steps.iter().any(|step| step.starts_with(words)))
}

#[test]
fn new_air_defence_on_the_route_is_bypassed() {
    let run = Mission::deep_attack()
        .with(&enemy("GUN", ON_RED, "ZSU-23-4", 1))
        .on(When::At(0.0), Invulnerable(members("GUN", 1)))
        .run();
    let repair = run.repair("can fire on RED");
    assert!(
        has_all(repair.retracted, &["fly RED to BRAVO"]) && has_all(repair.added, &["fly RED#"]),
        "{repair:?}"
    );
    assert!(has_all(repair.kept, &["scout", "occupy", "engage", "regroup", "land"]), "{repair:?}");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn a_compromised_battle_position_is_exchanged() {
    let guns = enemy("GUN", CAIRO.moved(Offset::new(900.0, -600.0)), "SA-13", 1);
    let run = Mission::deep_attack().with(&guns).on(When::At(0.0), Invulnerable(members("GUN", 1))).run();
    let repair = run.repair("is compromised");
    assert!(
        has_all(repair.retracted, &["engage from CAIRO"]) && has_all(repair.added, &["engage from"]),
        "{repair:?}"
    );
    assert!(has_all(repair.kept, &["land at home"]), "{repair:?}");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn targets_that_have_moved_are_searched_for() {
    let moved = Move(members("TANK CO", 12), HORNET.moved(Offset::new(-1800.0, -2600.0)));
    let run = Mission::deep_attack().on(When::Into("occupy", 40.0), moved).run();
    let repair = run.repair("from CAIRO");
    assert!(
        has_all(repair.added, &["occupy own position", "engage from own position"])
            && has_all(repair.kept, &WAY_HOME),
        "{repair:?}"
    );
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn half_a_company_takes_the_best_of_the_posts() {
    let run = Mission::deep_attack().umpire(Kill, [1, 2, 5, 8], When::Into("fly RED", 90.0)).run();
    let repair = run.repair("half of those");
    assert!(has_all(repair.kept, &["fly RED to BRAVO", WAY_HOME[0], WAY_HOME[1]]), "{repair:?}");
    assert!(has_all(repair.added, &["scout CAIRO#", "engage from CAIRO#"]), "{repair:?}");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn a_frago_that_redraws_a_route_changes_only_that_leg() {
    let turn = "36.660,-84.340";
    let frago = format!(
        r#"<frago id="F-1" order="BN-1" time="2 min"><overlay><route name="BLUE">36.648,-84.225; {turn}; 36.690,-84.370</route></overlay></frago>"#
    );
    let run = Mission::deep_attack().with(&frago).run();
    let repair = run.repair("frago");
    assert!(
        has_all(repair.kept, &["fly RED to BRAVO", "scout CAIRO", "engage from CAIRO", "land at home"]),
        "{repair:?}"
    );
    assert!(has_all(repair.retracted, &WAY_HOME[..1]), "{repair:?}");
    assert!(run.nearest_m(turn.parse().unwrap()) < 300.0 && run.outcome() == Outcome::Achieved);
}

#[test]
fn a_frago_with_tasks_replaces_the_remaining_ones() {
    let run = Mission::deep_attack()
        .with(r#"<frago id="F-1" order="BN-1" time="2 min"><execution><return/></execution></frago>"#)
        .run();
    assert!(run.began("scout").is_none() && run.nearest_m(CAIRO) > 5000.0);
    assert!(members("A CO", 8).iter().all(|name| run.is_home(name)) && run.outcome() == Outcome::Achieved);
}
