//! Values as a person would type them.

use sortie_terrain::LatLon;

use crate::native::KINDS;
use crate::text::{Mistake, Tag, quantity};
use crate::{Limits, Measure, Moment, Shape};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Exact,
    /// Places are rounded to 0.1 m and always spelled alike, so that two trees can be compared.
    Comparable,
}

impl Style {
    pub fn place(self, place: LatLon) -> String {
        match self {
            Style::Exact => format!("{},{}", place.lat_deg, place.lon_deg),
            Style::Comparable => place.to_string(),
        }
    }

    pub fn places(self, places: &[LatLon]) -> String {
        places.iter().map(|&place| self.place(place)).collect::<Vec<_>>().join("; ")
    }

    pub fn moment(self, moment: Moment) -> String {
        match moment {
            Moment::SecondsIn(seconds) => TIME.write(seconds),
            Moment::At(time) => time.to_string(),
        }
    }

    /// As an element of an `<overlay>`.
    pub fn drawing(self, Measure { name, kind, shape, limits }: &Measure) -> Tag {
        let Limits { floor_agl_m, ceiling_agl_m, active_from, active_until } = *limits;
        let named = Tag::new(word(&KINDS, *kind)).with("name", name);
        let placed = match shape {
            Shape::Point(at) => named.with("at", self.place(*at)),
            Shape::Circle { centre, radius_m } => {
                named.with("at", self.place(*centre)).with("radius", DISTANCE.write(*radius_m))
            }
            Shape::Line(points) | Shape::Polygon(points) => named.text(self.places(points)),
        };
        placed
            .maybe("floor", floor_agl_m.map(|metres| DISTANCE.write(metres)))
            .maybe("ceiling", ceiling_agl_m.map(|metres| DISTANCE.write(metres)))
            .maybe("active-from", active_from.map(|moment| self.moment(moment)))
            .maybe("active-until", active_until.map(|moment| self.moment(moment)))
    }
}

/// The first word for a choice.
pub fn word<T: PartialEq>(choices: &[(&'static str, T)], choice: T) -> &'static str {
    choices.iter().find(|(_, known)| *known == choice).map_or("", |(word, _)| word)
}

/// How a quantity is read, and the units that it can be written in, with their sizes.
pub struct Units(fn(&str) -> Result<f64, Mistake>, &'static [(&'static str, f64)]);

pub const DISTANCE: Units = Units(quantity::metres, &[(" m", 1.0), (" km", 1000.0), (" ft", 0.3048)]);
pub const TIME: Units = Units(quantity::seconds, &[(" s", 1.0), (" min", 60.0), (" h", 3600.0)]);
pub const SPEED: Units =
    Units(quantity::metres_per_second, &[(" m/s", 1.0), (" kt", quantity::KNOT_MPS), (" km/h", 1.0 / 3.6)]);
pub const SHARE: Units = Units(quantity::share, &[("%", 0.01)]);
pub const ANGLE: Units = Units(quantity::degrees, &[(" deg", 1.0)]);
pub const FREQUENCY: Units = Units(quantity::hertz, &[(" Hz", 1.0), (" MHz", 1e6)]);

impl Units {
    /// In the unit that gives the shortest number which reads back exactly.
    pub fn write(&self, amount: f64) -> String {
        let Self(read, units) = self;
        let spellings = units.iter().flat_map(|&(unit, size)| {
            [1e1, 1e6].map(|scale| (((amount / size * scale).round() / scale).to_string(), unit))
        });
        let exact = spellings.filter(|(number, unit)| read(&format!("{number}{unit}")) == Ok(amount));
        let shortest = exact.min_by_key(|(number, _)| number.len() + usize::from(number.contains('.')));
        let (number, unit) = shortest.unwrap_or(((amount / units[0].1).to_string(), units[0].0));
        number + unit
    }
}
