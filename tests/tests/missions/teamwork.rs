//! The eight failures of section 4.3 of the paper, in its order, and those that its companies still had.

use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::What;
use sortie_ops_orders::Action::{Disarm, Kill, Mute, RadioLoss, Remove, Revive};
use sortie_tests::{Mission, Run, When};

use crate::{HOME, ON_RED, enemy};

fn took_command(run: &Run) -> Vec<&str> {
    run.notes().filter(|(.., note)| matches!(note, Note::TookCommand { .. })).map(|(_, who, _)| who).collect()
}

#[test]
fn company_goes_on_when_its_scouts_are_lost_out_of_sight() {
    let run = Mission::deep_attack().umpire(Remove, [2, 3], When::Into("scout", 70.0)).run();
    assert_eq!(run.outcome(), Outcome::Achieved);
    let left_out =
        |note: &Note| matches!(note, Note::MemberLeftOut { why, .. } if why == "it does not answer");
    assert_eq!(run.notes().filter(|(.., note)| left_out(note)).count(), 2);
    assert!(run.began("occupy").unwrap() - run.began("scout").unwrap() < 480.0);
}

#[test]
fn nobody_sets_out_before_the_others_have_their_orders() {
    for seed in 1..=3 {
        let run = Mission::deep_attack().on(When::At(0.0), RadioLoss(0.5)).seed(seed).run();
        let take_offs: Vec<_> =
            run.events.iter().filter(|event| event.what == What::TookOff).map(|event| event.time).collect();
        assert!(take_offs[7] - take_offs[0] > 2.0, "some should have heard late");
        let before = run.tracks.values().flatten().filter(|fix| fix.time_s <= take_offs[7]);
        assert!(before.into_iter().all(|fix| fix.place.distance_m(HOME) < 500.0));
    }
}

#[test]
fn a_scout_who_is_the_only_survivor_waits_for_nobody() {
    let run =
        Mission::deep_attack().umpire(Remove, [1, 3, 4, 5, 6, 7, 8], When::Into("fly RED", 200.0)).run();
    assert_eq!(took_command(&run), ["A CO/2"]);
    assert!(run.shots().any(|(_, shooter, _)| shooter == "A CO/2"));
    assert!(run.is_home("A CO/2") && run.outcome() != Outcome::Unfinished);
    assert!(run.longest_wait_s() < 240.0);
}

