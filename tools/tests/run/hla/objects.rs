//! Objects, from their registration to their deletion.

use sortie_federate::hla::protocol::{Attributes, Call, Callback};
use sortie_federate::traffic::{Damage, Designator, EntityUpdate, Traffic};
use sortie_terrain::Ecef;

use super::partners::{PLACE_M, Partner, Stranger, entity};
use super::*;

const AIRCRAFT: &str = "BaseEntity.PhysicalEntity.Platform.Aircraft";

#[test]
fn each_kind_has_its_class_and_an_entity_that_leaves_can_return() {
    let Some(federation) = Federation::named("returning") else { return };
    let (mut owner, mut watcher) = (Partner::join(&federation, 1), Partner::join(&federation, 2));
    let mut stranger = Stranger::join(&federation);
    let kinds = [
        ([1, 1], "Platform.GroundVehicle"),
        ([1, 2], "Platform.Aircraft"),
        ([1, 3], "Platform.SurfaceVessel"),
        ([2, 2], "Munition"),
        ([3, 1], "Lifeform.Human"),
    ];
    for (number, (kind, class)) in (1..).zip(kinds) {
        let class = stranger.class(&format!("BaseEntity.PhysicalEntity.{class}"));
        stranger.call(Call::SubscribeObjects(Attributes { of: class.clone(), ..Attributes::default() }));
        let (here, mut gone) = (entity(1, number, kind), entity(1, number, kind));
        gone.appearance.deactivated = true;
        let back = EntityUpdate { marking: *b"BACK AGAIN\0", ..here.clone() };
        // In separate ticks, and then all in one.
        let story = [&here, &gone, &back, &gone, &here].map(|it| Traffic::Entity(it.clone()));
        story[..3].chunks(1).chain([&story[3..]]).for_each(|tick| owner.say(tick));
        assert_eq!(watcher.sees(|it| it.id == here.id), here);
        watcher.sees(|it| it.id == here.id && it.appearance.deactivated);
        watcher.sees(|it| *it == back);
        watcher.sees(|it| it.id == here.id && it.appearance.deactivated);
        watcher.sees(|it| *it == here);
        stranger.callback(|it| matches!(it, Callback::Discover(it) if it.class == class).then_some(()));
    }
    assert_eq!(watcher.link.counters().entities, 5);
}

#[test]
fn a_late_joiner_sees_an_entity_where_it_is_now_and_a_change_of_looks_does_not_move_it_back() {
    let Some(federation) = Federation::named("late") else { return };
    let (mut owner, mut tank) = (Partner::join(&federation, 1), entity(1, 1, [1, 1]));
    owner.say(&[Traffic::Entity(tank.clone())]);
    owner.second = 4;
    owner.listen();
    let mut late = Partner::join_before_its_first_tick(&federation, 2);
    std::thread::sleep(Duration::from_millis(200));
    late.second = 500;
    assert_eq!(late.sees(|_| true).motion.location_m[1], 40.0);
    // Silence is no reason to forget it.
    late.second = 1500;
    late.listen();
    tank.appearance.damage = Damage::Slight;
    owner.say(&[Traffic::Entity(tank)]);
    assert_eq!(late.sees(|it| it.appearance.damage == Damage::Slight).motion.location_m[1], 10_040.0);
}

#[test]
fn a_steady_laser_stays_lit_until_its_entity_leaves() {
    let Some(federation) = Federation::named("laser") else { return };
    let (mut owner, mut watcher) = (Partner::join(&federation, 1), Partner::join(&federation, 2));
    let (mut scout, tank) = (entity(1, 1, [1, 2]), entity(1, 2, [1, 1]));
    let laser = Designator { by: scout.id, target: Some(tank.id), spot: Ecef(PLACE_M), code: 1688, on: true };
    owner.say(&[Traffic::Entity(scout.clone()), Traffic::Entity(tank), Traffic::Designator(laser)]);
    for _ in 0..4 {
        watcher.hears(|it| (*it == Traffic::Designator(laser)).then_some(()));
    }
    scout.appearance.deactivated = true;
    owner.say(&[Traffic::Entity(scout)]);
    watcher.hears(|it| (*it == Traffic::Designator(Designator { on: false, ..laser })).then_some(()));
}

#[test]
fn a_malformed_value_is_counted_and_skipped_and_the_rest_is_taken() {
    let Some(federation) = Federation::named("malformed") else { return };
    let desk = Desk::new(&company(""));
    let mut run = federation.start(&desk, "");
    let (mut watcher, mut stranger) = (Partner::join(&federation, 2), Stranger::join(&federation));
    let standing =
        [&[1, 0, 0, 0, 0, 0, 0, 0][..], &PLACE_M.map(f64::to_be_bytes).concat(), &[0; 16]].concat();
    // Neither has an EntityIdentifier.
    let sound: [(_, &[u8]); 2] = [("EntityType", &[1, 2, 0, 222, 20, 0, 0, 0]), ("Spatial", &standing)];
    let [object, _] = [(); 2].map(|()| stranger.update(AIRCRAFT, None, &sound));
    stranger.interact("WeaponFire", &[("FiringLocation", &[1, 2, 3])]);
    let spoilt: [(_, &[u8]); 3] =
        [("Spatial", &standing[..47]), ("DamageState", &[0, 0, 0, 4]), ("Marking", b"\x01SOUND\0\0\0\0\0\0")];
    stranger.update(AIRCRAFT, Some(&object), &spoilt);

    let seen = watcher.sees(|it| it.marking.starts_with(b"SOUND"));
    assert_eq!((seen.motion.location_m, seen.appearance.damage), (PLACE_M, Damage::None));
    let warning = run.line_with("malformed FiringLocation of HLAinteractionRoot.WeaponFire");
    assert!(warning.contains(&federation.rti.to_string()), "{warning}");
    std::thread::sleep(Duration::from_millis(500));
    let said = run.interrupt();
    assert!(said.contains(" 2 remote entities") && said.contains("; 3 malformed"), "{said}");
}
