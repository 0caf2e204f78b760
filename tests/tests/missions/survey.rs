//! Surveys by unmanned aircraft. Every run is held to the checker, and to what `survey::fly` adds.

use rayon::prelude::*;
use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::What;
use sortie_federate::world::World;
use sortie_ops_orders::Action::{Kill, Move, RadioLoss, RejoinNet, Revive, SilenceController, SplitNet};
use sortie_terrain::{LatLon, Offset, Terrain};
use sortie_tests::campaign::theatres;
use sortie_tests::survey::{self, hard_targets, platforms, scenario};
use sortie_tests::{Mission, Run, When};

use crate::{ON_RED, enemy, members};

const FIELD: LatLon = LatLon::new(36.60, -84.17);

fn at(east_km: f64, north_km: f64) -> LatLon {
    FIELD.moved(Offset::new(east_km, north_km) * 1000.0)
}

fn flight(wings: usize, rotors: usize, targets: &str) -> Mission {
    let platforms = platforms("RQ-7", wings) + &platforms("MQ-8B", rotors);
    Mission::new(scenario("demo", FIELD, &platforms, targets), Terrain::demo())
}

/// Six aircraft, twenty targets, and a closed area among them.
fn usual() -> (Mission, Vec<LatLon>) {
    let (.., mut places) = survey::plain(6, 24, 6000.0, 7);
    places.retain(|place| place.distance_m(at(2.5, 2.0)) > 1200.0);
    places.truncate(20);
    let closed = format!(r#"<dead-target name="CLOSED" at="{}" radius="1200 m"/>"#, at(2.5, 2.0));
    (flight(6, 0, &(hard_targets(&places) + &closed)), places)
}

fn uas(numbers: impl IntoIterator<Item = u8>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("UAS/{number}")).collect()
}

#[track_caller]
fn fly(mission: &Mission) -> Run {
    let run = survey::fly(mission);
    assert!(run.faults.is_empty(), "{}: {:#?}", run.reason(), run.faults);
    run
}

#[track_caller]
fn completes(mission: &Mission) -> Run {
    let run = fly(mission);
    assert_eq!(run.outcome(), Outcome::Achieved, "{}", run.reason());
    let mut alive = run.world.bodies().iter().filter(|body| body.is_alive() && body.name.starts_with("UAS"));
    assert!(alive.all(|body| run.is_home(&body.name)));
    run
}

fn count(run: &Run, is_it: impl Fn(&Note) -> bool) -> usize {
    run.notes().filter(|(.., note)| is_it(note)).count()
}

fn servings(run: &Run) -> usize {
    count(run, |note| matches!(note, Note::TaskEnded { outcome: Outcome::Achieved, .. }))
}

#[test]
fn a_flight_serves_each_target_once_and_keeps_its_distance() {
    let run = completes(&usual().0);
    assert_eq!((run.reason(), servings(&run)), ("20 of 20 hard targets served", 20));
    assert!(run.closest_pass_m() > 40.0 && run.nearest_m(at(2.5, 2.0)) > 1200.0);
}

#[test]
fn the_tasks_of_lost_aircraft_return_to_the_pool() {
    let run = completes(&usual().0.on(When::At(70.0), Kill(uas([1, 4]))));
    assert_eq!(count(&run, |note| matches!(note, Note::MemberLeftOut { .. })), 2);
    assert!(count(&run, |note| matches!(note, Note::Bid { why, .. } if why == "it is in the pool")) >= 3);
}

#[test]
fn the_flight_goes_on_without_its_controller_even_if_it_loses_aircraft_too() {
    let silent = usual().0.on(When::At(5.0), SilenceController(uas([1])));
    let run = completes(&silent.on(When::At(70.0), Kill(uas([1, 2]))));
    let from_the_ground =
        run.events.iter().filter(|it| matches!(it.what, What::Radio { .. }) && it.entity.is_none());
    assert!(from_the_ground.into_iter().all(|event| event.time < 6.0));
}

#[test]
fn an_aircraft_that_missed_the_map_gets_it_from_another() {
    let deaf = usual().0.on(When::At(0.0), SplitNet(uas([6]))).on(When::At(6.0), SilenceController(uas([1])));
    let run = completes(&deaf.on(When::At(8.0), RejoinNet(uas([6]))));
    let maps = run.events.iter().filter(|it| matches!(it.what, What::Radio { subject: "map", .. }));
    assert_eq!(maps.map(|event| event.entity.as_deref()).collect::<Vec<_>>(), [None, Some("UAS/1")]);
}

