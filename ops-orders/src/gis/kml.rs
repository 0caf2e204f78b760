//! KML's placemarks, in any folders.

use sortie_terrain::LatLon;

use super::{Feature, Geometry, position};
use crate::foreign::{Node, Notes};
use crate::text::{Log, Mistake, Spot, Tag};

pub const ROOT: &str = "kml";

pub fn read(root: Node, log: &mut Log, notes: &mut Notes) -> Vec<(Feature, Spot)> {
    for link in root.all("NetworkLink") {
        notes.add(&link.spot(), "a link to another file is not followed", "save its features in this file");
    }
    let feature = |placemark: Node| {
        let data = placemark
            .all("Data|SimpleData")
            .filter_map(|data| Some((data.attribute("name")?, data.own("value").or(data.text())?)));
        let properties = placemark.own("name").map(|name| ("name", name)).into_iter().chain(data);
        let drawn = placemark.all("Point|LineString|Polygon");
        let parts = drawn.filter_map(|node| log.keep(geometry(node).map_err(|it| node.spot().problem(it))));
        let properties = properties.map(|(name, value)| (name.into(), value.into())).collect();
        (Feature { properties, parts: parts.collect() }, placemark.spot())
    };
    root.all("Placemark").map(feature).collect()
}

fn geometry(node: Node) -> Result<Geometry, Mistake> {
    let text = node.child("outerBoundaryIs").unwrap_or(node).value("coordinates").unwrap_or_default();
    // Spaces separate the tuples, but people also put them after commas.
    let packed = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let tuple = |tuple: &str| {
        let mut numbers = tuple.split(',').map(|number| number.parse().ok());
        position(numbers.next().flatten(), numbers.next().flatten())
    };
    let points = packed.split_whitespace().map(tuple).collect::<Result<Vec<_>, _>>()?;
    Ok(match points[..] {
        [] => {
            return Err(Mistake::new(format!("this <{}> has no coordinates", node.name()), "draw it again"));
        }
        [first, ..] if node.is("Point") => Geometry::Point(first),
        _ if node.is("Polygon") => Geometry::Polygon(points, node.child("innerBoundaryIs").is_some()),
        _ => Geometry::Line(points),
    })
}

pub fn write(name: &str, features: &[Feature]) -> String {
    let coordinates = |points: &[LatLon]| {
        let tuples: Vec<_> =
            points.iter().map(|point| format!("{},{}", point.lon_deg, point.lat_deg)).collect();
        Tag::leaf("coordinates", tuples.join(" "))
    };
    let geometry = |part: &Geometry| match part {
        Geometry::Point(at) => coordinates(&[*at]).inside("Point"),
        Geometry::Line(points) => {
            Tag::new("LineString").child(Tag::leaf("tessellate", 1)).child(coordinates(points))
        }
        Geometry::Polygon(ring, _) => coordinates(ring).inside("Polygon/outerBoundaryIs/LinearRing"),
    };
    let placemark = |feature: &Feature| {
        let others = feature.properties.iter().filter(|(name, _)| name != "name");
        let data =
            others.map(|(name, value)| Tag::new("Data").with("name", name).child(Tag::leaf("value", value)));
        Tag::new("Placemark")
            .child(Tag::leaf("name", feature.get("name").unwrap_or_default()))
            .child(Tag::leaf("styleUrl", "#outline"))
            .child(Tag::new("ExtendedData").children(data))
            .children(feature.parts.iter().map(geometry))
    };
    // A filled area would hide the ground.
    let style = Tag::new("Style").with("id", "outline").child(Tag::leaf("fill", 0).inside("PolyStyle"));
    let document = Tag::new("Document")
        .child(Tag::leaf("name", name))
        .child(style)
        .children(features.iter().map(placemark));
    Tag::new(ROOT).with("xmlns", "http://www.opengis.net/kml/2.2").child(document).to_string()
}
