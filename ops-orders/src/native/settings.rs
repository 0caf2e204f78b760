//! What holds for a whole scenario: its start, terrain, catalogue, weather and agreements.

use std::ops::Range;
use std::path::Path;

use sortie_terrain::Geoid;

use super::{Element, Names, Reader, Value};
use crate::text::spelling::{keyword, same_word, tidy};
use crate::text::{Mistake, Source, quantity};
use crate::{Agreement, Catalogue, Doctrine, Environment, Force, Light, Moment, Net, TerrainSource};

pub const SIDES: [(&str, Force); 3] =
    [("friendly", Force::FRIENDLY), ("opposing", Force::OPPOSING), ("neutral", Force::NEUTRAL)];
pub const LIGHTS: [(&str, Light); 5] = [
    ("day", Light::Day),
    ("twilight", Light::Twilight),
    ("dawn", Light::Twilight),
    ("dusk", Light::Twilight),
    ("night", Light::Night),
];
/// A capture's times are 32 bits of seconds since 1970.
pub const START_SECONDS: Range<i64> = 0..4_200_000_000;
pub const LAST_FORCE_ID: u16 = 30;
const STRONGEST_WIND_MPS: f64 = 60.0;
/// The real geoid stays within 110 m of the ellipsoid.
const MOST_SEPARATION_M: f64 = 200.0;

impl Reader<'_> {
    pub(super) fn settings(&mut self, root: &Element, folder: &Path) {
        let file_name =
            || Some(Path::new(&root.spot.source.name).file_stem()?.to_string_lossy().into_owned());
        let name = root.get("name").map(|name| tidy(&name.text));
        self.reading.scenario.name = name.or_else(file_name).unwrap_or_default();
        self.reading.scenario.start = self.parsed(root.get("start"), |text| match text.parse()? {
            Moment::At(time) if START_SECONDS.contains(&time.as_second()) => Ok(time),
            _ => Err(Mistake::new(
                format!("\"{text}\" is not a date from 1970 to 2102"),
                "write it like 2030-05-14T06:30Z or 140630Z MAY 30",
            )),
        });
        self.terrain(root, folder);
        if let Some(src) = root.child("catalogue").and_then(|catalogue| catalogue.get("src"))
            && let Some(source) = self.log.keep(Source::open(&src.path_from(folder), Some(&src.spot)))
        {
            self.reading.catalogue_path = Some(src.path_from(folder));
            self.reading.scenario.catalogue = Catalogue::changed_by(&source, &mut self.log);
        }
        if let Some(src) = root.child("doctrine").and_then(|doctrine| doctrine.get("src"))
            && let Some(source) = self.log.keep(Source::open(&src.path_from(folder), Some(&src.spot)))
        {
            self.reading.scenario.doctrine =
                Some(Doctrine { file: source.name.clone(), text: source.text.clone() });
        }
        if let Some(environment) = root.child("environment") {
            self.reading.scenario.environment = self.environment(environment);
        }
        if let Some(agreement) = root.child("agreement") {
            self.reading.scenario.agreement = self.agreement(agreement);
        }
        for hostility in root.all("hostility") {
            self.hostility(hostility);
        }
        let mut names = Names::default();
        for net in root.all("net") {
            let frequency_hz =
                self.positive(net.get("frequency"), quantity::hertz).unwrap_or_default().round() as u64;
            if let Some(name) = self.name(net.get("name")) {
                names.declare(&name, (), "a net named", &net.spot, &mut self.log);
                self.reading.scenario.nets.push(Net { name, frequency_hz });
            }
        }
    }

    fn terrain(&mut self, root: &Element, folder: &Path) {
        let mut terrain = TerrainSource::default();
        let mut stated_geoid = None;
        let has_several = root.all("terrain").nth(1).is_some();
        for element in root.all("terrain") {
            if let Some(geoid) = self.parsed(element.get("geoid"), geoid)
                && *stated_geoid.get_or_insert(geoid) != geoid
            {
                self.log.add(
                    &element.spot,
                    "this geoid differs from the one above",
                    "state one geoid for all the terrain",
                );
            }
            terrain.outside_is_sea |=
                self.keyword(element.get("outside"), "what can lie outside", &[("sea", ())]).is_some();
            let Some(src) = element.get("src") else { continue };
            let built_in = ["flat", "demo"].into_iter().find(|name| name.eq_ignore_ascii_case(&src.text));
            if let Some(name) = built_in.filter(|_| has_several) {
                let cure = format!("keep one <terrain>, or write ./{name} for a folder of that name");
                self.log.add(
                    &src.spot,
                    format!("the built-in terrain \"{name}\" cannot be joined to other terrain"),
                    cure,
                );
            }
            terrain.paths.push(built_in.map_or_else(|| src.path_from(folder), Into::into));
            self.reading.terrain_spots.push(src.spot.clone());
        }
        self.reading.scenario.terrain = TerrainSource { geoid: stated_geoid.unwrap_or_default(), ..terrain };
    }

    fn environment(&mut self, element: &Element) -> Environment {
        let usual = Environment::default();
        let wind = |text: &str| match quantity::metres_per_second(text)? {
            speed if speed <= STRONGEST_WIND_MPS => Ok(speed),
            _ => Err(Mistake::new(
                format!("nothing flies in a wind of {text}"),
                format!("keep it to {STRONGEST_WIND_MPS} m/s"),
            )),
        };
        Environment {
            visibility_m: self
                .positive(element.get("visibility"), quantity::metres)
                .unwrap_or(usual.visibility_m),
            light: self.keyword(element.get("light"), "a kind of light", &LIGHTS).unwrap_or(usual.light),
            wind_mps: self.parsed(element.get("wind"), wind).unwrap_or(usual.wind_mps),
            wind_from_deg: self.parsed(element.get("wind-from"), bearing).unwrap_or(usual.wind_from_deg),
        }
    }

    fn agreement(&mut self, element: &Element) -> Agreement {
        let usual = Agreement::default();
        let mut figure = |name, parse, usual| self.positive(element.get(name), parse).unwrap_or(usual);
        let seconds: fn(&str) -> _ = quantity::seconds;
        Agreement {
            heartbeat_s: figure("heartbeat", seconds, usual.heartbeat_s),
            transmitter_heartbeat_s: figure("transmitter-heartbeat", seconds, usual.transmitter_heartbeat_s),
            moving_aircraft_expiry_s: figure("aircraft-expiry", seconds, usual.moving_aircraft_expiry_s),
            other_expiry_s: figure("expiry", seconds, usual.other_expiry_s),
            position_threshold_m: figure("position-threshold", quantity::metres, usual.position_threshold_m),
            attitude_threshold_deg: figure(
                "attitude-threshold",
                quantity::degrees,
                usual.attitude_threshold_deg,
            ),
        }
    }

    fn hostility(&mut self, element: &Element) -> Option<()> {
        let (one, other) = (self.combatant(element.get("between")), self.combatant(element.get("and")));
        let answers = [("yes", true), ("no", false), ("true", true), ("false", false)];
        let hostile = self.keyword(element.get("hostile"), "an answer", &answers).unwrap_or(true);
        let (one, other) = (one?, other?);
        let exceptions = &mut self.reading.scenario.hostility.exceptions;
        if one == other {
            self.log.add(
                &element.spot,
                "a force is never hostile to itself",
                "give one part of it another <force id>",
            );
        } else if exceptions.iter().any(|&(a, b, _)| (a, b) == (one, other) || (b, a) == (one, other)) {
            self.log.add(
                &element.spot,
                "the hostility of these two forces is already stated",
                "remove one of the two",
            );
        } else {
            exceptions.push((one, other, hostile));
        }
        Some(())
    }

    /// A force, by its side or its id, that can fight.
    fn combatant(&mut self, value: Option<&Value>) -> Option<Force> {
        let force = if value?.text.starts_with(|c: char| c.is_ascii_digit()) {
            Force(self.number(value, "a force id", LAST_FORCE_ID)? as u8)
        } else {
            self.keyword(value, "a side", &SIDES)?
        };
        if force.is_neutral() {
            self.log.add(
                &value?.spot,
                "a neutral force is never hostile",
                "name a friendly or an opposing force",
            );
        }
        Some(force)
    }
}

