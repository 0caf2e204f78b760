//! What is sound as text, but probably not what was meant. None of it stops a run.

use std::collections::BTreeMap;

use sortie_terrain::LatLon;

use crate::foreign::Notes;
use crate::text::{Mistake, Problem};
use crate::{Force, Measure, MeasureKind, Order, Reading, Shape, Task, Unit};

/// A place farther than this from the rest of its exercise is suspect.
const THEATRE_M: f64 = 500_000.0;
/// The exercise is where most of so many places are.
const SAMPLE: usize = 32;
/// Crews turn for home with this share of their fuel unless they are told otherwise.
const USUAL_BINGO: f64 = 0.2;
/// A way is looked at in steps this long.
const STEP_M: f64 = 200.0;
/// So many pairs of a leg and a closed area are compared. An exercise has far fewer.
const MOST_COMPARISONS: usize = 200_000;

/// The places that one might have been meant for: with its numbers swapped, or with a sign lost.
pub fn slips(LatLon { lat_deg: lat, lon_deg: lon }: LatLon) -> impl Iterator<Item = LatLon> {
    let slips = [(lon, lat), (lat, -lon), (-lat, lon), (-lat, -lon), (-lon, lat), (lon, -lat)];
    slips.into_iter().filter(|(lat, _)| lat.abs() <= 90.0).map(|(lat, lon)| LatLon::new(lat, lon))
}

impl Reading {
    /// About the orders and the places from these indexes on.
    pub(crate) fn add_doubts(&self, (first_order, first_place): (usize, usize), notes: &mut Notes) {
        self.stray_places(first_place, notes);
        let units: BTreeMap<_, _> =
            self.scenario.all_units().map(|unit| (unit.name.as_str(), unit)).collect();
        let force_of = |order: &Order| Some(units.get(order.units().next()?)?.force);
        let ordered = self
            .scenario
            .orders
            .iter()
            .flat_map(|order| order.overlay.iter().map(|it| (it, force_of(order))));
        let drawn = self.scenario.overlay.iter().map(|measure| (measure, None)).chain(ordered);
        let closed: Vec<_> = drawn.filter(|(measure, _)| measure.kind == MeasureKind::ClosedArea).collect();
        let (mut talkers, mut budget) = (BTreeMap::new(), MOST_COMPARISONS);
        for (at, order) in self.scenario.orders.iter().enumerate() {
            let Some(spot) = self.order_spots.get(&order.id) else { continue };
            let mut doubt = |doubt: String, advice| {
                (at >= first_order).then(|| notes.add(spot, format!("{}: {doubt}", order.id), advice));
            };
            if let Some((first, channel)) = self.shares_net(order, &mut talkers) {
                doubt(
                    format!("{} and {first} both talk on {channel}", order.to),
                    "they will jam each other; give each its own net",
                );
            }
            for (route, area) in crossings(order, force_of(order), &closed, &mut budget) {
                doubt(
                    format!("{route} goes through the closed area {area}"),
                    "the unit goes around it while it is closed",
                );
            }
            for unit in order.units().filter_map(|name| units.get(name)) {
                self.out_of_range(order, unit)
                    .for_each(|it| doubt(it, "move the position nearer, or leave it to the commander"));
                if let Some(shortage) = self.short_of_fuel(order, unit) {
                    doubt(shortage, "shorten the way, or start the unit nearer");
                }
            }
        }
    }

    fn stray_places(&self, first: usize, notes: &mut Notes) {
        let sample =
            || self.places.iter().step_by(self.places.len().div_ceil(SAMPLE).max(1)).map(|(place, _)| *place);
        let company = |place: &LatLon| sample().filter(|other| other.distance_m(*place) < THEATRE_M).count();
        // Among equals a unit's place is believed, since those are read first.
        let Some(centre) = sample().rev().max_by_key(company) else { return };
        let is_near = |place: &LatLon| place.distance_m(centre) < THEATRE_M;
        for (place, spot) in self.places.iter().skip(first).filter(|(place, _)| !is_near(place)) {
            if let Some(meant) = slips(*place).find(is_near) {
                let far_km = place.distance_m(centre) / 1000.0;
                let doubt = format!("{place:.5} is {far_km:.0} km from the rest: did you mean {meant:.5}?");
                notes.add(spot, doubt, "latitude and longitude may be swapped; south and west are negative");
            }
        }
    }

