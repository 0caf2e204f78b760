//! Actions on contact, the opposing forces, and what users of other products complain of.

use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::What;
use sortie_ops_orders::Action::{Disarm, Invulnerable, Move, Remove, Resupply};
use sortie_terrain::{LatLon, Offset, Terrain};
use sortie_tests::{Mission, When};

use crate::{CAIRO, HOME, HORNET, ON_RED, enemy, members};

#[test]
fn the_attack_is_scouted_fought_from_cover_and_wastes_no_missiles() {
    let run = Mission::deep_attack().run();
    let times = ["take off", "fly RED", "scout", "occupy", "engage", "regroup", "fly BLUE", "land"]
        .map(|step| run.began(step).unwrap());
    assert!(times.is_sorted());
    let forward = |name: &String| {
        run.tracks[name].iter().any(|fix| fix.time_s < times[3] && fix.place.distance_m(CAIRO) < 1500.0)
    };
    assert_eq!(members("A CO", 8).into_iter().filter(forward).collect::<Vec<_>>(), ["A CO/2", "A CO/3"]);
    let mut in_flight = Vec::new();
    for event in &run.events {
        match &event.what {
            What::Fired { target, weapon, .. } if weapon == "Hellfire" => {
                assert!(!in_flight.contains(&target), "two missiles at {target}");
                in_flight.push(target);
            }
            What::Burst { target, .. } => in_flight.retain(|&other| other != target),
            _ => {}
        }
    }
    assert!(run.outcome() == Outcome::Achieved && run.unit("TANK CO").lost >= 7);
}

#[test]
fn with_no_cover_the_company_stands_off() {
    let run = Mission::deep_attack().over(Terrain::flat()).run();
    assert!(run.nearest_m(HORNET) > CAIRO.distance_m(HORNET));
    assert_eq!((run.outcome(), run.unit("A CO").lost), (Outcome::Achieved, 0));
}

