use std::collections::BTreeSet;

use sortie_ops_orders::*;
use sortie_terrain::{Geoid, LatLon};

use crate::{assert_one_problem, attack, edited, extended};

const SECOND_ORDER: &str = r#"<opord id="BN-2" to="tank co">
  <execution start="5 min"><move to="cairo" on-contact="bypass"/></execution><signal net="cmd" talk="silence"/>
</opord>"#;

#[test]
fn an_order_means_what_it_says() {
    let scenario = attack().scenario;
    let order = &scenario.orders[0];
    let [
        Task::Move { route: Some(route), pace, .. },
        Task::AttackByFire { into, until, .. },
        Task::Return { route: None, .. },
    ] = &order.tasks[..]
    else {
        panic!("{:?}", order.tasks)
    };
    assert_eq!(
        route.shape.points(),
        [(35.94, -120.87), (35.91, -120.92), (35.9, -120.97)].map(|(lat, lon)| LatLon::new(lat, lon))
    );
    assert!((pace.speed_mps.unwrap() - 51.444).abs() < 0.001);
    assert_eq!(into.shape, Shape::Circle { centre: scenario.units[1].at, radius_m: 1000.0 });
    assert_eq!((*until, order.bingo_fuel, order.start), (0.5, Some(0.25), Start::OnOrder));
    assert_eq!(scenario.catalogue[scenario.units[1].members[3].platform].name, "ZSU-23-4");
    let kill = Action::Kill(vec!["A CO/2".into()]);
    assert_eq!(
        scenario.script,
        [(Moment::SecondsIn(600.0), Action::Release("BN-1".into())), (Moment::SecondsIn(1200.0), kill)]
    );
}

