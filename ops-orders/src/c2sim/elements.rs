//! The pieces of C2SIM 1.0.1 that exports and reports share, with their children in the schema's order.

use sortie_terrain::LatLon;

use crate::text::Tag;
use crate::{DisType, Platform};

pub const NAMESPACE: &str = "http://www.sisostds.org/schemas/C2SIM/1.1";
pub const VERSION: &str = "1.0.1";

pub fn coordinate(place: LatLon, height_msl_m: Option<f64>) -> Tag {
    Tag::new("GeodeticCoordinate")
        .children(height_msl_m.map(|height_m| Tag::leaf("AltitudeMSL", format!("{height_m:.1}"))))
        .child(Tag::leaf("Latitude", place.lat_deg))
        .child(Tag::leaf("Longitude", place.lon_deg))
        .inside("Location")
}

pub fn location(place: LatLon) -> Tag {
    coordinate(place, None)
}

pub fn state(contents: impl IntoIterator<Item = Tag>) -> Tag {
    Tag::new("PhysicalState").children(contents).inside("CurrentState")
}

pub fn symbol(code: String) -> Tag {
    Tag::leaf("SIDCString", code).inside("EntityType/APP6-SIDC")
}

/// The schema's fields are signed bytes.
pub fn dis_type(DisType([kind, domain, country, category, subcategory, specific, extra]): DisType) -> Tag {
    let byte = |name, field: u16| Tag::leaf(name, field as i8);
    let fields = [
        byte("DISCategory", category),
        Tag::leaf("DISCountry", country),
        byte("DISDomain", domain),
        byte("DISExtra", extra),
        byte("DISKind", kind),
        byte("DISSpecific", specific),
        byte("DISSubCategory", subcategory),
    ];
    Tag::new("DISEntityType").children(fields).inside("EntityType")
}

/// What it is published as, and what the catalogue calls it.
pub fn types(platform: &Platform, published: DisType) -> [Tag; 2] {
    [dis_type(published), Tag::leaf("EntityTypeString", &platform.name).inside("EntityType/NamedEntityType")]
}

/// A body that goes from one unit to another.
pub fn addressed(body: &'static str, from: &str, to: &str) -> Tag {
    Tag::new(body).child(Tag::leaf("FromSender", from)).child(Tag::leaf("ToReceiver", to))
}
