//! Places, and the control measures that name them.
//!
//! A name means the measure in the same order's overlay, or else the one in the scenario's, or else the one in
//! any other order's.

use sortie_terrain::{LatLon, PlaceError};

use super::{Element, Names, Reader, Value};
use crate::text::spelling::{name_key, suggest, tidy};
use crate::text::{Mistake, Spot, quantity};
use crate::{Limits, Measure, MeasureKind, Shape};

const THINNEST_AIRSPACE_M: f64 = 15.0;
pub const MOST_CORNERS: usize = 500;
/// How long a chain of measures can be, each placed by the name of the next.
const MOST_LINKS: usize = 16;

pub const KINDS: [(&str, MeasureKind); 9] = [
    ("point", MeasureKind::Point),
    ("route", MeasureKind::Route),
    ("line", MeasureKind::Line),
    ("area", MeasureKind::Area),
    ("closed-area", MeasureKind::ClosedArea),
    ("holding-area", MeasureKind::HoldingArea),
    ("battle-position", MeasureKind::BattlePosition),
    ("engagement-area", MeasureKind::EngagementArea),
    ("landing-zone", MeasureKind::LandingZone),
];

/// Every order's control measures. Each is read when first needed, so they can name each other in any order.
#[derive(Default)]
pub struct Measures<'e> {
    all: Vec<Entry<'e>>,
    /// For each order, the indexes of its own measures.
    overlays: Vec<Names<usize>>,
    /// The scenario's own.
    common: Names<usize>,
    everywhere: Names<Vec<usize>>,
    /// The order whose text is being read.
    scope: Option<usize>,
    links: usize,
}

enum Entry<'e> {
    Unread { name: String, element: &'e Element, order: Option<usize> },
    BeingRead,
    Read(Option<Measure>),
}

impl<'e> Measures<'e> {
    fn add(&mut self, name: &str, entry: Entry<'e>) {
        let key = name_key(name);
        self.everywhere.0.entry(key).or_insert_with(|| (name.to_owned(), Vec::new())).1.push(self.all.len());
        self.all.push(entry);
    }
}