#[test]
fn an_attack_goes_on_to_seventy_percent_unless_told_otherwise() {
    let order = edited(r#" until="50% destroyed""#, "").unwrap().scenario.orders.remove(0);
    assert!(matches!(order.tasks[1], Task::AttackByFire { until: 0.7, .. }));
}

#[test]
fn a_scenario_survives_the_radio() {
    let scenario = attack().scenario;
    assert_eq!(postcard::from_bytes::<Scenario>(&postcard::to_stdvec(&scenario).unwrap()).unwrap(), scenario);
}

#[test]
fn an_exercise_agreement_is_followed() {
    let scenario = extended(
        r#"<environment visibility="3 km" light="night" wind="10 m/s" wind-from="270"/>
        <agreement heartbeat="2 s" expiry="1 min"/> <net name="Cmd" frequency="41.55 MHz"/>
        <hostility between="friendly" and="4"/>
        <force id="4"><unit name="B" at="BRAVO" markings="A CO/1; GUN" entity-numbers="2" dis-type="1:2:224:20">
          <platform type="AH-64A" count="2"/><crew commitment="blind" fatigue="40%"/>
        </unit></force>"#,
    )
    .unwrap()
    .scenario;
    assert_eq!(
        scenario.environment,
        Environment { visibility_m: 3000.0, light: Light::Night, wind_mps: 10.0, wind_from_deg: 270.0 }
    );
    assert_eq!(
        scenario.agreement,
        Agreement { heartbeat_s: 2.0, other_expiry_s: 60.0, ..Agreement::default() }
    );
    assert_eq!(scenario.nets, [Net { name: "Cmd".into(), frequency_hz: 41_550_000 }]);
    assert_eq!(scenario.orders[0].net.as_deref(), Some("Cmd"));
    assert!(scenario.hostility.between(scenario.units[0].force, Force::FRIENDLY));
    assert_eq!(
        scenario.units[0].crew,
        Crew { commitment: Commitment::Blind, fatigue: 0.4, ..Crew::default() }
    );
    assert_eq!(scenario.units[0].members[1].dis_type, DisType([1, 2, 224, 20, 0, 0, 0]));
    let members = scenario.units.iter().flat_map(|unit| &unit.members).take(4);
    let roster: Vec<_> = members.map(|member| (member.marking.as_str(), member.entity_number)).collect();
    assert_eq!(roster, [("A CO/1", 2), ("GUN", 3), ("A CO~2/1", 1), ("A CO/2", 4)]);
}

#[test]
fn the_geoid_can_be_set_below_the_ellipsoid() {
    let terrain =
        edited(r#"src="flat""#, r#"src="tiles" geoid="-32 m" outside="sea""#).unwrap().scenario.terrain;
    assert_eq!(
        terrain,
        TerrainSource { paths: vec!["tiles".into()], geoid: Geoid::Constant(-32.0), outside_is_sea: true }
    );
}

#[test]
fn long_and_foreign_names_get_short_markings_that_differ() {
    let names = (0..300).map(|n| format!("ALPHA COMPANY {n}")).chain([
        "Рота".into(),
        "Полк".into(),
        "ALPHA CO".into(),
    ]);
    let units: String = names
        .map(|name| format!(r#"<unit name="{name}" at="1,1"><platform type="T-72" count="12"/></unit>"#))
        .collect();
    let scenario = extended(&format!(r#"<force side="neutral">{units}</force>"#)).unwrap().scenario;
    let markings: Vec<_> =
        scenario.units.iter().flat_map(|unit| &unit.members).map(|member| &member.marking).collect();
    assert!(markings.iter().all(|marking| marking.is_ascii() && (1..=11).contains(&marking.len())));
    assert_eq!(markings.iter().collect::<BTreeSet<_>>().len(), markings.len());
    assert_eq!(scenario.units[302].members[11].marking, "ALPHA CO/12");
}

#[test]
fn a_unit_that_the_umpire_adds_can_be_ordered_and_moved() {
    let scenario = extended(
        r#"<umpire><move unit="sam" to="1,2" time="2 min"/>
          <add time="1 min" side="opposing"><unit name="SAM" at="1,1"><platform type="SA-13" count="2"/></unit></add>
        </umpire> <opord id="R" to="Sam"><execution><return/></execution></opord>"#,
    )
    .unwrap()
    .scenario;
    assert_eq!(
        scenario.script[0].1,
        Action::Move(vec!["SAM/1".into(), "SAM/2".into()], LatLon::new(1.0, 2.0))
    );
    assert!(
        matches!(&scenario.script[1].1, Action::Add(units) if units[0].force == Force::OPPOSING && units[0].members[0].entity_number == 9)
    );
    assert_eq!((scenario.units.len(), scenario.orders[0].to.as_str()), (2, "SAM"));
    assert!(
        scenario.places().contains(&LatLon::new(1.0, 1.0))
            && scenario.places().contains(&LatLon::new(1.0, 2.0))
    );
}

#[test]
fn a_remote_unit_is_listed_but_is_not_ours() {
    let remote = r#"<force side="opposing"><unit name="THEIRS" remote="7:1:20"/></force>"#;
    let reading = extended(remote).unwrap();
    assert_eq!(
        (reading.scenario.remote_units[0].remote.as_str(), reading.scenario.units.len()),
        ("7:1:20", 2)
    );
    let ordered =
        extended(&format!(r#"{remote}<opord id="X" to="THEIRS"><execution><return/></execution></opord>"#));
    assert_one_problem(ordered, "attack.xml:2", "is remote");
}

#[test]
fn a_unit_aboard_a_ship_has_its_name_and_its_place() {
    let reading = extended(
        r#"<force side="friendly"><unit name="HMM" aboard="ship"><platform type="CH-46E"/></unit>
        <unit name="SHIP" at="35,-122"><platform type="LHA"/></unit></force>"#,
    )
    .unwrap();
    assert_eq!(reading.scenario.units[0].at, LatLon::new(35.0, -122.0));
    assert_eq!(reading.scenario.units[0].aboard.as_deref(), Some("SHIP"));
}

#[test]
fn a_unit_that_does_not_fit_its_carrier_is_refused() {
    for (rider, count, carrier, cause) in [
        ("CH-46E", 25, "LHA", "24 spots for 25 aircraft"),
        ("infantry", 19, "CH-46E", "18 seats for 19 troops"),
        ("T-72", 1, "CH-53E", "only troops fit"),
        ("infantry", 1, "T-72", "no deck and no seats"),
        ("MiG-21", 1, "LHA", "only helicopters, vehicles and troops"),
    ] {
        let reading = extended(&format!(
            r#"<force side="friendly"><unit name="R" aboard="C"><platform type="{rider}" count="{count}"/></unit>
            <unit name="C" at="35,-122"><platform type="{carrier}"/></unit></force>"#
        ));
        assert_one_problem(reading, "attack.xml:2", cause);
    }
}

#[test]
fn a_live_order_can_use_what_the_scenario_names() {
    let mut reading = attack();
    let order = reading.add_order("live", SECOND_ORDER, |_| true).unwrap();
    assert_eq!(
        (order.to.as_str(), order.net.as_deref(), order.talk),
        ("TANK CO", Some("CMD"), Talk::Silence)
    );
    assert!(
        matches!(&order.tasks[0], Task::Move { to: Some(to), on_contact: Some(OnContact::Bypass), .. } if to.name == "CAIRO")
    );
    assert_one_problem(reading.add_order("live", SECOND_ORDER, |_| true), "live:1", "already an order");
    let far_away = SECOND_ORDER.replace("BN-2", "BN-3").replace("cairo", "1,1");
    assert_one_problem(reading.add_order("live", &far_away, |_| false), "live:2", "off the terrain");
    assert_eq!(reading.scenario.orders.len(), 2);
}

#[test]
fn orders_come_from_files_beside_the_scenario_and_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let scenario =
        write("attack.xml", &crate::ATTACK.replace("<terrain", r#"<order src="second.xml"/><terrain"#));
    write("second.xml", SECOND_ORDER);
    let third = write("third.xml", &SECOND_ORDER.replace("BN-2", "BN-3"));
    let orders = Reading::files([&scenario, &third]).unwrap().scenario.orders;
    assert_eq!(orders.iter().map(|order| order.id.as_str()).collect::<Vec<_>>(), ["BN-2", "BN-1", "BN-3"]);
    assert_eq!(Reading::scenario(scenario).unwrap().with_order(third).unwrap().scenario.orders, orders);
}
