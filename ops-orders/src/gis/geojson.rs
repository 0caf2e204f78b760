//! GeoJSON's features.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use sortie_terrain::LatLon;

use super::{Feature, Geometry, position};
use crate::text::{Log, Mistake, Problem, Source, Spot};

pub fn read(source: &Arc<Source>, log: &mut Log) -> Result<Vec<(Feature, Spot)>, Problem> {
    let text = &source.text;
    let root: Value = serde_json::from_str(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let mistake =
            Mistake::new(format!("broken JSON: {error}"), "check the commas, quotes and brackets here");
        source.spot(line..line + 1).problem(mistake)
    })?;
    let top = source.spot(0..1);
    let system = root["crs"]["properties"]["name"].as_str();
    if let Some(system) =
        system.filter(|name| !["CRS84", ":4326", ":4979"].iter().any(|it| name.ends_with(it)))
    {
        let cause = format!("the coordinates are in {system}");
        return Err(top.problem(Mistake::new(cause, "save the layer in WGS 84 (EPSG:4326)")));
    }
    let features = match (root["features"].as_array(), root["type"] == "Feature") {
        (Some(features), _) => features.as_slice(),
        (None, true) => std::slice::from_ref(&root),
        (None, false) => {
            return Err(top.problem(Mistake::new("this JSON has no features", "save the layer as GeoJSON")));
        }
    };
    // The parser keeps no positions, but each feature has this word once.
    let mut spots = text.match_indices("\"Feature\"").map(|(at, word)| source.spot(at..at + word.len()));
    let feature = |feature: &Value| {
        let (spot, mut parts) = (spots.next().unwrap_or_else(|| top.clone()), Vec::new());
        log.keep(add_parts(&feature["geometry"], &mut parts).map_err(|mistake| spot.problem(mistake)))?;
        let given =
            feature["properties"].as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let properties = given.map(|(name, value)| {
            (name.clone(), value.as_str().map_or_else(|| value.to_string(), Into::into))
        });
        Some((Feature { properties: properties.collect(), parts }, spot))
    };
    Ok(features.iter().filter_map(feature).collect())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn add_parts(geometry: &Value, parts: &mut Vec<Geometry>) -> Result<(), Mistake> {
    let point = |numbers: &Value| position(numbers[0].as_f64(), numbers[1].as_f64());
    let points = |list: &Value| items(list).iter().map(point).collect::<Result<Vec<_>, _>>();
    let (kind, coordinates) = (geometry["type"].as_str().unwrap_or_default(), &geometry["coordinates"]);
    if kind == "GeometryCollection" || geometry.is_null() {
        return items(&geometry["geometries"]).iter().try_for_each(|part| add_parts(part, parts));
    }
    let (kind, each) = kind
        .strip_prefix("Multi")
        .map_or((kind, std::slice::from_ref(coordinates)), |it| (it, items(coordinates)));
    for part in each {
        parts.push(match kind {
            "Point" => Geometry::Point(point(part)?),
            "LineString" => Geometry::Line(points(part)?),
            "Polygon" => Geometry::Polygon(points(&part[0])?, items(part).len() > 1),
            _ => {
                return Err(Mistake::new(
                    format!("\"{kind}\" is not a geometry"),
                    "draw a Point, a LineString or a Polygon",
                ));
            }
        });
    }
    Ok(())
}

/// A feature to a line.
pub fn write(features: &[Feature]) -> String {
    let pair = |point: &LatLon| [point.lon_deg, point.lat_deg];
    let pairs = |points: &[LatLon]| points.iter().map(pair).collect::<Vec<_>>();
    let line = |feature: &Feature| {
        let geometry = feature.parts.first().map(|part| match part {
            Geometry::Point(at) => json!({"type": "Point", "coordinates": pair(at)}),
            Geometry::Line(points) => json!({"type": "LineString", "coordinates": pairs(points)}),
            Geometry::Polygon(ring, _) => json!({"type": "Polygon", "coordinates": [pairs(ring)]}),
        });
        let properties: Map<_, _> =
            feature.properties.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        json!({"type": "Feature", "properties": properties, "geometry": geometry}).to_string()
    };
    let lines: Vec<_> = features.iter().map(line).collect();
    format!("{{\"type\": \"FeatureCollection\", \"features\": [\n{}\n]}}\n", lines.join(",\n"))
}