    /// The unit that already talks where this order's does, and on what.
    fn shares_net<'a>(
        &self,
        order: &'a Order,
        talkers: &mut BTreeMap<String, &'a str>,
    ) -> Option<(&'a str, String)> {
        let net = order.net.as_ref().filter(|_| order.units().count() == 1)?;
        let agreed = self.scenario.nets.iter().find(|agreed| agreed.name == *net);
        let named = format!("the net {net}");
        let channel =
            agreed.map_or(named.clone(), |agreed| format!("{} MHz", agreed.frequency_hz as f64 / 1e6));
        let first = *talkers.entry(channel.clone()).or_insert(&order.to);
        (first != order.to)
            .then(|| (first, if agreed.is_some() { format!("{named}, at {channel}") } else { named }))
    }

    fn out_of_range(&self, order: &Order, unit: &Unit) -> impl Iterator<Item = String> {
        let reaches =
            unit.members.iter().map(|member| self.scenario.catalogue.reach_m(member.platform, false));
        let reach_m = reaches.fold(0.0, f64::max);
        order.tasks.iter().filter_map(move |task| {
            let Task::AttackByFire { from: Some(from), into, .. } = task else { return None };
            let range_m = from.shape.centre().distance_m(into.shape.centre());
            (range_m - from.shape.radius_m() > reach_m).then(|| {
                let (range_km, reach_km) = (range_m / 1000.0, reach_m / 1000.0);
                format!(
                    "{} is out of range of {}: it is {range_km:.1} km away, and {} can fire {reach_km:.1} km",
                    from.name, into.name, unit.name
                )
            })
        })
    }

    /// It counts straight legs alone, so a real flight needs more.
    fn short_of_fuel(&self, order: &Order, unit: &Unit) -> Option<String> {
        let platforms = unit.members.iter().map(|member| &self.scenario.catalogue[member.platform]);
        let aircraft = platforms.filter(|platform| platform.class.flies()).map(|platform| platform.mobility);
        let mobility = aircraft.min_by(|one, other| one.endurance_s.total_cmp(&other.endurance_s))?;
        let (mut here, mut seconds) = (unit.at, 0.0);
        for (at, task) in order.tasks.iter().enumerate() {
            let (speed_mps, goes_home) = match task {
                Task::Move { pace, .. } => (pace.speed_mps, false),
                Task::Return { pace, .. } => (pace.speed_mps, true),
                Task::AttackByFire { .. } => (None, at + 1 == order.tasks.len()),
                Task::Reconnoitre { pace, .. } => (pace.speed_mps, at + 1 == order.tasks.len()),
                Task::Lift(lift) => (lift.pace.speed_mps, false),
                // What the rest will cost is not known from their places.
                _ => break,
            };
            let mut points = task.points();
            if let Task::AttackByFire { from: Some(_), .. } = task {
                points.truncate(1);
            }
            for point in points.into_iter().chain(goes_home.then_some(unit.at)) {
                seconds += std::mem::replace(&mut here, point).distance_m(point)
                    / speed_mps.unwrap_or(mobility.cruise_mps);
            }
        }
        let usable_s = mobility.endurance_s * (1.0 - order.bingo_fuel.unwrap_or(USUAL_BINGO));
        // Another simulator's ship could be anywhere.
        (seconds > usable_s && unit.at != LatLon::default()).then(|| {
            let (needed, usable) = (seconds / 60.0, usable_s / 60.0);
            format!("{} has too little fuel: the way takes {needed:.0} min, and it has {usable:.0} min above bingo", unit.name)
        })
    }

    /// Ordered routes whose points are on the terrain, but which cross a hole in it.
    pub fn routes_over_gaps(&self, on_terrain: impl Fn(LatLon) -> bool) -> Vec<Problem> {
        let gap = |leg: &[LatLon]| {
            let way = leg[0].offset_to(leg[1]);
            let steps = (way.norm() / STEP_M).min(1000.0) as u32;
            (1..steps)
                .map(|step| leg[0].moved(way * f64::from(step) / f64::from(steps)))
                .find(|&at| !on_terrain(at))
        };
        let gaps = self.scenario.orders.iter().flat_map(|order| {
            routes(order).filter_map(move |route| {
                let at = route.shape.points().windows(2).find_map(gap)?;
                let doubt = format!("{}: {} leaves the terrain at {at:.4}", order.id, label(route));
                let advice = "add the missing tile, or declare open sea with outside=\"sea\"";
                Some(Problem::new(self.order_spots.get(&order.id).cloned(), Mistake::new(doubt, advice)))
            })
        });
        gaps.take(20).collect()
    }
}

fn routes(order: &Order) -> impl Iterator<Item = &Measure> {
    order.tasks.iter().flat_map(Task::measures).filter(|measure| measure.kind == MeasureKind::Route)
}

fn label(route: &Measure) -> String {
    if route.name.contains(';') { "a route".into() } else { format!("the route {}", route.name) }
}

/// Each of the order's routes that goes through an area that is closed to its force, and that area.
fn crossings(
    order: &Order,
    force: Option<Force>,
    closed: &[(&Measure, Option<Force>)],
    budget: &mut usize,
) -> Vec<(String, String)> {
    let mut crossings = Vec::new();
    for route in routes(order) {
        for (area, _) in closed.iter().filter(|(_, owner)| owner.is_none() || *owner == force) {
            let cost = route.shape.points().len() * area.shape.points().len().div_ceil(8);
            let Some(left) = budget.checked_sub(cost) else { return crossings };
            *budget = left;
            let crossing = (label(route), area.name.clone());
            if matches!(&route.shape, Shape::Line(points) if area.shape.is_crossed_by(points))
                && !crossings.contains(&crossing)
            {
                crossings.push(crossing);
            }
        }
    }
    crossings
}
