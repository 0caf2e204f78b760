//! Choosing among tasks, and rearming between them.

use sortie_behaviors::interface::Outcome;
use sortie_federate::record::What;
use sortie_ops_orders::Action::{Disarm, Kill, Mute, Resupply, Revive};
use sortie_terrain::Terrain;
use sortie_tests::{Mission, Run, When};

use crate::members;

const SHELL: &str = r#"<unit name="SHELL" at="36.660,-84.290">
      <platform type="arming truck" count="3"/>
    </unit>"#;

fn shipped() -> Mission {
    Mission::new(include_str!("../../../scenarios/three-sorties.xml"), Terrain::demo())
}

/// With no pad failing.
fn four_attacks() -> Mission {
    shipped().edit("<umpire>", "<!--").edit("</umpire>", "-->")
}

/// The deep attack, by so many aircraft, with an arming point on its way.
fn deep_attack_by(aircraft: u8) -> Mission {
    let force = format!(r#"<force side="friendly">{SHELL}</force>"#);
    Mission::deep_attack().edit(r#"count="8""#, &format!(r#"count="{aircraft}""#)).with(&force)
}

fn serviced(run: &Run) -> usize {
    let last_shot_s = run.shots().last().map_or(0.0, |(time_s, ..)| time_s);
    run.events.iter().filter(|event| event.what == What::Serviced && event.time < last_shot_s).count()
}

/// Why each was made, and how many it gave to each pad.
fn schedules(run: &Run) -> Vec<(&str, Vec<usize>)> {
    let schedules = run.events.iter().filter_map(|event| match &event.what {
        What::PadsScheduled { why, pads, .. } => Some((why.as_str(), pads.values().map(Vec::len).collect())),
        _ => None,
    });
    schedules.collect()
}

fn lost(run: &Run) -> [usize; 4] {
    ["1 TANK", "2 TANK", "3 TANK", "TANK BN"].map(|unit| run.unit(unit).lost)
}

#[test]
fn three_sorties_pass_through_an_arming_point_with_a_failed_pad() {
    let run = shipped().run();
    assert!(matches!(lost(&run), [10..=12, 10..=12, 10..=12, 0]), "{}", run.reason());
    assert_eq!(serviced(&run), 6);
    assert!(run.backbrief().contains("Not taken on: attack into ANT (infeasible: it needs about"));
    assert!(run.outcome() == Outcome::Unachievable && run.reason().contains("attack into ANT: infeasible"));

    assert_eq!(schedules(&run).last().unwrap().1.len(), 2);
    assert!(members("A CO", 3).iter().all(|name| run.is_home(name)));
}

#[test]
fn a_pad_that_fails_under_an_aircraft_has_the_schedule_planned_again() {
    let dry = deep_attack_by(6).umpire(Disarm, 1..=6, When::Into("engage", 1.0));
    let run = dry.on(When::Into("rearm", 120.0), Kill(vec!["SHELL/2".into()])).run();
    let expected = [("A CO calls for a pad", vec![2, 2, 2]), ("the pad of SHELL/2 has failed", vec![3, 3])];
    assert_eq!(schedules(&run)[schedules(&run).len() - 2..], expected);
    assert_eq!((run.outcome(), serviced(&run)), (Outcome::Achieved, 6));
}

#[test]
fn two_companies_share_an_arming_point_for_sortie_after_sortie() {
    let second = r#"<force side="friendly"><unit name="B CO" at="36.700,-84.350"><platform type="AH-1W" count="2"/></unit></force>
        <opord id="BN-2" to="B CO"><execution><attack-by-fire into="HORNET" until="100%"/></execution></opord>"#;
    let mut mission =
        deep_attack_by(2).edit(r#""arming truck" count="3""#, r#""arming truck" count="5""#).with(second);
    // Whatever they load is taken from them for two hours.
    for minute in 1..120 {
        mission = mission.on(
            When::At(60.0 * f64::from(minute)),
            Disarm([members("A CO", 2), members("B CO", 2)].concat()),
        );
    }
    let run = mission.run();
    assert_eq!(run.events.iter().filter(|it| it.what == What::Serviced).count().min(20), 20);
    assert!(run.summary.orders.iter().all(|order| order.outcome == Outcome::Unachievable));
}

#[test]
fn with_no_arming_point_it_takes_on_what_one_load_allows() {
    let small = four_attacks().edit(SHELL, "").edit(r#"into="BEE" until="80%""#, r#"into="BEE" until="15%""#);
    let run = small.run();
    assert!(matches!(lost(&run), [10..=12, 0, 2..=12, 0]), "{}", run.reason());
    assert!(
        run.reason().contains("attack into WASP: infeasible: it needs about 16 missiles"),
        "{}",
        run.reason()
    );
}

#[test]
fn a_task_beyond_the_fuel_is_dropped_for_that() {
    let thirsty = four_attacks().edit(SHELL, "").edit(r#"count="3""#, r#"count="12""#);
    let run = thirsty.edit("<overlay>", r#"<sustainment bingo-fuel="70%"/><overlay>"#).run();
    assert!(lost(&run)[0] >= 10 && lost(&run)[3] == 0, "{}", run.reason());
    assert!(run.reason().contains("infeasible: the fuel will not last"), "{}", run.reason());
}

#[test]
fn a_company_that_runs_dry_rearms_and_goes_back() {
    let run = deep_attack_by(4).umpire(Disarm, 1..=4, When::Into("engage", 1.0)).run();
    run.repair("it must rearm and refuel at SHELL");
    assert_eq!((run.outcome(), serviced(&run)), (Outcome::Achieved, 4));
}

#[test]
fn a_company_at_bingo_fuel_refuels_and_goes_back() {
    let run = deep_attack_by(3).edit("25%", "87%").edit("70% destroyed", "100%").run();
    run.repair("it must rearm and refuel at SHELL");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn a_crew_whose_radio_fails_on_the_pad_goes_home_alone() {
    let dry = deep_attack_by(4).umpire(Disarm, 1..=4, When::Into("engage", 1.0));
    let run = dry.umpire(Mute, [4], When::Into("rearm", 5.0)).run();
    assert!(run.outcome() == Outcome::Achieved && run.is_home("A CO/4"));
}

#[test]
fn when_every_pad_fails_it_gives_up_and_goes_home() {
    let dry = deep_attack_by(4).umpire(Disarm, 1..=4, When::Into("engage", 1.0));
    let run = dry.on(When::Into("rearm", 20.0), Kill(members("SHELL", 3))).run();
    assert_eq!((run.outcome(), serviced(&run)), (Outcome::Unachievable, 0));
    assert!(members("A CO", 4).iter().filter(|name| run.is_home(name)).count() + run.unit("A CO").lost == 4);
}

#[test]
fn an_arming_point_that_opens_again_reopens_the_question() {
    let dry = deep_attack_by(4).umpire(Disarm, 1..=4, When::Into("engage", 1.0));
    let closed = dry.on(When::At(1.0), Kill(members("SHELL", 3)));
    let run = closed.on(When::Into("engage", 200.0), Revive(members("SHELL", 3))).run();
    run.repair("there is now enough for the attack into HORNET");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn a_resupply_cancels_the_turn_for_home() {
    let dry = Mission::deep_attack().umpire(Disarm, 1..=8, When::Into("engage", 1.0));
    let run = dry.umpire(Resupply, 1..=8, When::Into("engage", 300.0)).run();
    run.repair("nobody has ammunition left");
    run.repair("there is now enough for the attack into HORNET");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn an_order_that_awaits_approval_does_not_hold_up_the_next() {
    let next =
        r#"<opord id="BN-2" to="A CO"><execution><move to="36.700,-84.340"/><return/></execution></opord>"#;
    let mission = Mission::deep_attack().edit(r#"start="now""#, r#"approval="required""#).with(next);
    let outcomes = |run: Run| [0, 1].map(|order| run.summary.orders[order].outcome);
    assert_eq!(outcomes(mission.clone().run()), [Outcome::Unfinished, Outcome::Achieved]);
    assert_eq!(
        outcomes(mission.with(r#"<approve order="BN-1" time="1 min"/>"#).run()),
        [Outcome::Achieved; 2]
    );
}
