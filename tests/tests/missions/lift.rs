//! Lifts from ships, on a made-up coast, and over land.

use rayon::prelude::*;
use sortie_behaviors::interface::{Note, Outcome};
use sortie_dis_pdu::{Algorithm, EntityId, Motion, euler_angles};
use sortie_federate::record::What;
use sortie_federate::traffic::{Appearance, EntityUpdate, Traffic};
use sortie_ops_orders::{Action, Force, Reading};
use sortie_terrain::{Geoid, LatLon, Offset, Terrain};
use sortie_tests::campaign::{Kind, sortie, theatres};
use sortie_tests::{Mission, Run, When};

use crate::{enemy, members};

const SHIP: LatLon = LatLon::new(40.0, 19.94);
const HAWK: LatLon = LatLon::new(40.0, 20.14);
const OWL: LatLon = LatLon::new(40.05, 20.13);
/// The middle of a hillside of 30°.
const CLIFF: LatLon = LatLon::new(39.92, 20.12);

/// Sea to the west of 20°E, and rolling ground to the east.
fn coast() -> Terrain {
    Terrain::from_fn(LatLon::new(39.8, 19.7), LatLon::new(40.2, 20.3), 3.0, |place| {
        let inland = LatLon::new(40.0, 20.0).offset_to(place);
        let rolling_m = 12.0 * libm::sin(inland.x / 500.0) * libm::cos(inland.y / 700.0);
        let cone_m = 0.58 * (1500.0 - place.distance_m(CLIFF.moved(Offset::new(0.0, -750.0)))).max(0.0);
        (inland.x / 2000.0).clamp(0.0, 1.0) * (40.0 + rolling_m) + cone_m
    })
}

fn lift() -> Mission {
    let xml = format!(
        r#"<scenario>
  <force side="friendly">
    <unit name="LHA" at="{SHIP}"><platform type="LHA"/></unit>
    <unit name="LHD" at="40.025,19.93"><platform type="LHD"/></unit>
    <unit name="HMM" aboard="LHA"><platform type="CH-46E" count="8"/><platform type="CH-53E" count="4"/></unit>
    <unit name="HMLA" aboard="LHD"><platform type="AH-1W" count="4"/></unit>
    <unit name="K CO" aboard="LHA"><platform type="infantry" count="180"/></unit>
  </force>
  <opord id="MEU-1" to="HMM">
    <execution><lift troops="K CO" escort="HMLA" link-up="JOIN" route="GOLD" into="HAWK"/><return route="SILVER"/></execution>
    <overlay>
      <point name="JOIN" at="40.01,19.975"/>
      <route name="GOLD">JOIN; 40.02,20.06; HAWK</route>
      <route name="SILVER">HAWK; 39.98,20.06; JOIN</route>
      <landing-zone name="HAWK" at="{HAWK}" radius="450 m"/>
    </overlay>
  </opord>
</scenario>"#
    );
    Mission::new(xml, coast())
}