impl<'e> Reader<'e> {
    pub(super) fn gather_measures(&mut self, orders: &[&'e Element]) {
        for order in &self.reading.scenario.orders {
            let mut own = Names::default();
            for measure in &order.overlay {
                own.set(&measure.name, self.measures.all.len());
                self.measures.add(&measure.name, Entry::Read(Some(measure.clone())));
            }
            self.measures.overlays.push(own);
        }
        for order in orders {
            let mut own = Names::default();
            for element in order.all("overlay").flat_map(|overlay| &overlay.children) {
                let (at, order) = (self.measures.all.len(), self.measures.overlays.len());
                if let Some(name) = self.name(element.get("name"))
                    && own
                        .declare(&name, at, "a control measure named", &element.spot, &mut self.log)
                        .is_some()
                {
                    self.measures.add(&name.clone(), Entry::Unread { name, element, order: Some(order) });
                }
            }
            self.measures.overlays.push(own);
        }
    }

    /// Takes up the scenario's own measures, and gives the index and the element of each new one.
    pub(super) fn gather_common(&mut self, overlays: &[&'e Element]) -> Vec<(usize, &'e Element)> {
        for measure in &self.reading.scenario.overlay {
            self.measures.common.set(&measure.name, self.measures.all.len());
            self.measures.add(&measure.name, Entry::Read(Some(measure.clone())));
        }
        let mut new = Vec::new();
        for element in overlays.iter().flat_map(|overlay| &overlay.children) {
            let (at, what) = (self.measures.all.len(), "a control measure named");
            if let Some(name) = self.name(element.get("name"))
                && self.measures.common.declare(&name, at, what, &element.spot, &mut self.log).is_some()
            {
                self.measures.add(&name.clone(), Entry::Unread { name, element, order: None });
                new.push((at, element));
            }
        }
        new
    }

    pub(super) fn common_overlay(&mut self, new: Vec<(usize, &Element)>) {
        for (at, element) in new {
            let places = self.reading.places.len();
            let measure = self.measure(at, &element.spot);
            self.reading.scenario.overlay.extend(measure);
            // Another system's map can reach far beyond the terrain. Its orders draw again what they use.
            if element.is_foreign {
                self.reading.places.truncate(places);
            }
        }
    }

    /// Lays a frago's measures over those of the order at this index, for that order and its fragos alone.
    pub(super) fn redraw(&mut self, order: usize, frago: &'e Element) -> Vec<Measure> {
        let mut drawn = Names::default();
        let first = self.measures.all.len();
        for element in frago.all("overlay").flat_map(|overlay| &overlay.children) {
            if let Some(name) = self.name(element.get("name"))
                && drawn.declare(&name, (), "a control measure named", &element.spot, &mut self.log).is_some()
            {
                self.measures.overlays[order].set(&name, self.measures.all.len());
                self.measures.all.push(Entry::Unread { name, element, order: Some(order) });
            }
        }
        (first..self.measures.all.len()).filter_map(|at| self.measure(at, &frago.spot)).collect()
    }

    fn limits(&mut self, element: &Element) -> Limits {
        let limits = Limits {
            floor_agl_m: self.parsed(element.get("floor"), quantity::metres),
            ceiling_agl_m: self.positive(element.get("ceiling"), quantity::metres),
            active_from: self.moment(element.get("active-from")),
            active_until: self.moment(element.get("active-until")),
        };
        if let Some((ceiling_m, written)) = limits.ceiling_agl_m.zip(element.get("ceiling"))
            && ceiling_m < limits.floor_agl_m.unwrap_or(0.0) + THINNEST_AIRSPACE_M
        {
            let cure = format!("leave at least {THINNEST_AIRSPACE_M} m above the floor or the ground");
            self.log.add(&written.spot, "there is no room to fly under this ceiling", cure);
        }
        if let Some((from, until)) = limits.active_from.zip(limits.active_until)
            && self.is_before(until, from)
        {
            self.log.add(&element.spot, "this is active until before it begins", "swap the two times");
        }
        limits
    }

    /// Runs `read` with names meaning what they do in the order at this index.
    pub(super) fn within_order<T>(&mut self, order: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.measures.scope.replace(order);
        let result = read(self);
        self.measures.scope = outer;
        result
    }

    /// The measures of the order at this index, as written.
    pub(super) fn overlay(&mut self, order: usize, spot: &Spot) -> Vec<Measure> {
        let mut own: Vec<usize> = self.measures.overlays[order].0.values().map(|&(_, at)| at).collect();
        own.sort_unstable();
        own.into_iter().filter_map(|at| self.measure(at, spot)).collect()
    }

    fn measure(&mut self, at: usize, used_at: &Spot) -> Option<Measure> {
        match std::mem::replace(&mut self.measures.all[at], Entry::BeingRead) {
            Entry::Unread { name, element, order } if self.measures.links < MOST_LINKS => {
                self.measures.links += 1;
                let outer = std::mem::replace(&mut self.measures.scope, order);
                let shape = self.shape(element);
                self.measures.scope = outer;
                self.measures.links -= 1;
                let limits = self.limits(element);
                let kind = KINDS.iter().find(|&&(word, _)| word == element.name).map(|&(_, kind)| kind);
                self.measures.all[at] =
                    Entry::Read(kind.zip(shape).map(|(kind, shape)| Measure { name, kind, shape, limits }));
            }
            read @ Entry::Read(_) => self.measures.all[at] = read,
            _ => {
                let cause =
                    "control measures are placed by each other's names in a circle, or in too long a chain";
                self.log.add(used_at, cause, "write coordinates here");
            }
        }
        let Entry::Read(Some(measure)) = &self.measures.all[at] else { return None };
        self.mention(measure.shape.points().len(), used_at)?;
        let Entry::Read(measure) = &self.measures.all[at] else { return None };
        measure.clone()
    }

    fn shape(&mut self, element: &Element) -> Option<Shape> {
        let (at, radius) = (element.get("at"), element.get("radius"));
        match (element.name, &element.text) {
            (_, Some(text)) if at.or(radius).is_some() => {
                self.log.add(
                    &text.spot,
                    "this is placed twice, by its attributes and by its text",
                    "keep one of the two",
                );
            }
            ("route" | "line", Some(text)) => return self.line(text),
            ("route" | "line", None) => {
                self.lacks(element, "its places", "list them as its text, separated by ;")
            }
            ("point", Some(text)) => return self.place(text).map(Shape::Point),
            ("point", None) if at.is_some() => return self.place(at?).map(Shape::Point),
            ("point", None) => self.lacks(element, "its place", "add at=\"lat,lon\""),
            (_, Some(text)) => return self.polygon(text),
            (_, None) => {
                let (centre, radius_m) =
                    (at.and_then(|at| self.place(at)), self.positive(radius, quantity::metres));
                if at.and(radius).is_none() {
                    let missing = if at.is_some() { "its radius" } else { "its place" };
                    self.lacks(element, missing, "give it at and radius, or list its corners as its text");
                }
                return Some(Shape::Circle { centre: centre?, radius_m: radius_m? });
            }
        }
        None
    }

    fn line(&mut self, list: &Value) -> Option<Shape> {
        let points = self.places(list)?;
        if points.len() < 2 {
            self.log.add(&list.spot, "a route needs two places or more", "separate its places with ;");
        }
        Some(Shape::Line(points))
    }

    fn polygon(&mut self, list: &Value) -> Option<Shape> {
        let mut corners = self.places(list)?;
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        if !(3..=MOST_CORNERS).contains(&corners.len()) {
            let cause = format!("an area has 3 to {MOST_CORNERS} corners, and this has {}", corners.len());
            self.log.add(&list.spot, cause, "separate its corners with ; or give it at and radius");
            return None;
        }
        // Its sides are compared in pairs.
        self.mention(corners.len().pow(2) / 16, &list.spot)?;
        let polygon = Shape::Polygon(corners);
        if !polygon.is_simple() {
            self.log.add(
                &list.spot,
                "this area's sides cross, or it has no inside",
                "list its corners in order around it",
            );
            return None;
        }
        Some(polygon)
    }

    /// A place that repeats the one before it is dropped.
    pub(super) fn places(&mut self, list: &Value) -> Option<Vec<LatLon>> {
        let places: Vec<_> = list.items().map(|item| self.place(&item)).collect();
        let mut places: Vec<_> = places.into_iter().collect::<Option<_>>()?;
        places.dedup();
        Some(places)
    }

    /// Coordinates, or the centre of a named point or area.
    pub(super) fn place(&mut self, value: &Value) -> Option<LatLon> {
        Some(self.location(&value.only_item())?.shape.centre())
    }

    /// A named point or area, one place, or a list of corners.
    pub(super) fn area(&mut self, value: Option<&Value>) -> Option<Measure> {
        let value = value?.only_item();
        if value.text.contains(';') {
            return Some(Measure::new(tidy(&value.text), MeasureKind::Area, self.polygon(&value)?));
        }
        self.location(&value)
    }

    /// A named route, or a list of places.
    pub(super) fn route(&mut self, value: Option<&Value>) -> Option<Measure> {
        let value = value?.only_item();
        if value.text.contains(';') || (!self.is_named(&value) && value.text.parse::<LatLon>().is_ok()) {
            return Some(Measure::new(tidy(&value.text), MeasureKind::Route, self.line(&value)?));
        }
        self.named(&value, true)
    }

    pub(super) fn is_named(&self, value: &Value) -> bool {
        let Measures { overlays, everywhere, scope, .. } = &self.measures;
        everywhere.get(&value.text).is_some()
            || scope.is_some_and(|at| overlays[at].get(&value.text).is_some())
    }

    fn location(&mut self, value: &Value) -> Option<Measure> {
        if self.is_named(value) {
            return self.named(value, false);
        }
        let Value { text, spot } = value;
        match text.parse::<LatLon>() {
            Ok(place) => {
                self.mention(1, spot)?;
                self.reading.places.push((place, spot.clone()));
                Some(Measure::new(tidy(text), MeasureKind::Point, Shape::Point(place)))
            }
            Err(PlaceError::Unrecognised) if text.starts_with(char::is_alphabetic) && !text.contains(',') => {
                self.named(value, false)
            }
            Err(error) => {
                let hint = if text.contains('\n') { "; separate places with ;" } else { "" };
                self.log.add(spot, format!("\"{}\" is not a place", tidy(text)), format!("{error}{hint}"));
                None
            }
        }
    }

    fn named(&mut self, Value { text, spot }: &Value, wants_route: bool) -> Option<Measure> {
        let Measures { all, overlays, common, everywhere, scope, .. } = &self.measures;
        let wanted = if wants_route { "route" } else { "point or area" };
        let own = scope.and_then(|order| overlays[order].get(text)).or(common.get(text));
        let own = own.map(|&(_, at)| vec![at]);
        let Some(candidates) = own.or_else(|| Some(everywhere.get(text)?.1.clone())) else {
            let fits = |&at: &usize| match &all[at] {
                Entry::Unread { element, .. } => (element.name == "route") == wants_route,
                Entry::Read(Some(measure)) => (measure.kind == MeasureKind::Route) == wants_route,
                _ => false,
            };
            let known =
                everywhere.0.values().filter(|(_, all)| all.iter().any(fits)).map(|(name, _)| name.as_str());
            self.log.add_with(spot, || match known.clone().next() {
                Some(_) => Mistake::new(format!("no {wanted} is named \"{text}\""), suggest(text, known)),
                None => Mistake::new(
                    format!("no {wanted} is named \"{text}\""),
                    "draw it in an <overlay>, or write lat,lon",
                ),
            });
            return None;
        };
        let mut namesakes =
            candidates.into_iter().map(|at| self.measure(at, spot)).collect::<Option<Vec<_>>>()?;
        let measure = namesakes.pop()?;
        if namesakes.iter().any(|other| other.shape != measure.shape) {
            self.log.add(
                spot,
                format!("several orders draw \"{text}\", and differently"),
                "rename one, or write lat,lon",
            );
        } else if (measure.kind == MeasureKind::Route) != wants_route {
            self.log.add(
                spot,
                format!("{} is not a {wanted}", measure.name),
                format!("name a {wanted} here"),
            );
        } else {
            return Some(measure);
        }
        None
    }
}
