//! The geometry of control measures, and the places that a scenario names.

use geo::{Intersects, Polygon, Validation};
use sortie_terrain::{LatLon, Offset};

use crate::{Action, Measure, Order, Scenario, Shape, Task};

impl Shape {
    /// A line's points, a polygon's corners, or the one point or centre.
    pub fn points(&self) -> &[LatLon] {
        match self {
            Shape::Point(centre) | Shape::Circle { centre, .. } => std::slice::from_ref(centre),
            Shape::Line(points) | Shape::Polygon(points) => points,
        }
    }

    /// An area's centre lies inside it, even if it is concave. A line's is the mean of its points.
    pub fn centre(&self) -> LatLon {
        use geo::{Centroid, InteriorPoint};
        let Some((&first, others @ [_, ..])) = self.points().split_first() else {
            return self.points().first().copied().unwrap_or_default();
        };
        let inside =
            matches!(self, Shape::Polygon(_)).then(|| outline(first, self.points())).and_then(|outline| {
                outline
                    .centroid()
                    .filter(|centroid| outline.intersects(centroid))
                    .or_else(|| outline.interior_point())
            });
        let mean =
            || others.iter().map(|&point| first.offset_to(point)).sum::<Offset>() / (others.len() + 1) as f64;
        first.moved(inside.map_or_else(mean, |point| Offset::new(point.x(), point.y())))
    }

    /// How far the shape reaches from its [`centre`](Self::centre).
    pub fn radius_m(&self) -> f64 {
        self.circle().1
    }

    /// Its centre and its radius.
    pub fn circle(&self) -> (LatLon, f64) {
        if let Shape::Circle { centre, radius_m } = *self {
            return (centre, radius_m);
        }
        let centre = self.centre();
        (centre, self.points().iter().map(|&point| centre.distance_m(point)).fold(0.0, f64::max))
    }

    /// A point or a line contains nothing.
    pub fn contains(&self, place: LatLon) -> bool {
        match self {
            Shape::Point(_) | Shape::Line(_) => false,
            Shape::Circle { centre, radius_m } => centre.distance_m(place) <= *radius_m,
            Shape::Polygon(corners) => corners
                .first()
                .is_some_and(|&first| outline(first, corners).intersects(&on_map(first, place))),
        }
    }

    /// Whether a way through these points enters an area.
    pub(crate) fn is_crossed_by(&self, points: &[LatLon]) -> bool {
        use geo::{Distance, Euclidean};
        let Some(&origin) = self.points().first() else { return false };
        let way: geo::LineString = points.iter().map(|&point| on_map(origin, point)).collect();
        match self {
            Shape::Point(_) | Shape::Line(_) => false,
            Shape::Circle { radius_m, .. } => {
                Euclidean.distance(&geo::Point::new(0.0, 0.0), &way) < *radius_m
            }
            Shape::Polygon(corners) => outline(origin, corners).intersects(&way),
        }
    }

    /// The corners of the smallest convex area around some places.
    pub fn hull(places: impl IntoIterator<Item = LatLon>) -> Vec<LatLon> {
        let places: Vec<_> = places.into_iter().collect();
        let Some(&origin) = places.first() else { return places };
        let hull = geo::ConvexHull::convex_hull(&outline(origin, &places));
        hull.exterior().coords().skip(1).map(|corner| origin.moved(Offset::new(corner.x, corner.y))).collect()
    }

    /// False for a polygon whose sides cross, or that has no inside.
    pub fn is_simple(&self) -> bool {
        use geo::Area;
        let Shape::Polygon(corners) = self else { return true };
        let outline = corners.first().map(|&first| outline(first, corners));
        outline.is_some_and(|outline| outline.unsigned_area() >= 1.0 && outline.is_valid())
    }
}

/// In metres from `origin`, which also keeps a shape whole across the 180th meridian.
fn on_map(origin: LatLon, place: LatLon) -> geo::Coord {
    let offset = origin.offset_to(place);
    geo::Coord { x: offset.x, y: offset.y }
}

fn outline(origin: LatLon, corners: &[LatLon]) -> Polygon {
    Polygon::new(corners.iter().map(|&corner| on_map(origin, corner)).collect(), Vec::new())
}

impl Task {
    /// The places that the task names, in the order in which it comes to them.
    pub fn points(&self) -> Vec<LatLon> {
        if let Task::Unsupported { points, .. } = self {
            return points.clone();
        }
        let mut points: Vec<LatLon> = self.measures().flat_map(Measure::waypoints).collect();
        points.dedup();
        points
    }
}

impl Measure {
    /// A route's points, or the centre of anything else.
    pub fn waypoints(&self) -> Vec<LatLon> {
        match &self.shape {
            Shape::Line(points) => points.clone(),
            shape => vec![shape.centre()],
        }
    }
}

impl Order {
    /// Every place that the order names. Some come more than once.
    pub fn places(&self) -> Vec<LatLon> {
        let measures = self.overlay.iter().chain(self.enemy.iter().map(|report| &report.at));
        let drawn = measures.flat_map(|measure| measure.shape.points()).copied();
        self.tasks.iter().flat_map(Task::points).chain(drawn).collect()
    }
}

impl Scenario {
    /// Every place that the scenario names. Some come more than once.
    pub fn places(&self) -> Vec<LatLon> {
        let mut places: Vec<LatLon> =
            self.all_units().filter(|unit| unit.aboard.is_none()).map(|unit| unit.at).collect();
        places.extend(self.orders.iter().flat_map(Order::places));
        for (_, action) in &self.script {
            match action {
                Action::Move(_, place) => places.push(*place),
                Action::Frago(frago) => {
                    places.extend(frago.tasks.iter().flat_map(Task::points));
                    places.extend(frago.overlay.iter().flat_map(|measure| measure.shape.points()));
                }
                _ => {}
            }
        }
        places
    }

    /// The units that are there at the start, then those that the umpire adds.
    pub fn all_units(&self) -> impl Iterator<Item = &crate::Unit> {
        self.units.iter().chain(self.script.iter().flat_map(|(_, action)| match action {
            Action::Add(units) => units.as_slice(),
            _ => &[],
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polygon(origin: LatLon, corners_km: &[(f64, f64)]) -> Shape {
        Shape::Polygon(corners_km.iter().map(|&(x, y)| origin.moved(Offset::new(x, y) * 1000.0)).collect())
    }

    #[test]
    fn a_square_across_the_180th_meridian_keeps_its_shape() {
        let origin = LatLon::new(-17.0, 180.0);
        let square = polygon(origin, &[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]);
        assert!(square.centre().distance_m(origin) < 1.0);
        assert!((square.radius_m() - 1414.2).abs() < 1.0);
        assert!(square.contains(LatLon::new(-17.0, -179.995)));
        assert!(!square.contains(LatLon::new(-17.0, -179.98)));
    }

    #[test]
    fn the_centre_of_a_concave_area_is_inside_it() {
        let corners = [(0.0, 0.0), (5.0, 0.0), (5.0, 1.0), (1.0, 1.0), (1.0, 5.0), (0.0, 5.0)];
        let elbow = polygon(LatLon::new(36.0, -121.0), &corners);
        assert!(elbow.contains(elbow.centre()));
    }
}
