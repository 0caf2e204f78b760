//! A tactical graphic as a control measure, and circles in formats that have only corners.

use serde::{Deserialize, Serialize};
use sortie_terrain::{LatLon, Offset};

use super::{Notes, Symbol};
use crate::native::{MOST_CORNERS, Style};
use crate::text::{Spot, Tag};
use crate::{Measure, MeasureKind, Shape};

const CIRCLE_CORNERS: usize = 24;
/// An area that is drawn as one point reaches this far.
const POINT_AREA_M: f64 = 500.0;

/// How its file draws a graphic, which counts only where its symbol says nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Drawn {
    Route,
    Line,
    Area,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graphic {
    pub id: String,
    /// Its name is empty if it was given none.
    pub measure: Measure,
    pub spot: Spot,
}

impl Graphic {
    /// `None` if it has no place.
    pub fn new(
        (id, name, spot): (String, String, Spot),
        symbol: &Symbol,
        drawn: Drawn,
        mut points: Vec<LatLon>,
        notes: &mut Notes,
    ) -> Option<Self> {
        // These run from the tip of their arrow, and an axis of advance ends with a point that gives its width.
        if symbol.function.starts_with("GOLA") && points.len() > 2 {
            points.pop();
        }
        if ["GOLA", "GOLK"].iter().any(|arrow| symbol.function.starts_with(arrow)) {
            points.reverse();
        }
        points.dedup();
        let has_symbol = symbol.function.len() > 1 || symbol.function == "?";
        let kind = match (symbol.graphic_kind().filter(|&kind| kind != MeasureKind::Point), drawn) {
            _ if points.is_empty() => {
                notes.add(&spot, format!("the graphic \"{name}\" has no place"), "it is left out");
                return None;
            }
            (Some(MeasureKind::Route | MeasureKind::Line) | None, _) if points.len() == 1 => {
                MeasureKind::Point
            }
            (Some(kind), _) => kind,
            (None, Drawn::Route) if !has_symbol => MeasureKind::Route,
            (None, Drawn::Route | Drawn::Line) => MeasureKind::Line,
            (None, Drawn::Area) => MeasureKind::Area,
        };
        let shape = match kind {
            MeasureKind::Point => Shape::Point(points[0]),
            MeasureKind::Route | MeasureKind::Line => Shape::Line(points),
            _ => area(points).unwrap_or_else(|around| {
                let doubt =
                    format!("the sides of \"{name}\" cross, or it has more than {MOST_CORNERS} corners");
                notes.add(&spot, doubt, "the ground around its corners is used");
                around
            }),
        };
        Some(Self { id, measure: Measure::new(name, kind, shape), spot })
    }

    pub fn name(&self) -> &str {
        if self.measure.name.is_empty() { "unnamed" } else { &self.measure.name }
    }

    pub fn tag(&self, name: &str) -> Tag {
        Style::Exact.drawing(&Measure { name: name.into(), ..self.measure.clone() }).from(&self.spot)
    }
}

/// The area with these corners, or else one that covers them.
fn area(corners: Vec<LatLon>) -> Result<Shape, Shape> {
    let is_sound = |shape: &Shape| match shape {
        Shape::Polygon(corners) => (3..=MOST_CORNERS).contains(&corners.len()) && shape.is_simple(),
        _ => true,
    };
    let drawn = shape_of(corners);
    if is_sound(&drawn) {
        return Ok(drawn);
    }
    let scattered = Shape::Line(drawn.points().to_vec());
    let circle =
        Shape::Circle { centre: scattered.centre(), radius_m: scattered.radius_m().clamp(POINT_AREA_M, 1e6) };
    if drawn.points().len() < 3 {
        return Ok(circle);
    }
    Err(Some(Shape::Polygon(Shape::hull(drawn.points().iter().copied()))).filter(is_sound).unwrap_or(circle))
}

/// A shape's points. An area's go anticlockwise, and end where they began.
pub fn outline(shape: &Shape) -> Vec<LatLon> {
    let mut ring = match *shape {
        Shape::Point(_) | Shape::Line(_) => return shape.points().to_vec(),
        Shape::Polygon(ref corners) => corners.clone(),
        Shape::Circle { centre, radius_m } => (0..CIRCLE_CORNERS)
            .map(|at| libm::sincos(std::f64::consts::TAU * at as f64 / CIRCLE_CORNERS as f64))
            .map(|(north, east)| rounded(centre.moved(Offset::new(east, north) * radius_m), 1e9))
            .collect(),
    };
    ring.extend(ring.first().copied());
    ring
}

/// The area inside a ring: a circle if that is what [`outline`] drew, and otherwise a polygon.
pub fn shape_of(mut ring: Vec<LatLon>) -> Shape {
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    if ring.len() != CIRCLE_CORNERS {
        return Shape::Polygon(ring);
    }
    let nearer = |guess: LatLon| {
        guess.moved(ring.iter().map(|&corner| guess.offset_to(corner)).sum::<Offset>() / ring.len() as f64)
    };
    let centre = rounded(nearer(nearer(nearer(ring[0]))), 1e7);
    let radius_m = (centre.distance_m(ring[0]) * 10.0).round() / 10.0;
    let circle = Shape::Circle { centre, radius_m };
    let fits = outline(&circle).iter().zip(&ring).all(|(ideal, &corner)| ideal.distance_m(corner) < 0.5);
    if fits && radius_m > 0.0 { circle } else { Shape::Polygon(ring) }
}

fn rounded(place: LatLon, per_degree: f64) -> LatLon {
    let round = |degrees: f64| (degrees * per_degree).round() / per_degree;
    LatLon::new(round(place.lat_deg), round(place.lon_deg))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_comes_back_from_its_corners() {
        for (lat, lon, radius_m) in
            [(35.90739, -121.00042, 700.0), (-17.0, 179.999, 1524.0), (69.5, 19.0, 9000.0)]
        {
            let circle = Shape::Circle { centre: LatLon::new(lat, lon), radius_m };
            assert_eq!(shape_of(outline(&circle)), circle);
        }
    }
}