fn geoid(text: &str) -> Result<Geoid, Mistake> {
    if same_word(text, "egm96") {
        return Ok(Geoid::Egm96);
    } else if same_word(text, "none") {
        return Ok(Geoid::Constant(0.0));
    }
    let (sign, size) = text.strip_prefix(['-', '−']).map_or((1.0, text), |size| (-1.0, size));
    let size = size.parse().ok().or_else(|| quantity::metres(size).ok());
    size.filter(|size| (0.0..=MOST_SEPARATION_M).contains(size))
        .map(|size| Geoid::Constant(sign * size))
        .ok_or_else(|| {
            let cure = format!("write egm96, none, or a height within {MOST_SEPARATION_M} m such as -32 m");
            Mistake::new(format!("\"{text}\" is not a geoid"), cure)
        })
}

/// Degrees, which a bearing may leave unsaid, or a point of the compass.
fn bearing(text: &str) -> Result<f64, Mistake> {
    let points = [
        ("north", 0.0),
        ("north-east", 45.0),
        ("east", 90.0),
        ("south-east", 135.0),
        ("south", 180.0),
        ("south-west", 225.0),
        ("west", 270.0),
        ("north-west", 315.0),
    ];
    if text.starts_with(char::is_alphabetic) {
        keyword(text, "a bearing", &points)
    } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
        quantity::degrees(&format!("{text} deg"))
    } else {
        quantity::degrees(text)
    }
}
