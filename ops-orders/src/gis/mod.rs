//! Overlays as a GIS draws them: KML and GeoJSON, in and out.
//!
//! Both are lists of features. A feature's properties have the names of a control measure's attributes.

pub mod geojson;
pub mod kml;

use std::collections::{BTreeMap, BTreeSet};

use sortie_terrain::LatLon;

use crate::foreign::{Namer, Notes, Symbol, clean, outline, shape_of};
use crate::native::{KINDS, Style};
use crate::text::spelling::{keyword, name_key, same_word};
use crate::text::{Log, Mistake, Spot, Tag};
use crate::{Action, Measure, MeasureKind, Reading, Shape, Task};

const ATTRIBUTES: [&str; 5] = ["radius", "floor", "ceiling", "active-from", "active-until"];
/// The kind of a feature that only shows where a unit starts.
const UNIT: &str = "unit";
/// A name that starts with one of these words needs no `kind`.
const PREFIXES: [(&str, MeasureKind); 8] = [
    ("BP", MeasureKind::BattlePosition),
    ("ABF", MeasureKind::BattlePosition),
    ("EA", MeasureKind::EngagementArea),
    ("HA", MeasureKind::HoldingArea),
    ("LZ", MeasureKind::LandingZone),
    ("PZ", MeasureKind::LandingZone),
    ("ROZ", MeasureKind::ClosedArea),
    ("PL", MeasureKind::Line),
];

pub enum Geometry {
    Point(LatLon),
    Line(Vec<LatLon>),
    /// Its outer ring, and whether it has holes.
    Polygon(Vec<LatLon>, bool),
}

#[derive(Default)]
pub struct Feature {
    pub properties: Vec<(String, String)>,
    pub parts: Vec<Geometry>,
}

impl Feature {
    fn get(&self, property: &str) -> Option<&str> {
        let values = self.properties.iter().filter(|(name, _)| same_word(name, property));
        values.map(|(_, value)| value.trim()).find(|value| !value.is_empty())
    }

    /// `None` leaves it to the geometry.
    fn kind(&self, name: &str) -> Result<Option<MeasureKind>, Mistake> {
        if let Some(kind) = self.get("kind") {
            return keyword(kind, "a kind of control measure", &KINDS).map(Some);
        }
        let coded = self.get("sidc").and_then(|code| Symbol::read(code).graphic_kind());
        let word = name.split([' ', '-', '_']).next().unwrap_or_default();
        let prefixed = PREFIXES.iter().find(|(prefix, _)| prefix.eq_ignore_ascii_case(word)).map(|row| row.1);
        let is_line = matches!(self.parts[..], [Geometry::Line(_), ..]);
        let is_bare_point =
            matches!(self.parts[..], [Geometry::Point(_), ..]) && self.get("radius").is_none();
        Ok(coded.or(prefixed).filter(|&kind| {
            !is_bare_point && is_line == matches!(kind, MeasureKind::Route | MeasureKind::Line)
        }))
    }
}

/// Both formats put longitude first.
fn position(lon_deg: Option<f64>, lat_deg: Option<f64>) -> Result<LatLon, Mistake> {
    match lat_deg.zip(lon_deg) {
        Some((lat, lon)) if lat.abs() <= 90.0 && lon.abs() <= 180.0 => Ok(LatLon::new(lat, lon)),
        Some((lat, lon)) => Err(Mistake::new(
            format!("{lon},{lat} is not a longitude and a latitude"),
            "save the layer in WGS 84 (EPSG:4326), with longitude first",
        )),
        None => Err(Mistake::new("these coordinates are not numbers", "write longitude,latitude in degrees")),
    }
}

