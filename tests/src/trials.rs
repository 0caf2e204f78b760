//! Set-ups that both the tests and the measurements use.

use sortie_behaviors::interface::{Contact, ContactId, Setting, Stance};
use sortie_behaviors::reasoning::perception::Group;
use sortie_behaviors::roles::predict;
use sortie_dis_pdu::{EntityId, EventId, Motion};
use sortie_federate::traffic::{Appearance, Detonation, EntityUpdate, Impact, Shot, Traffic};
use sortie_federate::world::World;
use sortie_ops_orders::{DisType, Force};
use sortie_terrain::{Geodetic, Geoid, LatLon, Offset, Terrain};

use crate::Mission;

const ORIGIN: LatLon = LatLon::new(36.6, -84.25);

fn stranger(entity: u16, force: Force, dis_type: &str, at: Geodetic) -> Traffic {
    Traffic::Entity(EntityUpdate {
        id: EntityId { site: 2, application: 2, entity },
        force,
        dis_type: DisType::try_from(dis_type.to_owned()).unwrap(),
        marking: [0; 11],
        motion: Motion { location_m: Geoid::default().to_ecef(at).0, ..Motion::default() },
        appearance: Appearance::default(),
    })
}

/// One helicopter, the world's second body, flies over a plain between two fields of tanks, all in its view and
/// none in reach of it. `threat` is the DIS type of one more entity, whose place is given back.
pub fn crowd(tanks: u16, threat: Option<&str>) -> (Setting, World, LatLon) {
    let at = |east_m, north_m| ORIGIN.moved(Offset::new(east_m, north_m));
    let xml = format!(
        r#"<scenario><force side="friendly">
             <unit name="GUARD" at="{}"><platform type="infantry"/></unit>
             <unit name="A CO" at="{ORIGIN}"><platform type="AH-64D"/></unit></force>
           <opord id="1" to="A CO"><execution><move route="{ORIGIN}; {}" speed="60 kt"/></execution></opord></scenario>"#,
        at(-30e3, 0.0),
        at(7000.0, 0.0),
    );
    let (_, setting, mut world) = Mission::new(xml, Terrain::flat()).begin();
    for number in 1..=tanks {
        let [along, out] = [0.754_877_666, 0.569_840_291].map(|step: f64| (step * f64::from(number)).fract());
        let side = if number % 2 == 0 { 1.0 } else { -1.0 };
        let place = at(2000.0 + 3000.0 * along, side * (2000.0 + 2500.0 * out));
        world.handle_traffic(
            &stranger(number, Force::OPPOSING, "1.1.222.1.2.0.0", place.at_msl(0.0)),
            &setting,
        );
    }
    let threat_at = at(5500.0, 700.0);
    if let Some(dis_type) = threat {
        world.handle_traffic(&stranger(60_000, Force::OPPOSING, dis_type, threat_at.at_msl(0.0)), &setting);
    }
    (setting, world, threat_at)
}

/// The mean error in a halted platoon's centre 20 s after it comes under fire: by thinking like it, and by a straight line.
pub fn prediction_errors_m(cases: u32) -> (f64, f64) {
    const HORIZON_S: f64 = 20.0;
    let errors = (0..cases).map(|case| {
        let place = ORIGIN.moved(Offset::new(f64::from(case % 10) - 4.5, f64::from(case / 10) - 4.5) * 1500.0);
        let xml = format!(r#"<scenario><force side="opposing"><unit name="T" at="{place}"><platform type="T-72" count="4"/></unit></force></scenario>"#);
        let (_, setting, mut world) = Mission::new(xml, Terrain::demo()).seed(case.into()).begin();
        let shooter = setting.terrain.above_ground(place.moved(Offset::new(-3000.0, 2500.0)), 60.0).unwrap();
        world.handle_traffic(&stranger(1, Force::FRIENDLY, "1.2.225.20.1.4.0", shooter), &setting);
        world.step(&setting);
        let sighting = |world: &World| -> Vec<Contact> {
            let seen = (0..).zip(world.bodies());
            seen.map(|(id, it)| Contact { id: ContactId(id), platform: it.platform, stance: Stance::Hostile, at: it.at, velocity: it.velocity, destroyed: false }).collect()
        };
        let before = sighting(&world);
        let group = Group::cluster(&before).remove(0);
        let thought = group.expected_centre(&before, |contact| predict(contact, shooter, HORIZON_S, &setting));
        let shot = Shot {
            event: EventId { site: 2, application: 2, event: 1 },
            shooter: Some(EntityId { site: 2, application: 2, entity: 1 }),
            target: None,
            munition: None,
            munition_type: DisType::default(),
            warhead: 1000,
            rounds: 1,
            at: Geoid::default().to_ecef(setting.terrain.above_ground(place.moved(Offset::new(120.0, 0.0)), 0.0).unwrap()),
            velocity_mps: [0.0; 3],
        };
        world.handle_traffic(&Traffic::Detonation(Detonation { shot, impact: Impact::Ground }), &setting);
        while world.now_s() < HORIZON_S {
            world.step(&setting);
        }
        let after = sighting(&world);
        let truth = group.expected_centre(&after, |contact| contact.at.place);
        (truth.distance_m(thought), truth.distance_m(group.centre.moved(group.velocity * HORIZON_S)))
    });
    errors.fold((0.0, 0.0), |sum, (thought_m, straight_m)| {
        (sum.0 + thought_m / f64::from(cases), sum.1 + straight_m / f64::from(cases))
    })
}
