//! Control measures that were drawn in a GIS.

use std::fs;

use sortie_ops_orders::{MeasureKind, Reading, Shape};
use sortie_terrain::LatLon;

use crate::{assert_one_problem, attack, read_all};

const KML: &str = r#"<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>
  <Placemark><name>RED</name><LineString><coordinates>-120.87, 35.94,0
     -120.97,35.9,0 </coordinates></LineString></Placemark>
  <Placemark><name>EA HORNET</name><MultiGeometry><Polygon><outerBoundaryIs><LinearRing>
    <coordinates>-121,35.9 -121,35.91 -121.01,35.91 -121,35.9</coordinates></LinearRing></outerBoundaryIs></Polygon></MultiGeometry></Placemark>
  <Placemark><name>TOWN</name><Point><coordinates>-121,36.2</coordinates></Point><ExtendedData><SchemaData>
    <SimpleData name="Kind">Closed area</SimpleData><SimpleData name="radius">2km</SimpleData>
    <SimpleData name="active_from">10 min</SimpleData></SchemaData></ExtendedData></Placemark>
</Folder></Document></kml>"#;

const GEOJSON: &str = r#"{"type": "FeatureCollection", "crs": {"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}, "features": [
  {"type": "Feature", "properties": {"Name": "RED", "kind": null}, "geometry": {"type": "LineString", "coordinates": [[-120.87, 35.94, 0], [-120.97, 35.9]]}},
  {"type": "Feature", "properties": {"name": "EA HORNET"}, "geometry": {"type": "MultiPolygon", "coordinates": [[[[-121, 35.9], [-121, 35.91], [-121.01, 35.91], [-121, 35.9]]]]}},
  {"type": "Feature", "properties": {"name": "TOWN", "kind": "closed-area", "radius": "2 km", "active-from": "10 min"}, "geometry": {"type": "Point", "coordinates": [-121, 36.2]}}
]}"#;

#[test]
fn kml_and_geojson_draw_the_same_measures() {
    let overlay = read_all(&[KML.into()]).scenario.overlay;
    assert_eq!(overlay, read_all(&[GEOJSON.into()]).scenario.overlay);
    let kinds: Vec<_> = overlay.iter().map(|measure| measure.kind).collect();
    assert_eq!(kinds, [MeasureKind::Route, MeasureKind::EngagementArea, MeasureKind::ClosedArea]);
    assert_eq!(overlay[2].shape, Shape::Circle { centre: LatLon::new(36.2, -121.0), radius_m: 2000.0 });
    assert!(overlay[2].limits.active_from.is_some());
}

#[test]
fn an_order_names_what_is_drawn_in_a_file_beside_it_or_after_it() {
    let folder = tempfile::TempDir::new().unwrap();
    let order = |overlay| {
        format!(r#"<opord id="1" to="A"><execution><move route="red"/></execution>{overlay}</opord>"#)
    };
    fs::write(folder.path().join("map.kml"), KML).unwrap();
    fs::write(folder.path().join("order.xml"), order(r#"<overlay src="map.kml"/>"#)).unwrap();
    for reading in
        [Reading::scenario(folder.path().join("order.xml")).unwrap(), read_all(&[order(""), GEOJSON.into()])]
    {
        assert_eq!(reading.scenario.orders[0].tasks[0].points()[1], LatLon::new(35.9, -120.97));
    }
}

#[test]
fn measures_come_back_from_a_gis_as_they_went() {
    let reading = attack();
    let drawn = &reading.scenario.orders[0].overlay;
    for text in [reading.to_kml(), reading.to_geojson()] {
        assert_eq!(read_all(&[text]).scenario.overlay[..drawn.len()], drawn[..]);
    }
}

#[test]
fn a_layer_that_cannot_be_understood_says_where_and_why() {
    for (text, place, words) in [
        (GEOJSON.replace("OGC:1.3:CRS84", "EPSG::32610"), "map:1", "WGS 84"),
        (GEOJSON.replace("[-121, 36.2]", "[36.2, -121]"), "map:4", "longitude first"),
        (GEOJSON.replace("closed-area", "closed-arae"), "map:4", "did you mean \"closed-area\""),
        (GEOJSON.replace("\"2 km\"", "2000"), "map:4", "has no unit"),
        (GEOJSON.replace("]]]]}},", "]]]]}}"), "map:4", "broken JSON"),
        (format!("{{\"features\": {}", "[".repeat(100_000)), "map:1", "recursion limit"),
        (KML.replace("-121,36.2", "west"), "map:6", "not numbers"),
    ] {
        assert_one_problem(Reading::from_text("map", &text), place, words);
    }
}
