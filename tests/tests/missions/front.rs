//! Many companies at once, and what the tick does to keep them cheap.

use std::collections::BTreeMap;

use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::What;
use sortie_federate::traffic::Traffic;
use sortie_federate::world::TICKS_PER_S;
use sortie_ops_orders::Action;
use sortie_terrain::{Ecef, Geoid, Terrain};
use sortie_tests::Mission;
use sortie_tests::front::Front;

#[test]
fn crowded_companies_all_fly_and_fight() {
    let run = Front { companies: 4, crowded: true, seed: 5 }.mission().run();
    let attacks = run.summary.orders.iter().filter(|order| order.id.starts_with("BN"));
    assert_eq!(attacks.filter(|order| order.outcome == Outcome::Achieved).count(), 4);
    assert!(run.shots().count() > 20);
}

#[test]
fn others_reckon_every_entity_to_within_the_threshold_at_any_latitude_and_speed() {
    for lat in [0.0, 36.0, -78.0] {
        let xml = format!(
            r#"<scenario><agreement heartbeat="60 s"/><force side="friendly">
                 <unit name="A" at="{lat},179.95"><platform type="AH-64D" count="2"/></unit>
                 <unit name="F" at="{lat},179.9"><platform type="MiG-21"/></unit></force>
               <opord id="1" to="A"><execution><move to="{lat},-179.6" speed="140 kt"/></execution></opord>
               <opord id="2" to="F"><execution><move to="{lat},-178"/></execution></opord></scenario>"#
        );
        let ((_, setting, mut world), mut told) =
            (Mission::new(xml, Terrain::flat()).begin(), BTreeMap::new());
        while world.now_s() < 200.0 {
            for traffic in std::mem::take(&mut world.output.traffic) {
                if let Traffic::Entity(update) = traffic {
                    told.insert(update.id, (update.motion, world.now_s()));
                }
            }
            for body in world.bodies() {
                let (motion, sent_s) = told[&body.id];
                let reckoned = Geoid::Egm96.to_geodetic(Ecef(motion.location_after(world.now_s() - sent_s)));
                assert!(reckoned.range_m(body.at) < 1.0, "{} at {lat}, {} s", body.name, world.now_s());
            }
            world.step(&setting);
        }
        assert!(world.bodies().iter().all(|body| body.at.place.distance_m(body.home) > 500.0));
    }
}

#[test]
fn an_entity_at_rest_keeps_its_heartbeat_and_tells_of_its_death_at_once() {
    let xml = r#"<scenario><force side="opposing"><unit name="T" at="36,9"><platform type="T-72"/></unit></force></scenario>"#;
    let ((_, setting, mut world), mut sent) = (Mission::new(xml, Terrain::flat()).begin(), Vec::new());
    for tick in 1..=30 * TICKS_PER_S {
        world.output.traffic.clear();
        if tick == 333 {
            world.handle_action(&Action::Kill(vec!["T/1".into()]), &setting);
        }
        world.step(&setting);
        sent.extend(world.output.traffic.iter().any(|it| matches!(it, Traffic::Entity(_))).then_some(tick));
    }
    let gaps = Vec::from_iter(sent.windows(2).filter(|pair| pair[1] != 333).map(|pair| pair[1] - pair[0]));
    assert!(
        sent.contains(&333) && gaps.len() > 3 && gaps.iter().all(|&gap| gap == 5 * TICKS_PER_S),
        "{sent:?}"
    );
}

#[test]
fn a_hundred_marching_units_do_not_queue_for_their_plans() {
    let each = |part: &dyn Fn(u32) -> String| (0..100).map(part).collect::<String>();
    let units = each(&|n| format!(r#"<unit name="T{n}" at="36,{n}"><platform type="T-72"/></unit>"#));
    let orders = each(&|n| {
        format!(r#"<opord id="{n}" to="T{n}"><execution><move to="36.1,{n}"/></execution></opord>"#)
    });
    let xml = format!(r#"<scenario><force side="opposing">{units}</force>{orders}</scenario>"#);
    let (_, setting, mut world) = Mission::new(xml, Terrain::flat()).begin();
    (0..3 * TICKS_PER_S).for_each(|_| world.step(&setting));
    let events = world.output.events.iter();
    assert_eq!(events.filter(|it| matches!(it.what, What::Note(Note::Backbrief { .. }))).count(), 100);
}