#[test]
fn scouts_are_found_when_nobody_has_that_role() {
    // The order names no scouts, and those whom the commander named never reach the holding area.
    let run = Mission::deep_attack().umpire(Kill, [2, 3], When::Into("fly RED", 60.0)).run();
    assert!(
        run.notes().any(|(.., note)| matches!(note, Note::RoleReassigned { role, .. } if role == "scout"))
    );
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn instructions_that_are_lost_reach_everyone_in_the_end() {
    let run = Mission::deep_attack()
        .on(When::Into("occupy", 0.0), RadioLoss(1.0))
        .on(When::Into("occupy", 20.0), RadioLoss(0.0))
        .run();
    let occupies = |note: &Note| matches!(note, Note::OperatorStarted { operator, .. } if operator.starts_with("occupy"));
    let starts: Vec<_> =
        run.notes().filter(|(.., note)| occupies(note)).map(|(time_s, ..)| time_s).take(8).collect();
    assert!(starts[1] > starts[0] + 20.0 && starts[7] < starts[0] + 70.0, "{starts:?}");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn no_bypass_is_flown_round_an_enemy_whom_one_crew_has_destroyed() {
    let run = Mission::deep_attack().with(&enemy("GUN", ON_RED, "ZSU-23-4", 1)).run();
    assert_eq!(run.unit("GUN").lost, 1);
    assert!(run.repair("is gone").added.iter().any(|step| step.starts_with("fly RED")));
    assert!(run.nearest_m(ON_RED) < 1200.0, "{}", run.nearest_m(ON_RED));
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn a_company_without_ammunition_knows_that_it_cannot_go_on() {
    let run = Mission::deep_attack().umpire(Disarm, 1..=8, When::Into("engage", 1.0)).run();
    assert_eq!(run.outcome(), Outcome::Unachievable);
    assert!(run.reason().contains("ammunition"), "{}", run.reason());
    assert!(run.began("regroup").unwrap() - run.began("engage").unwrap() < 20.0);
}

#[test]
fn two_companies_on_one_channel_both_get_their_orders() {
    let run = Mission::deep_attack()
        .with(r#"<force side="friendly"><unit name="B CO" at="36.700,-84.380"><platform type="AH-64D" count="8"/></unit></force>"#)
        .with(r#"<opord id="BN-2" to="B CO"><execution><move to="36.71,-84.30"/><return/></execution><signal net="A CO CMD"/></opord>"#)
        .run();
    assert!(run.events.iter().any(|event| matches!(event.what, What::Radio { garbled: true, .. })));
    assert!(run.summary.orders.iter().all(|order| order.outcome == Outcome::Achieved));
}

#[test]
fn a_muted_leader_is_succeeded_and_goes_home_alone() {
    for when in [When::Into("fly RED", 100.0), When::Into("occupy", 30.0)] {
        let run = Mission::deep_attack().umpire(Mute, [1], when).run();
        assert_eq!(took_command(&run), ["A CO/2"]);
        assert!(run.notes().any(|(_, who, note)| who == "A CO/1" && matches!(note, Note::LeftTeam { .. })));
        assert_eq!(run.outcome(), Outcome::Achieved);
    }
}

#[test]
fn a_leader_who_never_hears_the_order_is_left_behind() {
    let run = Mission::deep_attack().umpire(Mute, [1], When::At(0.0)).run();
    assert_eq!(run.outcome(), Outcome::Achieved);
    assert!(run.tracks["A CO/1"].iter().all(|fix| fix.agl_m == 0.0));
}

#[test]
fn a_revived_aircraft_rejoins_its_team() {
    for member in [1, 6] {
        let run = Mission::deep_attack()
            .umpire(Kill, [member], When::Into("fly RED", 100.0))
            .umpire(Revive, [member], When::Into("scout", 5.0))
            .run();
        let name = format!("A CO/{member}");
        assert!(
            run.notes().any(|(.., note)| matches!(note, Note::MemberRejoined { member } if *member == name))
        );
        assert!(run.tracks[&name].iter().any(|fix| fix.place.distance_m(crate::CAIRO) < 2500.0));
        assert_eq!((run.outcome(), run.unit("A CO").lost), (Outcome::Achieved, 0));
    }
}

#[test]
fn the_headquarters_gives_up_a_company_that_is_wiped_out() {
    let run = Mission::deep_attack().umpire(Kill, 1..=8, When::Into("scout", 0.0)).run();
    assert_eq!(run.outcome(), Outcome::Unachievable);
    assert!(run.world.now_s() - run.began("scout").unwrap() < 500.0);
}

#[test]
fn an_order_gets_through_after_a_long_blackout() {
    let run =
        Mission::deep_attack().on(When::At(0.0), RadioLoss(1.0)).on(When::At(400.0), RadioLoss(0.0)).run();
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn selective_talk_is_a_fraction_of_telling_everything_and_silence_is_less() {
    let [everything, selective, silence] = ["everything", "selective", "silence"].map(|talk| {
        let messages = |seed| {
            let run =
                Mission::deep_attack().edit("<signal", &format!(r#"<signal talk="{talk}""#)).seed(seed).run();
            assert_eq!(run.outcome(), Outcome::Achieved, "{talk}");
            run.summary.radio_messages
        };
        (1..=3).map(messages).sum::<u64>()
    });
    assert!(5 * selective <= everything && silence < selective, "{everything} {selective} {silence}");
}

#[test]
fn a_deaf_successor_who_is_revived_does_not_conclude_the_order_again() {
    let run = Mission::deep_attack()
        .umpire(Mute, [2], When::At(60.0))
        .umpire(Kill, [1], When::At(80.0))
        .umpire(Kill, [2], When::At(260.0))
        .umpire(Revive, [2], When::Into("regroup", 0.0))
        .run();
    let conclusions = run.notes().filter(|(.., note)| matches!(note, Note::OrderEnded { .. }));
    assert_eq!(Vec::from_iter(conclusions.map(|(_, by, _)| by)), ["A CO/3"]);
    assert!(run.is_home("A CO/2"));
}
