//! What the pages draw, as JSON. A place is `[lat, lon]`.

use serde_json::{Value, json};
use sortie_behaviors::roles::Backbrief;
use sortie_ops_orders::{Catalogue, Measure, Order, PlatformId, Shape, Task};
use sortie_terrain::{Bounds, LatLon};

/// To about a tenth of a metre.
pub fn place(at: LatLon) -> [f64; 2] {
    [at.lat_deg, at.lon_deg].map(|degrees| (degrees * 1e6).round() / 1e6)
}

pub fn corners(bounds: Bounds) -> [[f64; 2]; 2] {
    [bounds.south_west, bounds.north_east].map(place)
}

pub fn platforms(catalogue: &Catalogue) -> Value {
    let described = (0..).map(PlatformId).zip(&catalogue.platforms).map(|(id, platform)| {
        json!({
            "name": platform.name, "class": platform.class, "dis_type": platform.dis_type.0,
            "seats": platform.seats, "unmanned": platform.unmanned,
            "ground_reach_m": catalogue.reach_m(id, false), "air_reach_m": catalogue.reach_m(id, true),
        })
    });
    described.collect()
}

/// Its overlay, and the places that its tasks give in line.
pub fn measures_of(order: &Order) -> impl Iterator<Item = &Measure> {
    order.overlay.iter().chain(order.tasks.iter().flat_map(Task::measures))
}

pub fn measure(measure: &Measure) -> Value {
    let (shape, radius_m) = match measure.shape {
        Shape::Point(_) => ("point", 0.0),
        Shape::Line(_) => ("line", 0.0),
        Shape::Circle { radius_m, .. } => ("circle", radius_m),
        Shape::Polygon(_) => ("polygon", 0.0),
    };
    let points: Vec<_> = measure.shape.points().iter().copied().map(place).collect();
    json!({"name": measure.name, "kind": measure.kind, "shape": shape, "points": points, "radius_m": radius_m})
}

pub fn plan(order: &Order, backbrief: &Backbrief) -> Value {
    let stands = backbrief.stands.iter().filter(|stand| stand.is_chosen);
    let stands = stands.map(|it| json!({"name": it.name, "at": place(it.centre), "radius_m": it.radius_m}));
    let track: Vec<_> = backbrief.track.iter().map(|&(time_s, at)| (time_s.round(), place(at))).collect();
    json!({
        "order": order.id, "unit": order.to, "text": backbrief.text,
        "track": track, "stands": stands.collect::<Value>(),
    })
}
