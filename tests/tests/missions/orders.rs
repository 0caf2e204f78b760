//! Backbriefs, approval, doctrine, airspace and the battalion.

use sortie_behaviors::interface::{Note, Outcome};
use sortie_behaviors::roles::Doctrine;
use sortie_federate::world::World;
use sortie_terrain::{LatLon, Terrain};
use sortie_tests::{Mission, Run};

use crate::{BRAVO, CAIRO, HOME, ON_RED};

fn backbriefs(run: &Run) -> Vec<&str> {
    run.notes()
        .filter_map(
            |(.., note)| if let Note::Backbrief { text, .. } = note { Some(text.as_str()) } else { None },
        )
        .collect()
}

fn bare() -> Mission {
    Mission::new(include_str!("../../../scenarios/contact.xml"), Terrain::demo())
}

#[test]
fn an_engagement_area_is_order_enough() {
    let run = bare().run();
    assert_eq!(run.outcome(), Outcome::Achieved);
    for words in ["Who: light team", "own holding area", "Why: ", "Fuel: 100%", "Risks:"] {
        assert!(backbriefs(&run)[0].contains(words), "{words}");
    }
}

#[test]
fn an_order_waits_for_its_release_its_time_or_its_approval() {
    for (start, script) in [
        (r#"start="on-order""#, r#"<release order="BN-1" time="5 min"/>"#),
        (r#"start="5 min""#, ""),
        (r#"approval="required""#, r#"<approve order="BN-1" time="5 min"/>"#),
    ] {
        let waiting = Mission::deep_attack().edit(r#"start="now""#, start);
        let run = waiting.clone().with(script).run();
        assert!(
            (300.0..310.0).contains(&run.began("take off").unwrap()) && run.outcome() == Outcome::Achieved,
            "{start}"
        );
        if !script.is_empty() {
            let run = waiting.run();
            assert!(
                run.outcome() == Outcome::Unfinished
                    && run.world.now_s() < 30.0
                    && backbriefs(&run).len() == 1,
                "{start}"
            );
        }
    }
}

#[test]
fn a_rejected_backbrief_is_planned_another_way() {
    let script = r#"<reject order="BN-1" time="1 min"/><approve order="BN-1" time="2 min"/>"#;
    let run = bare().edit("<execution", r#"<execution approval="required""#).with(script).run();
    let texts = backbriefs(&run);
    assert!(texts.len() == 2 && texts[0] != texts[1] && run.began("take off").unwrap() >= 120.0);
}

#[test]
fn an_infeasible_order_is_refused_with_the_reason() {
    let closed = r#"<overlay><closed-area name="TOWN" at="BRAVO" radius="1 km"/>"#;
    for (old, new, words) in [
        ("AH-64D", "UH-60M", "ammunition"),
        ("</scenario>", r#"<environment visibility="300 m"/></scenario>"#, "can see only 600 m"),
        ("25%", "97%", "bingo"),
        (r#"speed="100 kt""#, r#"speed="2 kt""#, "of a tank"),
        ("<overlay>", closed, "closed area TOWN"),
        (r#"name="RED""#, r#"name="RED" active-until="1 min""#, "RED is not active"),
    ] {
        let run = Mission::deep_attack().edit(old, new).run();
        assert!(run.outcome() == Outcome::Unachievable && run.reason().contains(words), "{}", run.reason());
        assert!(run.began("take off").is_none());
    }
}

#[test]
fn edited_doctrine_changes_the_flight() {
    let usual = "(and (scout ?p ?h) (occupy ?p ?p))";
    assert!(Doctrine::BUILT_IN.contains(usual));
    let rash = Mission::deep_attack().doctrine(Doctrine::BUILT_IN.replace(usual, "(occupy ?p ?h)")).run();
    let careful = Mission::deep_attack().run();
    assert!(rash.began("scout").is_none() && careful.began("scout").is_some());
    assert!(rash.shots().next().unwrap().0 < careful.shots().next().unwrap().0 - 60.0);
}

#[test]
fn floors_and_ceilings_are_obeyed() {
    let run = Mission::deep_attack()
        .edit(r#"name="RED""#, r#"name="RED" floor="500 ft""#)
        .edit(r#"name="BLUE""#, r#"name="BLUE" ceiling="200 ft""#)
        .run();
    let heights = |from, until| {
        let during = run.began(from).unwrap() + 40.0..run.began(until).unwrap();
        run.tracks.values().flatten().filter(move |fix| during.contains(&fix.time_s)).map(|fix| fix.agl_m)
    };
    let (lowest_m, highest_m) = (
        heights("fly RED", "scout").fold(f64::MAX, f64::min),
        heights("fly BLUE", "land").fold(0.0, f64::max),
    );
    assert!(lowest_m >= 152.4 && highest_m <= 60.96, "{lowest_m} {highest_m}");
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn a_closed_area_is_flown_round_only_while_it_is_active() {
    let nearest_m = |times: &str| {
        let area = format!(r#"<overlay><closed-area name="TOWN" at="{ON_RED}" radius="1200 m" {times}/>"#);
        Mission::deep_attack().edit("<overlay>", &area).run().nearest_m(ON_RED)
    };
    assert!(nearest_m("") > 1200.0);
    assert!(nearest_m(r#"active-from="3 h""#) < 200.0);
}

#[test]
fn ground_that_a_frago_closes_is_given_up() {
    for (centre, time) in [(CAIRO, "200 s"), (CAIRO, "340 s"), (BRAVO, "30 s")] {
        let area = format!(r#"<overlay><closed-area name="X" at="{centre}" radius="900 m"/></overlay>"#);
        let run = Mission::deep_attack()
            .with(&format!(r#"<frago id="F" order="BN-1" time="{time}">{area}</frago>"#))
            .run();
        assert!(
            run.nearest_m(centre) > 900.0 && run.outcome() == Outcome::Achieved,
            "{time}: {}",
            run.nearest_m(centre)
        );
    }
}

#[test]
fn nobody_flies_at_home_while_it_is_closed() {
    for (from_s, until_s) in [(0.0, 600.0), (300.0, 2400.0), (300.0, 30_000.0)] {
        let area = format!(
            r#"<overlay><closed-area name="X" at="{HOME}" radius="1 km" active-from="{from_s} s" active-until="{until_s} s"/>"#
        );
        let run = Mission::deep_attack().edit("<overlay>", &area).fly();
        let mut closed = run.tracks.values().flatten().filter(|fix| (from_s..until_s).contains(&fix.time_s));
        assert!(closed.all(|fix| fix.agl_m == 0.0 || fix.place.distance_m(HOME) > 1000.0), "until {until_s}");
        assert!(run.outcome() == Outcome::Achieved && run.world.is_over());
        assert_eq!(run.is_home("A CO/1"), until_s < 3000.0);
        let second_thoughts = run.notes().filter(|(.., note)| {
            matches!(note, Note::PlanRepaired { retracted, .. } if retracted.iter().any(|it| it.contains("open ground")))
        });
        assert_eq!(second_thoughts.count(), 0);
    }
}

#[test]
fn a_low_ceiling_slows_the_flight_and_the_backbrief_says_so() {
    let run = Mission::deep_attack().edit(r#"name="RED""#, r#"name="RED" ceiling="100 ft""#).run();
    assert!(backbriefs(&run)[0].contains("will slow it on RED") && run.outcome() == Outcome::Achieved);
}

#[test]
fn a_company_waits_on_the_ground_for_a_late_engagement_area_and_not_at_all_for_a_late_way_home() {
    let run = Mission::deep_attack()
        .edit(r#"name="HORNET""#, r#"name="HORNET" active-from="100 min""#)
        .edit(r#"name="BLUE""#, r#"name="BLUE" active-from="5 h""#)
        .run();
    assert!(run.began("take off").unwrap() > 5400.0 && run.shots().next().unwrap().0 > 6000.0);
    assert!(run.outcome() == Outcome::Achieved && run.world.now_s() < 7800.0);
}

#[test]
fn an_attack_that_one_company_refuses_is_dealt_to_another() {
    let transports = r#"<force side="friendly"><unit name="B CO" at="36.700,-84.380"><platform type="UH-60M"/></unit></force>"#;
    let wasp = "36.62,-84.13";
    let run = Mission::deep_attack()
        .edit(r#"to="A CO""#, r#"to="B CO; A CO""#)
        .edit("<return", &format!(r#"<attack-by-fire into="{wasp}"/><return"#))
        .with(&(crate::enemy("BMP", wasp.parse().unwrap(), "BMP-2", 3) + transports))
        .run();
    assert!(
        run.outcome() == Outcome::Achieved && run.unit("TANK CO").lost >= 7 && run.unit("BMP").lost >= 2,
        "{}",
        run.reason()
    );
}

#[test]
fn a_route_is_not_entered_before_it_is_active() {
    let run = Mission::deep_attack().edit(r#"name="RED""#, r#"name="RED" active-from="10 min""#).run();
    let early = run.tracks.values().flatten().filter(|fix| fix.time_s < 600.0);
    assert!(early.into_iter().all(|fix| fix.agl_m == 0.0 && fix.place.distance_m(HOME) < 500.0));
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn a_battalion_sorts_out_the_clashes_between_three_companies() {
    let run = Mission::new(include_str!("../../../scenarios/battalion.xml"), Terrain::demo()).run();
    let talks: Vec<_> = run
        .notes()
        .filter_map(|(.., note)| if let Note::Negotiation { text, .. } = note { Some(text) } else { None })
        .collect();
    for clash in ["each gets a sector", "CAIRO overlaps", "would meet"] {
        assert!(talks.iter().any(|text| text.contains(clash)), "{clash}");
    }
    assert_eq!(talks.last().unwrap().as_str(), "the plans agree");
    assert!(
        run.summary.orders.iter().all(|order| order.outcome == Outcome::Achieved),
        "{:#?}",
        run.summary.orders
    );
}

#[test]
fn a_world_that_is_saved_in_battle_goes_on_exactly_as_it_would_have() {
    let (_, setting, mut world) = bare().begin();
    let mut copies: Vec<World> = Vec::new();
    while !world.is_over() {
        // One copy is made while the commander's plan is being worked out, and one with missiles in the air.
        let in_battle = copies.len() == 1
            && world.bodies().iter().any(|body| body.arms.rounds[0] < 7 && body.class.flies());
        if world.now_s() == 1.0 || in_battle {
            copies.push(postcard::from_bytes(&postcard::to_stdvec(&world).unwrap()).unwrap());
        }
        world.output = Default::default();
        world.step(&setting);
        for copy in &mut copies {
            copy.step(&setting);
            let output = std::mem::take(&mut copy.output);
            assert!(output.traffic == world.output.traffic && output.events == world.output.events);
        }
    }
    assert_eq!(copies.len(), 2);
}

#[test]
fn any_crew_can_say_what_it_is_doing_why_and_what_it_waits_for() {
    let (_, setting, mut world) = Mission::deep_attack().begin();
    let is_out = |place: LatLon| place.distance_m(CAIRO) < 1800.0;
    while !is_out(world.entity("A CO/2").unwrap().0.at.place) {
        world.step(&setting);
    }
    let explanation = world.entity("A CO/5").unwrap().1.explain();
    assert_eq!(explanation.doing[0], ("scout CAIRO".into(), "it is part of the plan for BN-1".into()));
    let wait = explanation.waiting.unwrap();
    assert!(wait.what == "the scouts' call" && (wait.since_s..wait.deadline_s).contains(&world.now_s()));
}

#[test]
fn a_flight_that_strays_off_the_map_comes_back_above_rising_ground() {
    let (south_west, north_east) = (LatLon::new(36.0, 9.0), LatLon::new(36.02, 9.04));
    let ramp = Terrain::from_fn(south_west, north_east, 3.0, |at| 20_000.0 * (at.lon_deg - 9.0));
    // The route runs along the edge, so the left-hand lane lies beyond it.
    let xml = r#"<scenario><force side="friendly"><unit name="A CO" at="36.017,9.004"><platform type="AH-64D" count="4"/></unit></force>
        <opord id="1" to="A CO"><execution><move route="36.01995,9.008; 36.01995,9.016; 36.014,9.02" mode="contour"/></execution></opord></scenario>"#;
    let run = Mission::new(xml, ramp).run();
    assert!(run.tracks.values().flatten().any(|fix| fix.place.lat_deg > north_east.lat_deg));
    assert_eq!(run.unit("A CO").lost, 0);
}
