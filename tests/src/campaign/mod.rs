//! Missions made from seeds: on varied terrain, with kills, mutes, radio loss and enemies that nobody reported.

mod lifts;

use std::fmt::Write;
use std::path::PathBuf;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use sortie_terrain::{Atlas, LatLon, Offset, Terrain};

use crate::{Mission, shared_data};

const TILES: [&str; 6] = [
    "dted",
    "N44W072.hgt",
    "utm_big_butte.tif",
    "n33_w116_3arc_v2.dt1",
    "n54_e013_3arc_v2.dt1",
    "n00_e006_3arc_v2.dt1",
];
const EDGE_M: f64 = 1500.0;

pub struct Theatre {
    /// As a scenario names it.
    pub source: String,
    pub terrain: Terrain,
}

/// The built-in terrain, and each of the real tiles that is at hand.
pub fn theatres() -> Vec<Theatre> {
    let real =
        TILES.iter().filter_map(|tile| shared_data(&format!("terrain/{tile}"))).map(|path: PathBuf| {
            let mut atlas = Atlas::open(std::slice::from_ref(&path), false).unwrap();
            atlas.load_within(&[atlas.bounds().unwrap()]).unwrap();
            Theatre { source: path.canonicalize().unwrap().display().to_string(), terrain: atlas.terrain() }
        });
    [Theatre { source: "demo".into(), terrain: Terrain::demo() }].into_iter().chain(real).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// Any order, with any faults and surprises.
    Faults,
    /// The same, with other companies, crews, weather and airspace, and the rest of the umpire's actions.
    Wild,
    /// A full order, with nothing amiss.
    Plain,
    /// Only an engagement area, with air defence on the way.
    Bare,
    /// A lift, with any faults and surprises.
    Lift,
}

pub struct Sortie {
    pub mission: Mission,
    /// At most two members are lost or muted, and at most 30% of messages.
    pub is_light: bool,
}

/// A home and an engagement area on land, 12 to 22 km apart, and the way from one to the other.
fn lay_out(terrain: &Terrain, chance: &mut Pcg32) -> (LatLon, Offset) {
    let bounds = terrain.bounds().unwrap();
    let (south_west, north_east) = (bounds.south_west, bounds.north_east);
    let is_land = |place: LatLon| {
        let mut around = place.places_within(EDGE_M, EDGE_M / 1.01);
        around.all(|near| terrain.height_msl_m(near).is_some())
            && terrain.height_msl_m(place).is_some_and(|height_m| height_m > 1.0)
    };
    let tries = (0..100_000).map(|_| {
        let home = LatLon::new(
            chance.random_range(south_west.lat_deg..north_east.lat_deg),
            chance.random_range(south_west.lon_deg..north_east.lon_deg),
        );
        let way = Offset::new(chance.random_range(-22e3..22e3), chance.random_range(-22e3..22e3));
        (home, way)
    });
    let is_drivable = |place| terrain.slope(place).is_some_and(|slope| slope.deg() < 12.0);
    let mut fitting = tries.filter(|&(home, way)| {
        (12e3..22e3).contains(&way.norm())
            && (0..=4).all(|part| is_land(home.moved(way * f64::from(part) / 4.0)))
            && [home, home.moved(way)].into_iter().all(is_drivable)
    });
    fitting.next().unwrap()
}

pub(crate) fn pick<'a>(choices: &[&'a str], chance: &mut Pcg32) -> &'a str {
    choices[chance.random_range(0..choices.len())]
}

