//! Lifts made from seeds: from ships where there is a coast, with any of the faults and surprises.

use std::fmt::Write;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use sortie_terrain::{LatLon, Offset, Terrain, right_of};

use super::{Sortie, Theatre, lay_out, pick};
use crate::Mission;

/// Open sea 12 to 22 km from level ground inland, and the way there, if the terrain has a coast.
fn lay_out_coast(terrain: &Terrain, chance: &mut Pcg32) -> Option<(LatLon, Offset)> {
    let bounds = terrain.bounds()?;
    let tries = (0..20_000).map(|_| {
        let ship = LatLon::new(
            chance.random_range(bounds.south_west.lat_deg..bounds.north_east.lat_deg),
            chance.random_range(bounds.south_west.lon_deg..bounds.north_east.lon_deg),
        );
        (ship, Offset::new(chance.random_range(-22e3..22e3), chance.random_range(-22e3..22e3)))
    });
    let is_inland = |place: LatLon| {
        terrain.slope(place).is_some_and(|slope| slope.deg() < 6.0)
            && place.places_within(3000.0, 2999.0).all(|near| terrain.height_msl_m(near).is_some())
            && !terrain.is_sea(place)
    };
    let is_open = |place: LatLon| place.places_within(6000.0, 1500.0).all(|near| terrain.is_sea(near));
    tries.into_iter().find(|&(ship, way)| {
        (12e3..22e3).contains(&way.norm()) && is_inland(ship.moved(way)) && is_open(ship)
    })
}

pub fn sortie(seed: u64, Theatre { source, terrain }: &Theatre) -> Sortie {
    let chance = &mut Pcg32::seed_from_u64(seed);
    let coast = lay_out_coast(terrain, chance);
    let (home, way) = coast.unwrap_or_else(|| lay_out(terrain, chance));
    let at = |share: f64, aside_m: f64| home.moved(way * share + right_of(way.normalize()) * aside_m);
    let (hawk, join, bend) = (at(1.0, 0.0), at(0.2, 0.0), at(0.6, 900.0));
    let (small, large) = (chance.random_range(3..=8), chance.random_range(1..=4));
    let troops = [180, 180, 60, chance.random_range(1..=330)][chance.random_range(0..4)];
    let mut orders = String::new();
    let (ships, places) = if coast.is_some() {
        if chance.random_bool(0.4) {
            let to = home.moved(Offset::new(chance.random_range(-4e3..4e3), chance.random_range(-4e3..4e3)));
            let knots = chance.random_range(3..20);
            write!(orders, r#"<opord id="SAIL" to="LHA"><execution><move to="{to}" speed="{knots} kt"/></execution></opord>"#).unwrap();
        }
        let ship = |name, at| format!(r#"<unit name="{name}" at="{at}"><platform type="{name}"/></unit>"#);
        let aboard =
            ["LHA", pick(&["LHD", "LHD", "LHA"], chance), pick(&["LHA", "LHA", "LHA", "LHD"], chance)];
        (ship("LHA", home) + &ship("LHD", at(0.0, 5000.0)), aboard.map(|ship| format!(r#"aboard="{ship}""#)))
    } else {
        let pickup = at([0.0, 0.12][chance.random_range(0..2)], 0.0);
        (String::new(), [home, at(0.05, 1000.0), pickup].map(|place| format!(r#"at="{place}""#)))
    };
    let [transports, escorts, company] = places;

    let is_light = chance.random_bool(0.5);
    let mut umpire = String::new();
    let (victims, loss) = if is_light { (0..=2, 0..=30) } else { (2..=7, 0..=50) };
    let (time_s, rate) = (chance.random_range(0..400), chance.random_range(loss));
    writeln!(umpire, r#"<radio-loss time="{time_s} s" rate="{rate}%"/>"#).unwrap();
    for _ in 0..chance.random_range(victims) {
        let (unit, last) =
            [("HMM", 2), ("HMM", small + large), ("HMLA", 4), ("K CO", troops)][chance.random_range(0..4)];
        let actions = ["kill", "kill", "mute", "mute", "remove", "revive", "disarm"];
        let action = pick(&actions[..if is_light { 4 } else { actions.len() }], chance);
        let (time_s, member) = (chance.random_range(0..1300), chance.random_range(1..=last));
        writeln!(umpire, r#"<{action} time="{time_s} s" entity="{unit}/{member}"/>"#).unwrap();
    }
    if !is_light && chance.random_bool(0.2) {
        let unit =
            pick(if coast.is_some() { &["HMLA", "LHA", "LHD", "K CO"] } else { &["HMLA", "K CO"] }, chance);
        writeln!(umpire, r#"<kill time="{} s" unit="{unit}"/>"#, chance.random_range(0..1300)).unwrap();
    }
    let surprises =
        [("infantry", 9), ("BMP-2", 2), ("T-72", 3), ("ZSU-23-4", 1), ("SA-18 gunner", 2), ("MiG-21", 2)];
    let enemy = (!is_light && chance.random_bool(0.7)).then(|| {
        let (platform, count) = surprises[chance.random_range(0..surprises.len())];
        let place = at([1.0, 1.0, 0.75][chance.random_range(0..3)], chance.random_range(-700.0..700.0));
        format!(r#"<force side="opposing"><unit name="SURPRISE" at="{place}"><platform type="{platform}" count="{count}"/></unit></force>"#)
    });
    let enemy = enemy.unwrap_or_default();
    let radius_m = [450, 450, 250, 120][chance.random_range(0..4)];
    let escort = pick(
        &[
            r#"escort="HMLA" link-up="JOIN" route="GOLD""#,
            r#"escort="HMLA""#,
            r#"escort="HMLA" link-up="JOIN" route="GOLD""#,
            "",
        ],
        chance,
    );
    let crew = pick(
        &["", "", "", r#"commitment="blind""#, r#"commitment="single-minded""#, r#"fatigue="90%""#],
        chance,
    );
    let talk = pick(&["selective", "selective", "selective", "silence", "everything"], chance);
    let (wind, from, owl) = (chance.random_range(0..25), chance.random_range(0..360), at(0.8, -1200.0));
    let xml = format!(
        r#"<scenario name="Lift campaign {seed}">
  <terrain src="{source}"/>
  <environment wind="{wind} kt" wind-from="{from} deg"/>
  <force side="friendly">
    {ships}
    <unit name="HMM" {transports}><crew {crew}/><platform type="CH-46E" count="{small}"/><platform type="CH-53E" count="{large}"/></unit>
    <unit name="HMLA" {escorts}><crew {crew}/><platform type="AH-1W" count="4"/></unit>
    <unit name="K CO" {company}><platform type="infantry" count="{troops}"/></unit>
  </force>
  {enemy}
  <opord id="MEU-1" from="MEU" to="HMM">
    <execution><lift troops="K CO" {escort} into="HAWK"/><return route="SILVER"/></execution>
    <signal talk="{talk}"/>
    <overlay>
      <point name="JOIN" at="{join}"/>
      <route name="GOLD">{join}; {bend}; {hawk}</route>
      <route name="SILVER">{hawk}; {}; {join}</route>
      <landing-zone name="HAWK" at="{hawk}" radius="{radius_m} m"/>
      <landing-zone name="OWL" at="{owl}" radius="500 m"/>
    </overlay>
  </opord>
  {orders}
  <umpire>
{umpire}  </umpire>
</scenario>
"#,
        at(0.6, -900.0)
    );
    Sortie { mission: Mission::new(xml, terrain.clone()).seed(seed), is_light }
}