#[test]
fn an_invulnerable_enemy_is_given_up_before_the_missiles_run_out() {
    let run = Mission::deep_attack()
        .edit(r#"type="T-72" count="10""#, r#"type="T-72" count="2""#)
        .edit(r#"type="T-72" count="10""#, r#"type="T-72" count="2""#)
        .on(When::At(0.0), Invulnerable(members("TANK CO", 4)))
        .run();
    assert!(
        run.outcome() == Outcome::Unachievable && run.reason().contains("cannot be harmed"),
        "{}",
        run.reason()
    );
    assert!(run.shots().filter(|(_, shooter, _)| shooter.starts_with("A CO")).count() < 40);
}

#[test]
fn an_enemy_met_on_the_way_is_destroyed_when_the_order_says_so() {
    let run = Mission::deep_attack()
        .edit("<move", r#"<move on-contact="destroy""#)
        .with(&enemy("BMP", ON_RED, "BMP-2", 3))
        .run();
    assert_eq!((run.unit("BMP").lost, run.outcome()), (3, Outcome::Achieved));
    assert!(run.repair("destroy the enemy").added.iter().any(|step| step.starts_with("engage")));
}

#[test]
fn missiles_go_into_the_engagement_area_and_not_at_the_host_around_it() {
    let host = enemy("HOST", HORNET.moved(Offset::new(-2100.0, 600.0)), "T-72", 150);
    let run = Mission::deep_attack().over(Terrain::flat()).with(&host).run();
    assert_eq!(run.outcome(), Outcome::Achieved, "{}", run.reason());
    assert!(run.unit("HOST").lost < run.unit("TANK CO").lost);
}

#[test]
fn neutrals_and_allies_are_never_fired_on() {
    let bystanders = enemy("BUS", HORNET, "T-72", 4).replace(r#"side="opposing""#, r#"side="neutral""#);
    let allies = enemy("ALLY", HORNET, "T-72", 4).replace(r#"side="opposing""#, r#"id="5""#);
    let run = Mission::deep_attack()
        .with(&(bystanders + &allies + r#"<hostility between="1" and="5" hostile="no"/>"#))
        .run();
    assert!(run.shots().all(|(.., target)| !target.starts_with("BUS") && !target.starts_with("ALLY")));
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn the_company_stays_when_the_targets_have_moved_a_little() {
    let moved = Move(members("TANK CO", 12), HORNET.moved(Offset::new(900.0, -900.0)));
    assert_eq!(Mission::deep_attack().on(When::At(60.0), moved).run().outcome(), Outcome::Achieved);
}

#[test]
fn an_empty_engagement_area_is_searched_and_makes_the_order_irrelevant() {
    let run = Mission::deep_attack().on(When::At(0.0), Remove(members("TANK CO", 12))).run();
    assert_eq!(run.outcome(), Outcome::Irrelevant, "{}", run.reason());
}

#[test]
fn ground_that_seems_empty_gets_a_close_look_for_infantry() {
    let run = Mission::deep_attack()
        .over(Terrain::flat())
        .edit(r#"<enemy type="T-72" count="10" at="HORNET"/>"#, "")
        .on(When::At(0.0), Remove(members("TANK CO", 12)))
        .with(&enemy("FOOT", HORNET, "infantry", 30))
        .run();
    assert!(run.outcome() == Outcome::Achieved && run.unit("FOOT").lost > 10, "{}", run.reason());
}

#[test]
fn the_company_turns_back_at_bingo_fuel() {
    let run =
        Mission::deep_attack().edit("25%", "88%").on(When::At(0.0), Remove(members("TANK CO", 12))).run();
    assert!(
        run.outcome() == Outcome::Unachievable && run.reason().contains("down to bingo"),
        "{}",
        run.reason()
    );
    assert!(run.began("scout").is_some());
}

#[test]
fn a_company_that_is_resupplied_in_time_attacks() {
    let run = Mission::deep_attack()
        .umpire(Disarm, 2..=8, When::At(30.0))
        .umpire(Resupply, 2..=8, When::At(90.0))
        .run();
    assert_eq!(run.outcome(), Outcome::Achieved);
    assert!(run.shots().any(|(_, shooter, _)| shooter == "A CO/5"));
}

#[test]
fn the_company_answers_sortie_after_sortie() {
    let orders = (2..=5).map(|n| {
        let area = HORNET.moved(Offset::new(-3000.0, -2000.0) * f64::from(n - 1));
        enemy(&format!("T{n}"), area, "T-72", 12) + &format!(r#"<opord id="BN-{n}" to="A CO"><execution><attack-by-fire into="{area}" until="50%"/></execution></opord>"#)
    });
    let run = Mission::deep_attack().with(&orders.collect::<String>()).fly();
    assert!(
        run.summary.orders.iter().all(|order| order.outcome == Outcome::Achieved),
        "{:#?}",
        run.summary.orders
    );
    assert!(run.world.is_over() && run.unit("A CO").crashed == 0);
    assert!(run.events.iter().filter(|event| event.what == What::Serviced).count() >= 4);
}

#[test]
fn a_big_flight_crosses_a_wall_of_rock_and_lands_on_separate_level_spots() {
    let (east, zone) = (|place: LatLon| HOME.offset_to(place).x, HOME.moved(Offset::new(9000.0, 0.0)));
    let wall = |place| (900.0 - 1.5 * (east(place) - 4500.0).abs()).max(0.0);
    let bank = |place| (0.4 * (east(place) - 8950.0)).clamp(0.0, 200.0);
    let terrain = Terrain::from_fn(LatLon::new(36.64, -84.42), LatLon::new(36.74, -84.2), 1.0, |place| {
        wall(place) + bank(place)
    });
    let xml = format!(
        r#"<scenario><force side="friendly"><unit name="A CO" at="{HOME}"><platform type="CH-46E" count="24"/></unit></force>
           <opord id="1" to="A CO"><execution><move route="{HOME}; {zone}" speed="135 kt" mode="nap-of-the-earth"/></execution></opord></scenario>"#
    );
    let run = Mission::new(xml, terrain.clone()).run();
    assert_eq!(run.outcome(), Outcome::Achieved);
    for body in run.world.bodies() {
        assert!(body.landed && body.at.place.distance_m(zone) < 800.0);
        assert!(terrain.slope(body.at.place).unwrap().deg() < 7.5);
    }
}

#[test]
fn forty_aircraft_turn_about_in_one_holding_area_and_keep_apart() {
    assert_eq!(
        Mission::deep_attack().edit(r#"count="8""#, r#"count="40""#).run().outcome(),
        Outcome::Achieved
    );
}

#[test]
fn wind_slows_the_flight_and_darkness_blinds_plain_sights() {
    let arrival_s =
        |weather| Mission::deep_attack().edit("100 kt", "140 kt").with(weather).run().began("scout").unwrap();
    assert!(arrival_s(r#"<environment wind="40 kt" wind-from="110 deg"/>"#) > arrival_s("") + 10.0);
    let sighted = |weather| {
        let mission = Mission::deep_attack().over(Terrain::flat()).edit("AH-64D", "UH-60M");
        let run = mission
            .edit(
                r#"<attack-by-fire from="CAIRO" into="HORNET" until="70% destroyed"/>"#,
                r#"<move to="36.622,-84.192"/>"#,
            )
            .with(weather)
            .run();
        run.notes().any(|(.., note)| matches!(note, Note::Sighted { .. }))
    };
    assert!(
        sighted("")
            && !sighted(r#"<environment light="night"/>"#)
            && !sighted(r#"<environment visibility="1 km"/>"#)
    );
}

#[test]
fn fighters_attack_and_helicopters_defend_themselves() {
    let run = Mission::deep_attack().edit("AH-64D", "AH-1W").with(&enemy("MIG", ON_RED, "MiG-21", 2)).run();
    assert!(run.shots().any(|(_, shooter, target)| shooter.starts_with("A CO") && target.starts_with("MIG")));
    let transports = Mission::deep_attack()
        .edit("AH-64D", "UH-60M")
        .edit(r#"<attack-by-fire from="CAIRO" into="HORNET" until="70% destroyed"/>"#, "");
    let run = transports.with(&enemy("MIG", ON_RED, "MiG-21", 2)).run();
    assert!(run.shots().any(|(_, shooter, _)| shooter.starts_with("MIG")));
    assert!(
        run.notes()
            .any(|(.., note)| matches!(note, Note::OperatorStarted { operator, .. } if operator == "evade"))
    );
}

#[test]
fn a_patrolling_fighter_is_easy_to_dead_reckon() {
    let xml = format!("<scenario>{}</scenario>", enemy("MIG", ON_RED, "MiG-23", 1));
    let (_, setting, mut world) = Mission::new(xml, Terrain::demo()).begin();
    while world.now_s() < 600.0 {
        world.step(&setting);
    }
    assert!(world.output.traffic.len() < 2 * 600, "{}", world.output.traffic.len());
    assert!(world.bodies()[0].is_alive() && world.bodies()[0].at.place.distance_m(ON_RED) < 7000.0);
}

#[test]
fn armour_marches_in_formation_on_the_same_kind_of_order_and_attacks() {
    let goal = HORNET.moved(Offset::new(3000.0, 0.0));
    let xml = format!(
        r#"<scenario>{}<force side="friendly"><unit name="POST" at="{}"><platform type="BMP-2" count="2"/></unit></force>
           <opord id="R-1" to="TANKS"><execution><move to="{goal}"/><attack-by-fire into="{1}" until="100%"/></execution></opord></scenario>"#,
        enemy("TANKS", HORNET, "T-72", 10),
        goal.moved(Offset::new(5000.0, 0.0)),
    );
    let mission = Mission::new(xml, Terrain::flat());
    let (_, setting, mut world) = mission.begin();
    while world.now_s() < 300.0 {
        world.step(&setting);
    }
    let offsets: Vec<_> =
        world.bodies()[..10].iter().map(|body| world.bodies()[0].at.place.offset_to(body.at.place)).collect();
    assert!(
        offsets[1..].iter().all(|offset| (-400.0..-20.0).contains(&offset.x) && offset.y.abs() < 130.0),
        "{offsets:?}"
    );
    let run = mission.run();
    assert_eq!((run.outcome(), run.unit("POST").lost), (Outcome::Achieved, 2));
}