fn make_wild(mission: Mission, home: LatLon, way: Offset, chance: &mut Pcg32) -> Mission {
    let company = format!(
        r#"type="{}" count="{}""#,
        pick(&["AH-64A", "AH-64D", "AH-1W"], chance),
        chance.random_range(8..=14)
    );
    let crew = pick(
        &["", "", "", r#"commitment="blind""#, r#"commitment="single-minded""#, r#"fatigue="90%""#],
        chance,
    );
    let (speed, mode) =
        (chance.random_range(60..=145), pick(&["low-level", "contour", "nap-of-the-earth"], chance));
    let (wind, from, light) =
        (chance.random_range(0..25), chance.random_range(0..360), pick(&["day", "night"], chance));
    let mut more =
        format!(r#"<environment wind="{wind} kt" wind-from="{from} deg" light="{light}"/><umpire>"#);
    let on_the_way = |chance: &mut Pcg32| home.moved(way * chance.random_range(0.15..0.6));
    for _ in 0..chance.random_range(0..4) {
        let (time_s, member) = (chance.random_range(0..1200), chance.random_range(1..=8));
        let action = pick(&["revive", "revive", "remove", "disarm", "resupply", "move"], chance);
        let to = if action == "move" { format!(r#" to="{}""#, on_the_way(chance)) } else { String::new() };
        write!(more, r#"<{action} time="{time_s} s" entity="A CO/{member}"{to}/>"#).unwrap();
    }
    let area = match pick(&["", "", "closed", r#"floor="80 m""#, r#"ceiling="80 m""#], chance) {
        "" => String::new(),
        "closed" => format!(r#"<closed-area name="X" at="{}" radius="800 m"/>"#, home.moved(way * 0.25)),
        limit => format!(r#"<area name="X" at="{}" radius="1500 m" {limit}/>"#, on_the_way(chance)),
    };
    let talk = pick(&["selective", "selective", "silence", "everything"], chance);
    let mut wild = mission
        .edit(r#"<platform type="AH-64D" count="8""#, &format!("<crew {crew}/><platform {company}"))
        .edit("<signal", &format!(r#"<signal talk="{talk}""#))
        .edit("<overlay>", &format!("<overlay>{area}"))
        .with(&(more + "</umpire>"));
    wild.xml =
        wild.xml.replace(r#"speed="100 kt" mode="contour""#, &format!(r#"speed="{speed} kt" mode="{mode}""#));
    wild
}

pub fn sortie(seed: u64, kind: Kind, theatres: &[Theatre]) -> Sortie {
    if kind == Kind::Lift {
        return lifts::sortie(seed, &theatres[seed as usize % theatres.len()]);
    }
    let (is_wild, kind) = if kind == Kind::Wild { (true, Kind::Faults) } else { (false, kind) };
    let (Theatre { source, terrain }, chance) =
        (&theatres[seed as usize % theatres.len()], &mut Pcg32::seed_from_u64(seed));
    let (home, way) = lay_out(terrain, chance);
    let (along, length_m) = (way.normalize(), way.norm());
    let at = |out_m: f64, aside_m: f64| home.moved(along * out_m + Offset::new(along.y, -along.x) * aside_m);
    let (hornet, bravo, cairo) = (
        at(length_m, 0.0),
        at(length_m - 6500.0, 500.0),
        at(length_m - 4200.0, chance.random_range(-700.0..700.0)),
    );
    let (tanks, guns) =
        if kind == Kind::Plain { (10, 2) } else { (chance.random_range(6..=13), chance.random_range(1..=2)) };
    let is_bare = kind == Kind::Bare || (kind == Kind::Faults && chance.random_bool(0.4));

    let mut xml = format!(
        r#"<scenario name="Campaign {seed}">
  <terrain src="{source}"/>
  <force side="friendly"><unit name="A CO" at="{home}"><platform type="AH-64D" count="8"/></unit></force>
  <force side="opposing">
    <unit name="TANK CO" at="{hornet}" radius="500 m"><platform type="T-72" count="{tanks}"/><platform type="ZSU-23-4" count="{guns}"/></unit>
"#
    );
    if kind == Kind::Bare || (kind == Kind::Faults && chance.random_bool(0.5)) {
        let surprises = [
            ("ZSU-23-4", 2),
            ("SA-13", 1),
            ("SA-18 gunner", 2),
            ("2S6", 1),
            ("BMP-2", 3),
            ("infantry", 9),
            ("MiG-21", 1),
        ];
        let (platform, count) =
            surprises[chance.random_range(0..if kind == Kind::Bare { 4 } else { surprises.len() })];
        let place = at(chance.random_range(0.4..0.6) * length_m, chance.random_range(-600.0..600.0));
        writeln!(
            xml,
            r#"    <unit name="SURPRISE" at="{place}"><platform type="{platform}" count="{count}"/></unit>"#
        )
        .unwrap();
    }
    let (red, blue) = (at(0.3 * length_m, 900.0), at(0.3 * length_m, -900.0));
    let report = if kind == Kind::Bare {
        String::new()
    } else {
        format!(r#"<enemy type="T-72" count="{tanks}" at="HORNET"/>"#)
    };
    let tasks = match is_bare {
        true => r#"<attack-by-fire into="HORNET"/>"#,
        false => {
            r#"<move route="RED" to="BRAVO" speed="100 kt" mode="contour"/><attack-by-fire from="CAIRO" into="HORNET"/><return route="BLUE"/>"#
        }
    };
    write!(
        xml,
        r#"  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation>{report}</situation>
    <execution>{tasks}</execution>
    <signal net="A CO CMD"/>
    <overlay>
      <route name="RED">{home}; {red}; {bravo}</route>
      <route name="BLUE">{bravo}; {blue}; {home}</route>
      <holding-area name="BRAVO" at="{bravo}" radius="400 m"/>
      <battle-position name="CAIRO" at="{cairo}" radius="700 m"/>
      <engagement-area name="HORNET" at="{hornet}" radius="1000 m"/>
    </overlay>
  </opord>
  <umpire>
"#
    )
    .unwrap();

    let is_light = kind != Kind::Faults || chance.random_bool(0.6);
    if kind == Kind::Faults {
        let (victims, loss) = if is_light {
            (chance.random_range(0..=2), chance.random_range(0..=30))
        } else {
            (chance.random_range(3..=7), chance.random_range(0..=50))
        };
        writeln!(
            xml,
            r#"    <radio-loss time="{} s" rate="{loss}%"/>"#,
            chance.random_range(0..=1) * chance.random_range(0..400)
        )
        .unwrap();
        for _ in 0..victims {
            // The leader and the scouts matter most, so they suffer most.
            let (action, last) =
                (["kill", "mute"][chance.random_range(0..2)], [3, 8][chance.random_range(0..2)]);
            writeln!(
                xml,
                r#"    <{action} time="{} s" entity="A CO/{}"/>"#,
                chance.random_range(0..900),
                chance.random_range(1..=last)
            )
            .unwrap();
        }
    }
    let mission = Mission::new(xml + "  </umpire>\n</scenario>\n", terrain.clone()).seed(seed);
    Sortie { mission: if is_wild { make_wild(mission, home, way, chance) } else { mission }, is_light }
}