fn with_owl(mission: Mission) -> Mission {
    mission.edit("<overlay>", &format!(r#"<overlay><landing-zone name="OWL" at="{OWL}" radius="450 m"/>"#))
}

fn kill(unit: &str, numbers: impl IntoIterator<Item = u32>) -> Action {
    Action::Kill(numbers.into_iter().map(|number| format!("{unit}/{number}")).collect())
}

fn arrivals(name: &str, at: LatLon, platform: &str, count: u32) -> Action {
    let xml = format!("<scenario>{}</scenario>", enemy(name, at, platform, count));
    let mut units = Reading::from_text("more.xml", &xml).unwrap().scenario.units;
    units[0].members.iter_mut().for_each(|member| member.entity_number += 1000 + 100 * name.len() as u16);
    Action::Add(units)
}

/// The living soldiers of a unit who stand within `radius_m` of a place.
fn standing(run: &Run, unit: &str, at: LatLon, radius_m: f64) -> usize {
    let soldiers = run.world.bodies().iter().filter(|body| body.name.starts_with(unit) && body.is_alive());
    soldiers.filter(|body| body.ride.carrier.is_none() && body.at.place.distance_m(at) < radius_m).count()
}

fn aboard(run: &Run) -> usize {
    run.world.bodies().iter().filter(|body| body.is_alive() && body.berth.is_some()).count()
}

fn times(run: &Run, is_it: impl Fn(&str, &What) -> bool) -> Vec<f64> {
    let events = run.events.iter().filter(|it| is_it(it.entity.as_deref().unwrap_or_default(), &it.what));
    events.map(|event| event.time).collect()
}

#[track_caller]
fn assert_refused(mission: Mission, why: &str) {
    let run = mission.run();
    assert_eq!(run.outcome(), Outcome::Unachievable);
    assert!(run.reason().starts_with("refused") && run.reason().contains(why), "{}", run.reason());
    assert_eq!(times(&run, |_, what| matches!(what, What::TookOff | What::Boarded { .. })), [0.0; 0]);
}

#[test]
fn a_company_is_lifted_from_ship_to_shore_and_every_aircraft_comes_back() {
    let run = lift().run();
    assert_eq!((run.outcome(), run.reason()), (Outcome::Achieved, "180 of 180 troops landed"));
    assert_eq!(
        (standing(&run, "K CO", HAWK, 450.0), run.unit("HMM").troops_delivered, aboard(&run)),
        (180, 180, 16)
    );

    let off_m = [run.off_station_m("fly GOLD"), run.off_station_m("fly SILVER")].concat();
    assert!(10 * off_m.iter().filter(|&&off_m| off_m < 300.0).count() >= 9 * off_m.len());

    let spots: Vec<LatLon> = run
        .events
        .iter()
        .filter_map(|event| match event.what {
            What::Landed { lat, lon } => {
                Some(LatLon::new(lat, lon)).filter(|spot| spot.distance_m(HAWK) < 450.0)
            }
            _ => None,
        })
        .collect();
    assert_eq!(spots.len(), 12);
    assert!((1..12).all(|at| spots[..at].iter().all(|other| other.distance_m(spots[at]) > 55.0)));
    assert!(spots.iter().all(|&spot| standing(&run, "K CO", spot, 15.0) == 0), "the troops clear the spots");
}

#[test]
fn troops_are_off_the_network_until_they_dismount() {
    let (_, setting, mut world) = lift().begin();
    let soldier = world.entity("K CO/7").unwrap().0.id;
    let is_told = |traffic: &Traffic| matches!(traffic, Traffic::Entity(update) if update.id == soldier);
    while !world.output.traffic.iter().any(is_told) && world.now_s() < 3000.0 {
        world.output.traffic.clear();
        world.step(&setting);
    }
    assert!(world.entity("K CO/7").unwrap().0.at.place.distance_m(HAWK) < 450.0);
}

#[test]
fn a_lift_goes_on_from_where_it_was_saved() {
    let (_, setting, mut world) = lift().begin();
    (0..20 * 100).for_each(|_| world.step(&setting));
    let mut loaded: sortie_federate::world::World =
        postcard::from_bytes(&postcard::to_stdvec(&world).unwrap()).unwrap();
    world.output = Default::default();
    for world in [&mut world, &mut loaded] {
        (0..20 * 800).for_each(|_| world.step(&setting));
    }
    assert!(world.output.traffic == loaded.output.traffic && world.output.events == loaded.output.events);
}

#[test]
fn fighters_destroy_four_aircraft_and_the_rest_reorganise_and_finish() {
    // The escort would not let it come to that, so it has no ammunition until then.
    let run = lift()
        .on(When::Into("fly GOLD", 0.0), Action::Disarm(members("HMLA", 4)))
        .on(When::Into("fly GOLD", 0.0), arrivals("MIG", LatLon::new(39.97, 20.03), "MiG-23", 4))
        .on(When::Lost(4), Action::Resupply(members("HMLA", 4)))
        .run();
    assert!(run.unit("HMM").lost + run.unit("HMLA").lost >= 4 && run.unit("MIG").lost >= 2);
    assert_eq!(run.outcome(), Outcome::Achieved);
    let (landed, lost) = (standing(&run, "K CO", HAWK, 450.0), run.unit("K CO").lost);
    assert!(lost > 0 && landed + lost == 180);
    assert_eq!(run.reason(), format!("{landed} of 180 troops landed, {lost} lost"));
    assert_eq!(aboard(&run), 16 - run.unit("HMM").lost - run.unit("HMLA").lost);
    run.repair("deals out their places again");
}

#[test]
fn both_leaders_are_lost_and_their_successors_finish() {
    let run = lift()
        .on(When::Into("fly GOLD", 75.0), kill("HMLA", [1]))
        .on(When::Into("fly GOLD", 80.0), kill("HMM", [1]))
        .run();
    for successor in ["HMM/2", "HMLA/2"] {
        assert!(
            run.notes().any(|(_, who, note)| who == successor && matches!(note, Note::TookCommand { .. }))
        );
    }
    assert_eq!((run.outcome(), aboard(&run)), (Outcome::Achieved, 14));
}

#[test]
fn ground_fire_going_in_and_coming_out_is_answered() {
    let riflemen =
        |name, east_m, north_m| arrivals(name, HAWK.moved(Offset::new(east_m, north_m)), "infantry", 6);
    let run = lift()
        .on(When::Into("land the troops", 0.0), riflemen("IN", 0.0, 250.0))
        .on(When::Into("fly SILVER", 25.0), riflemen("OUT", -600.0, -150.0))
        .run();
    assert_eq!(run.outcome(), Outcome::Achieved);
    for riflemen in ["IN/", "OUT/"] {
        assert!(
            run.shots()
                .any(|(_, shooter, target)| shooter.starts_with("HMLA") && target.starts_with(riflemen))
        );
        assert!(
            run.shots()
                .any(|(_, shooter, target)| shooter.starts_with(riflemen) && target.starts_with("HMM"))
        );
    }
    assert!(run.unit("HMM").troops_delivered >= 130);
}

#[test]
fn a_hot_zone_is_suppressed_before_anyone_lands() {
    let run = lift().with(&enemy("ZSU", HAWK.moved(Offset::new(500.0, 0.0)), "ZSU-23-4", 2)).run();
    let silenced = times(&run, |who, what| who.starts_with("ZSU") && matches!(what, What::Destroyed { .. }));
    assert!(silenced.len() == 2 && silenced[1] < run.began("land the troops").unwrap());
    assert_eq!((run.outcome(), standing(&run, "K CO", HAWK, 450.0)), (Outcome::Achieved, 180));
}

#[test]
fn an_enemy_that_was_reported_and_is_not_there_is_looked_for_first() {
    let run = lift()
        .edit("<execution>", r#"<situation><enemy type="ZSU-23-4" at="HAWK"/></situation><execution>"#)
        .run();
    run.repair("the escort finds no enemy left at HAWK");
    assert_eq!(standing(&run, "K CO", HAWK, 450.0), 180);
}

fn stubborn_enemy(mission: Mission) -> Mission {
    let gun = enemy("BMP", HAWK.moved(Offset::new(300.0, 0.0)), "BMP-2", 1);
    mission.with(&gun).on(When::At(0.0), Action::Invulnerable(members("BMP", 1)))
}

#[test]
fn a_zone_that_stays_hot_is_swapped_for_its_alternate() {
    let run = stubborn_enemy(with_owl(lift())).run();
    run.repair("HAWK is hot");
    assert_eq!((run.outcome(), standing(&run, "K CO", OWL, 450.0)), (Outcome::Achieved, 180));
}

#[test]
fn without_an_alternate_it_is_given_up_and_the_troops_are_brought_back() {
    let run = stubborn_enemy(lift()).run();
    assert_eq!(run.outcome(), Outcome::Unachievable);
    assert!(run.reason().starts_with("HAWK is hot"), "{}", run.reason());
    let back = times(&run, |_, what| matches!(what, What::Dismounted { delivered: false, .. }));
    assert_eq!(back.len() + run.unit("K CO").lost, 180);
}

#[test]
fn a_ship_under_way_launches_and_recovers() {
    let sail = r#"<opord id="SAIL" to="LHA"><execution><move route="40.06,19.90; 40.05,19.76" speed="18 kt"/></execution></opord>"#;
    let run = lift().with(sail).run();
    assert_eq!((run.outcome(), aboard(&run)), (Outcome::Achieved, 16));
    let ship = run.world.entity("LHA/1").unwrap().0.at.place;
    assert!(ship.distance_m(SHIP) > 10_000.0);
    assert!(
        members("HMM", 12)
            .iter()
            .all(|name| run.world.entity(name).unwrap().0.at.place.distance_m(ship) < 125.0)
    );
}

#[test]
fn another_simulators_ship_is_waited_for_and_flown_from() {
    let mission =
        lift().edit(&format!(r#"at="{SHIP}"><platform type="LHA"/></unit>"#), r#"remote="TARAWA"/>"#);
    let (scenario, setting, mut world) = mission.begin();
    let (id, velocity) = (EntityId { site: 9, application: 9, entity: 1 }, Offset::new(-4.0, 0.0));
    let mut ship = SHIP;
    for tick in 0..20 * 3600_u32 {
        ship = SHIP.moved(velocity * f64::from(tick) / 20.0);
        if tick >= 20 * 60 && tick % 100 == 0 {
            let (axes, geoid) = (ship.east_north_up(), Geoid::default());
            // Its bow is to the west, its starboard side to the north, and its keel down.
            let attitude = [0, 1, 2].map(|row| [-axes[(row, 0)], axes[(row, 1)], -axes[(row, 2)]]);
            let motion = Motion {
                algorithm: Algorithm::Fpw,
                location_m: geoid.to_ecef(ship.at_msl(0.0)).0,
                velocity_mps: (axes * velocity.push(0.0)).cast::<f32>().into(),
                attitude_rad: euler_angles(attitude),
                ..Motion::default()
            };
            let (force, dis_type) = (Force::FRIENDLY, scenario.units[0].members[0].dis_type);
            let (marking, appearance) = (*b"TARAWA\0\0\0\0\0", Appearance::default());
            let update = EntityUpdate { id, force, dis_type, marking, motion, appearance };
            world.handle_traffic(&Traffic::Entity(update), &setting);
        }
        world.output.traffic.clear();
        world.step(&setting);
        if tick > 20 * 120 && world.is_over() {
            break;
        }
    }
    let notes = world
        .output
        .events
        .iter()
        .filter_map(|it| if let What::Note(note) = &it.what { Some(note) } else { None });
    let notes: Vec<_> = notes.collect();
    assert!(
        notes
            .iter()
            .any(|note| matches!(note, Note::OrderWaits { reason, .. } if reason.contains("not been heard")))
    );
    assert!(
        notes.iter().any(
            |note| matches!(note, Note::OrderEnded { reason, .. } if reason == "180 of 180 troops landed")
        )
    );
    for name in members("HMM", 12) {
        let (body, _) = world.entity(&name).unwrap();
        let offset = ship.offset_to(body.at.place);
        assert!(
            body.is_alive() && body.landed && offset.x.abs() < 125.0 && offset.y.abs() < 18.0,
            "{name}: {offset}"
        );
    }
}

#[test]
fn a_flight_whose_ship_is_sunk_lands_ashore() {
    let run = lift().on(When::Into("fly SILVER", 30.0), kill("LHA", [1])).run();
    assert_eq!((run.outcome(), run.unit("HMM").lost), (Outcome::Achieved, 0));
    assert!(members("HMM", 12).iter().all(|name| run.world.entity(name).unwrap().0.at.place.lon_deg > 20.0));
}

#[test]
fn those_aboard_go_down_with_their_ship() {
    let run = lift().on(When::At(10.0), kill("LHA", [1])).run();
    assert_eq!(
        (run.outcome(), run.unit("HMM").lost, run.unit("K CO").lost),
        (Outcome::Unachievable, 12, 180)
    );
}

#[test]
fn one_soldier_more_than_there_are_seats_goes_in_a_second_wave() {
    let run = lift().edit(r#"count="180""#, r#"count="293""#).run();
    run.repair("left for another wave");
    assert_eq!(
        (run.outcome(), standing(&run, "K CO", HAWK, 450.0), aboard(&run)),
        (Outcome::Achieved, 293, 16)
    );
    assert_eq!(run.notes().filter(|(.., it)| matches!(it, Note::TeamOperatorEnded { operator, .. } if operator == "link up with HMLA")).count(), 2);
}

#[test]
fn a_small_zone_is_used_in_turns() {
    let run = lift().edit(r#"radius="450 m""#, r#"radius="70 m""#).run();
    run.repair("have yet to land in HAWK");
    assert_eq!((run.outcome(), standing(&run, "K CO", HAWK, 70.0)), (Outcome::Achieved, 180));
}

#[test]
fn the_load_of_an_aircraft_lost_before_boarding_goes_to_the_others() {
    let run = lift().on(When::At(1.0), kill("HMM", [9, 10])).run();
    assert_eq!((run.reason(), run.unit("K CO").lost), ("180 of 180 troops landed", 0));
}

#[test]
fn the_troops_of_an_aircraft_that_turns_back_are_fetched_again() {
    let run = lift().on(When::Into("take off", 5.0), Action::Mute(vec!["HMM/6".into()])).run();
    assert_eq!((run.reason(), aboard(&run)), ("180 of 180 troops landed", 16));
}

#[test]
fn an_escort_that_never_comes_is_waited_for_only_so_long() {
    let run = lift().on(When::At(0.0), kill("HMLA", 1..=4)).run();
    run.repair("its escort has not come");
    assert!(run.began("fly GOLD").unwrap() - run.began("link up").unwrap() < 260.0);
    assert_eq!(run.outcome(), Outcome::Achieved);
}

#[test]
fn an_escort_whose_transports_are_gone_goes_home() {
    let run = lift().on(When::Into("fly GOLD", 60.0), kill("HMM", 1..=12)).run();
    assert_eq!((run.outcome(), aboard(&run)), (Outcome::Unachievable, 4));
}

#[test]
fn troops_on_another_ship_are_fetched_from_it() {
    let run = lift().edit(r#""K CO" aboard="LHA""#, r#""K CO" aboard="LHD""#).run();
    assert_eq!(run.reason(), "180 of 180 troops landed");
    assert!(members("HMM", 12).iter().all(|name| run.is_home(name)));
}

#[test]
fn troops_that_start_in_their_seats_are_flown_at_once() {
    let run = lift().edit(r#""K CO" aboard="LHA""#, r#""K CO" aboard="HMM""#).run();
    assert_eq!((run.reason(), run.began("load")), ("180 of 180 troops landed", None));
}

#[test]
fn a_frago_in_flight_changes_the_zone() {
    let frago =
        r#"<frago id="F1" order="MEU-1" time="400 s"><lift troops="K CO" escort="HMLA" into="OWL"/></frago>"#;
    let run = with_owl(lift()).with(frago).run();
    assert_eq!(
        (run.outcome(), standing(&run, "K CO", OWL, 450.0), aboard(&run)),
        (Outcome::Achieved, 180, 16)
    );
}

#[test]
fn a_recalled_lift_accounts_for_its_troops() {
    let run = lift().with(r#"<frago id="F1" order="MEU-1" time="400 s"><return/></frago>"#).run();
    assert_eq!((run.outcome(), aboard(&run)), (Outcome::Irrelevant, 16));
    assert!(run.reason().starts_with("the lift is called off; 0 of 180 troops landed"), "{}", run.reason());
}

#[test]
fn troops_who_are_lifted_twice_are_counted_in_each_zone() {
    let again = r#"<lift troops="K CO" into="OWL"/><return"#;
    let run = with_owl(lift()).edit(r#"count="180""#, r#"count="30""#).edit("<return", again).run();
    assert_eq!((run.outcome(), standing(&run, "K CO", OWL, 450.0)), (Outcome::Achieved, 30));
    assert_eq!(run.reason().matches("30 of 30 troops landed").count(), 2);
}

#[test]
fn the_enemy_is_no_escort() {
    let mission = lift().edit(r#"escort="HMLA""#, r#"escort="FOE""#).with(&enemy("FOE", OWL, "AH-1W", 2));
    let problems = Reading::from_text("lift.xml", &mission.xml).unwrap_err();
    assert!(problems.iter().any(|problem| problem.to_string().contains("FOE is the enemy of HMM")));
}

#[test]
fn troops_carry_out_their_own_order_once_they_have_landed() {
    let objective = HAWK.moved(Offset::new(900.0, 0.0));
    let march =
        format!(r#"<opord id="K-1" to="K CO"><execution><move to="{objective}"/></execution></opord>"#);
    let run = lift().edit(r#"count="180""#, r#"count="30""#).with(&march).run();
    assert_eq!(
        (run.summary.orders[1].outcome, standing(&run, "K CO", objective, 150.0)),
        (Outcome::Achieved, 30)
    );
}

#[test]
fn what_cannot_be_done_is_refused_before_take_off() {
    let zone_at = |place: LatLon| lift().edit(&format!(r#"at="{HAWK}""#), &format!(r#"at="{place}""#));
    assert_refused(zone_at(LatLon::new(40.08, 19.95)), "HAWK is in the sea");
    assert_refused(zone_at(CLIFF), "HAWK is too steep");
    assert_refused(zone_at(LatLon::new(40.0, 23.0)).over(Terrain::flat()), "fuel");
    let gunships = lift().edit("CH-46E", "AH-1W").edit("CH-53E", "AH-64D");
    assert_refused(gunships, "HMM has no aircraft with seats for K CO");
    assert_refused(lift().edit(r#"type="infantry""#, r#"type="T-72""#), "no infantry");
}

#[test]
fn only_the_level_part_of_a_zone_is_landed_on() {
    let foot = CLIFF.moved(Offset::new(0.0, 700.0));
    let run = lift().edit(&format!(r#"at="{HAWK}""#), &format!(r#"at="{foot}""#)).run();
    assert_eq!((run.outcome(), standing(&run, "K CO", foot, 450.0)), (Outcome::Achieved, 180));
}

fn over_land() -> Mission {
    Mission::new(include_str!("../../../scenarios/lift.xml"), Terrain::demo())
}

#[test]
fn troops_board_from_a_pickup_zone_however_far_they_are_spread() {
    for radius in ["120 m", "1500 m"] {
        let run = over_land().edit("120 m", radius).run();
        assert_eq!(run.reason(), "180 of 180 troops landed");
        assert!(members("HMM", 12).iter().chain(&members("HMLA", 4)).all(|name| run.is_home(name)));
    }
}

#[test]
fn transports_do_not_wait_for_ever_for_troops_who_are_elsewhere() {
    let run = over_land().edit(r#"at="ROBIN""#, r#"at="36.50,-84.35""#).run();
    assert_eq!(run.reason(), "nobody of K CO has come aboard; 0 of 180 troops landed, 180 left behind");
    assert!(run.longest_wait_s() < 2400.0 && members("HMM", 12).iter().all(|name| run.is_home(name)));
}

#[test]
fn a_battalion_of_three_packages_takes_turns() {
    let run = Mission::new(include_str!("../../../scenarios/battalion-lift.xml"), Terrain::demo()).run();
    assert_eq!(run.outcome(), Outcome::Achieved);
    assert_eq!(["HMM-1", "HMM-2", "HMM-3"].map(|unit| run.unit(unit).troops_delivered), [180; 3]);
    assert!(
        run.notes()
            .any(|(.., note)| matches!(note, Note::Negotiation { text, .. } if text == "the plans agree"))
    );
}

#[test]
fn lifts_with_random_faults_end_well() {
    let theatres = theatres();
    (1..=20)
        .chain([154])
        .collect::<Vec<_>>()
        .into_par_iter()
        .for_each(|seed| drop(sortie(seed, Kind::Lift, &theatres).mission.run()));
}