#[test]
fn a_survey_survives_the_loss_of_three_messages_in_ten() {
    for seed in 1..=4 {
        let run = completes(&usual().0.seed(seed).on(When::At(0.0), RadioLoss(0.3)));
        assert!(servings(&run) <= 22 && run.closest_pass_m() > 30.0);
    }
}

#[test]
fn each_half_of_a_split_net_takes_on_everything_until_it_heals() {
    let split = usual().0.on(When::At(10.0), SplitNet(uas([2, 4, 6])));
    let healed = completes(&split.clone().on(When::At(150.0), RejoinNet(uas(1..=6))));
    assert_eq!(count(&healed, |note| matches!(note, Note::MemberRejoined { .. })), 3);
    assert_eq!(servings(&completes(&split)), 40);
    assert!(servings(&healed) <= 26, "{}", servings(&healed));
}

#[test]
fn targets_that_cannot_be_served_are_named_and_the_rest_are_flown() {
    let more = format!(
        r#"<hard-target name="BUNKER" at="{}"/><hard-target name="FIELD" at="{}" action="spray"/>
        <hard-target name="GATE" at="{}" after="BUNKER"/></survey>"#,
        at(2.6, 2.1),
        at(-2.0, 1.0),
        at(-1.0, 3.0)
    );
    let run = fly(&usual().0.edit("</survey>", &more));
    let reason = "20 of 23 hard targets served; BUNKER lies inside the closed area CLOSED; \
        FIELD needs the payload \"spray\", which no aircraft carries; GATE comes after BUNKER, which cannot be served";
    assert_eq!((run.outcome(), run.reason()), (Outcome::Unachievable, reason));
}

#[test]
fn a_target_at_the_very_edge_of_a_closed_area_is_passed_from_outside() {
    let targets = format!(
        r#"<hard-target at="{}"/><dead-target at="{}" radius="1000 m"/>"#,
        at(4.01, 0.0),
        at(3.0, 0.0)
    );
    for (wings, rotors) in [(1, 0), (0, 1)] {
        completes(&flight(wings, rotors, &targets));
    }
}

#[test]
fn only_an_aircraft_with_the_payload_serves_a_target_and_its_loss_is_reported() {
    let targets = format!(
        r#"<hard-target name="MAST" at="{}" payload="radar"/><hard-target at="{}"/>"#,
        at(4.0, 1.0),
        at(-4.0, 1.0)
    );
    assert_eq!(completes(&flight(2, 1, &targets)).served("MAST").unwrap().1, "UAS/3");
    let run = fly(&flight(2, 1, &targets).on(When::At(40.0), Kill(uas([3]))));
    assert_eq!(
        run.reason(),
        "1 of 2 hard targets served; MAST cannot be served by any aircraft that is left"
    );
}

#[test]
fn an_aeroplane_orbits_and_a_helicopter_hovers_until_a_target_is_in_turn() {
    let targets = format!(
        r#"<hard-target name="A" at="{}" payload="radar"/><hard-target name="B" at="{}" after="A"/>"#,
        at(-9.0, 0.0),
        at(3.0, 0.0)
    );
    let run = completes(&flight(1, 1, &targets));
    assert!(run.passed_s(at(-9.0, 0.0)) < run.passed_s(at(3.0, 0.0)));
    let slowest_mps = |name: &str| {
        let aloft = run.tracks[name].windows(2).filter(|pair| pair[0].agl_m > 40.0);
        aloft.map(|pair| pair[0].place.distance_m(pair[1].place)).fold(f64::MAX, f64::min)
    };
    assert!(slowest_mps("UAS/1") > 27.0 && slowest_mps("UAS/2") < 3.0);
}