/// As an `<overlay>`.
pub fn overlay(features: Vec<(Feature, Spot)>, log: &mut Log, notes: &mut Notes) -> Tag {
    let (mut overlay, mut namer) = (Tag::new("overlay"), Namer::default());
    for (feature, spot) in
        features.iter().filter(|(it, _)| !it.get("kind").is_some_and(|kind| same_word(kind, UNIT)))
    {
        let given = feature.get("name").or(feature.get("title")).and_then(clean);
        let wanted = given.as_deref().unwrap_or("unnamed");
        let Some(kind) = log.keep(feature.kind(wanted).map_err(|mistake| spot.problem(mistake))) else {
            continue;
        };
        if feature.parts.is_empty() {
            notes.add(spot, format!("\"{wanted}\" has no geometry"), "it is left out");
        }
        for part in &feature.parts {
            let name = namer.unique(wanted);
            if given.as_ref() != Some(&name) {
                notes.add(
                    spot,
                    format!("this feature has no name of its own, so it is \"{name}\""),
                    "name it",
                );
            }
            if matches!(part, Geometry::Polygon(_, true)) {
                notes.add(spot, format!("\"{name}\" has holes"), "they are taken as part of it");
            }
            let has_radius = matches!(part, Geometry::Point(_)) && feature.get("radius").is_some();
            let (usual, shape) = match part {
                Geometry::Point(at) if has_radius => (MeasureKind::Area, Shape::Point(*at)),
                Geometry::Point(at) => (MeasureKind::Point, Shape::Point(*at)),
                Geometry::Line(points) => (MeasureKind::Route, Shape::Line(points.clone())),
                Geometry::Polygon(ring, _) => (MeasureKind::Area, shape_of(ring.clone())),
            };
            let stated = ATTRIBUTES.into_iter().filter(|&attribute| attribute != "radius" || has_radius);
            let drawing = Style::Exact.drawing(&Measure::new(name, kind.unwrap_or(usual), shape)).from(spot);
            overlay
                .children
                .push(stated.fold(drawing, |tag, attribute| tag.maybe(attribute, feature.get(attribute))));
        }
    }
    overlay
}

impl Reading {
    /// Where the units start, every control measure, and the places that tasks give in line.
    fn features(&self) -> Vec<Feature> {
        let scenario = &self.scenario;
        let orders = scenario.orders.iter().map(|order| (&order.id, &order.overlay, &order.tasks));
        let fragos = scenario.script.iter().filter_map(|(_, action)| match action {
            Action::Frago(frago) => Some((&frago.id, &frago.overlay, &frago.tasks)),
            _ => None,
        });
        let mut measures: Vec<(String, &Measure)> =
            scenario.overlay.iter().map(|it| (it.name.clone(), it)).collect();
        for (id, overlay, tasks) in orders.chain(fragos) {
            let used = overlay.iter().chain(tasks.iter().flat_map(Task::measures));
            let is_inline =
                |measure: &Measure| measure.name.contains(';') || measure.name.parse::<LatLon>().is_ok();
            measures.extend(used.map(|it| (if is_inline(it) { id.clone() } else { it.name.clone() }, it)));
        }
        let (mut namer, mut drawn) = (Namer::default(), BTreeMap::<_, BTreeSet<_>>::new());
        measures
            .retain(|(_, it)| drawn.entry(name_key(&it.name)).or_default().insert(format!("{:?}", it.shape)));
        let units = scenario.all_units().map(|unit| Feature {
            properties: vec![("name".into(), unit.name.clone()), ("kind".into(), UNIT.into())],
            parts: vec![Geometry::Point(unit.at)],
        });
        measures
            .into_iter()
            .map(|(name, measure)| feature(&namer.unique(&name), measure))
            .chain(units)
            .collect()
    }

    pub fn to_kml(&self) -> String {
        kml::write(&self.scenario.name, &self.features())
    }

    pub fn to_geojson(&self) -> String {
        geojson::write(&self.features())
    }
}

fn feature(name: &str, measure: &Measure) -> Feature {
    let drawing = Style::Exact.drawing(measure);
    let limits = ATTRIBUTES[1..].iter().filter_map(|&attribute| Some((attribute, drawing.get(attribute)?)));
    let properties = [("name", name), ("kind", drawing.name)].into_iter().chain(limits);
    let geometry = match measure.shape {
        Shape::Point(at) => Geometry::Point(at),
        Shape::Line(_) => Geometry::Line(outline(&measure.shape)),
        Shape::Circle { .. } | Shape::Polygon(_) => Geometry::Polygon(outline(&measure.shape), false),
    };
    Feature {
        properties: properties.map(|(name, value)| (name.into(), value.into())).collect(),
        parts: vec![geometry],
    }
}