#[test]
fn one_place_of_a_multi_soft_target_will_do_and_a_late_soft_target_is_left() {
    let targets = format!(
        r#"<hard-target at="{}"/><multi-soft-target name="ROAD" at="{}; {}"/><soft-target name="FARM" at="{}"/>"#,
        at(3.0, 0.0),
        at(-5.0, 0.0),
        at(2.0, 1.0),
        at(0.0, -12.0)
    );
    let run = completes(&flight(1, 0, &targets).edit("<survey>", r#"<survey within="4 min">"#));
    assert_eq!(
        run.reason(),
        "1 of 1 hard targets served; 1 of 2 soft targets served; FARM cannot be served in time"
    );
    assert!(run.passed_s(at(2.0, 1.0)).is_some() && run.passed_s(at(-5.0, 0.0)).is_none());
}

#[test]
fn the_controller_keeps_aircraft_at_home_that_would_not_help() {
    let run = completes(&flight(6, 0, &hard_targets(&[at(4.0, 0.0), at(8.0, 0.0), at(0.0, -5.0)])));
    assert_eq!(run.launches(), 2);
}

#[test]
fn an_aircraft_refuels_between_sorties_and_names_what_is_beyond_its_fuel() {
    let targets = hard_targets(&[at(6.0, 0.0), at(-6.0, 0.0), at(0.0, -14.0)]);
    let run = fly(&flight(1, 0, &targets).edit("<overlay>", r#"<sustainment bingo-fuel="98.5%"/><overlay>"#));
    assert_eq!(
        run.reason(),
        "2 of 3 hard targets served; T2 is too far for the fuel of any aircraft that could serve it"
    );
    assert_eq!(run.launches(), 2);
}

fn frago(time_s: u32, changes: &str) -> String {
    format!(r#"<frago id="F-{time_s}" order="UAS-1" time="{time_s} s">{changes}</frago>"#)
}

#[test]
fn a_frago_recalls_the_flight_and_another_sends_it_out_again() {
    let recalled = usual().0.with(&frago(60, "<return/>"));
    let run = completes(&recalled);
    assert!(servings(&run) <= 3 && run.summary.simulated_seconds < 330.0);
    let run = completes(
        &recalled.with(&frago(400, &format!("<survey>{}</survey>", hard_targets(&[at(0.0, 9.0)])))),
    );
    assert!(run.passed_s(at(0.0, 9.0)).is_some());
}

#[test]
fn an_area_that_closes_over_home_sends_the_flight_to_land_outside_it() {
    let closed = format!(r#"<overlay><closed-area name="RAID" at="{FIELD}" radius="1500 m"/></overlay>"#);
    let run =
        fly(&flight(2, 1, &hard_targets(&[at(6.0, 0.0), at(-6.0, 0.0), at(0.0, 6.0)]))
            .with(&frago(100, &closed)));
    assert_eq!(run.outcome(), Outcome::Achieved);
    assert!(
        run.world.bodies().iter().all(|body| (1500.0..4000.0).contains(&body.at.place.distance_m(FIELD)))
    );
}

#[test]
fn floors_ceilings_and_an_area_that_opens_late_are_obeyed() {
    let overlay = format!(
        r#"<area name="TOWN" at="{}" radius="1 km" floor="500 m"/><area name="LOW" at="{}" radius="2 km" ceiling="250 m"/>
        <closed-area name="RANGE" at="{}" radius="1 km" active-until="9 min"/></overlay>"#,
        at(5.0, 0.0),
        at(2.0, -6.0),
        at(0.0, 5.0)
    );
    let mission = flight(2, 0, &hard_targets(&[at(5.0, 0.0), at(2.0, -6.0), at(0.0, 5.0)]));
    let run = completes(&mission.edit("<survey>", r#"<survey height="350 m">"#).edit("</overlay>", &overlay));
    assert!(run.served("T2").unwrap().0 > 540.0);
}

#[test]
fn every_aircraft_that_flies_takes_the_routes_of_the_order() {
    let (out, back) = (at(0.0, 3.0), at(4.0, -3.0));
    let routed = flight(3, 0, &hard_targets(&[at(6.0, 4.0), at(-5.0, 5.0)]))
        .edit("<survey>", &format!(r#"<move to="{out}"/><survey>"#))
        .edit("<return/>", &format!(r#"<return route="{}; {back}"/>"#, at(5.0, 0.0)));
    let only_moves =
        flight(2, 1, "").edit("<survey>\n</survey>", &format!(r#"<move route="{out}; {back}"/>"#));
    for run in [completes(&routed), completes(&only_moves)] {
        let flown = run.tracks.values().filter(|track| track.iter().any(|fix| fix.agl_m > 0.0));
        assert!(flown.clone().count() >= 2);
        for (track, place) in flown.flat_map(|track| [(track, out), (track, back)]) {
            assert!(track.iter().any(|fix| fix.place.distance_m(place) < 200.0));
        }
    }
}

#[test]
fn the_route_goes_round_a_peak_that_would_take_longer_to_climb() {
    let height_m = |place: LatLon| (2500.0 - 1.5 * place.distance_m(at(3.5, 0.0))).max(0.0);
    let peak = Terrain::from_fn(at(-6.0, -6.0), at(12.0, 6.0), 3.0, height_m);
    let run = completes(&flight(1, 0, &hard_targets(&[at(7.0, 0.0)])).over(peak));
    assert!(run.nearest_m(at(3.5, 0.0)) > 1200.0 && run.served("T0").unwrap().0 < 290.0);
}

#[test]
fn aircraft_that_the_umpire_moves_or_revives_find_their_way_again() {
    let moved = usual().0.on(When::At(80.0), Move(uas([2]), at(-7.0, 7.0)));
    completes(&moved.on(When::At(60.0), Kill(uas([3]))).on(When::At(200.0), Revive(uas([3]))));
}

#[test]
fn two_flights_under_one_order_each_take_a_sector() {
    let second =
        format!(r#"<unit name="UAS B" at="{}">{}</unit></force>"#, at(1.0, -1.0), platforms("RQ-7", 3));
    let run = completes(&usual().0.edit("</force>", &second).edit(r#"to="UAS""#, r#"to="UAS; UAS B""#));
    assert_eq!(run.reason(), "UAS: 10 of 10 hard targets served; UAS B: 10 of 10 hard targets served");
}

#[test]
fn an_attack_commander_goes_round_a_gun_that_only_a_survey_has_seen() {
    let ambush = Mission::deep_attack()
        .with(&enemy("GUN", ON_RED, "ZSU-23-4", 1))
        .edit(r#"start="now""#, r#"start="4 min""#);
    let watched = ambush.clone().with(&format!(
        r#"<force side="friendly"><unit name="UAS" at="36.700,-84.300">{}</unit></force>
        <opord id="UAS-1" to="UAS"><execution><survey>{}</survey></execution></opord>
        <umpire><invulnerable unit="UAS" time="0 s"/></umpire>"#,
        platforms("RQ-7", 1),
        hard_targets(&[ON_RED])
    ));
    let nearest_m = |run: &Run| {
        let company = members("A CO", 8).into_iter().flat_map(|name| &run.tracks[&name]);
        company.map(|fix| fix.place.distance_m(ON_RED)).fold(f64::MAX, f64::min)
    };
    let (blind, warned) = (ambush.run(), watched.run());
    assert!(count(&warned, |note| matches!(note, Note::SpotReport { unit, .. } if unit == "A CO")) > 0);
    let repaired_s = warned.notes().find(|(.., note)| matches!(note, Note::PlanRepaired { .. })).unwrap().0;
    assert!(repaired_s < 270.0, "it changed its plan only at {repaired_s} s");
    assert!(
        nearest_m(&blind) < 2500.0 && nearest_m(&warned) > 2500.0,
        "{} {}",
        nearest_m(&blind),
        nearest_m(&warned)
    );
    assert_eq!(warned.outcome(), Outcome::Achieved);
}

#[test]
fn a_survey_that_is_saved_and_loaded_goes_on_the_same() {
    for seconds in [0, 90] {
        let (_, setting, mut world) =
            Mission::new(include_str!("../../../scenarios/survey.xml"), Terrain::demo()).begin();
        (0..20 * seconds + 5).for_each(|_| world.step(&setting));
        let mut loaded: World = postcard::from_bytes(&postcard::to_stdvec(&world).unwrap()).unwrap();
        world.output = Default::default();
        for world in [&mut world, &mut loaded] {
            (0..20 * 200).for_each(|_| world.step(&setting));
        }
        assert!(world.output.traffic == loaded.output.traffic && world.output.events == loaded.output.events);
    }
}

#[test]
fn the_demo_serves_every_target() {
    let run = completes(&Mission::new(include_str!("../../../scenarios/survey.xml"), Terrain::demo()));
    assert_eq!(run.reason(), "13 of 13 hard targets served; 3 of 3 soft targets served");
}

#[test]
fn small_surveys_finish_within_fifteen_percent_of_the_optimum() {
    let ratios: Vec<_> = (1..=12).into_par_iter().map(|seed| survey::against_optimum(seed, false)).collect();
    for until in 0..2 {
        assert!(ratios.iter().map(|ratio| ratio[until]).sum::<f64>() / 12.0 < 1.15, "{ratios:?}");
    }
}

#[test]
fn a_hundred_aircraft_serve_five_hundred_targets_and_stay_apart() {
    let run = completes(&survey::plain(100, 500, 14_000.0, 1).0);
    assert!(run.launches() >= 50 && run.closest_pass_m() > 35.0);
    assert!(count(&run, |note| matches!(note, Note::GaveWay { waited_s: 1.., .. })) > 0);
    assert!(count(&run, |note| matches!(note, Note::GaveWay { rerouted: true, .. })) > 0);
}

#[test]
fn surveys_with_random_faults_end_well() {
    let theatres = theatres();
    (1..=21).into_par_iter().for_each(|seed| drop(fly(&survey::wild(seed, &theatres))));
}
