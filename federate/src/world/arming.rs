//! Arming and refuelling points. Each member of such a unit keeps one pad, and they pool their stock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{ArmingPoint, ContactId, PadWord, Setting};
use sortie_behaviors::roles::{PadControl, PadState, level_spots};
use sortie_ops_orders::Class;
use sortie_terrain::{LatLon, Offset};

use super::view::contact_id;
use super::{Body, World};
use crate::record::What;

/// From a truck to the nearest that a helicopter lands.
const CLEARANCE_M: f64 = 25.0;
/// A helicopter this near a pad is on it.
const ON_PAD_M: f64 = 45.0;
/// From the first pad to where units wait, beyond the spread of the pads.
const BERTH_M: f64 = 600.0;
/// One that has not landed by then goes to the back of the queue.
const ARRIVAL_S: f64 = 240.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    id: ContactId,
    pads: Vec<Pad>,
    control: PadControl,
    /// Those that call for a pad, in the order in which they began to.
    callers: Vec<(usize, Turn)>,
    /// Where each unit of helicopters waits.
    berths: BTreeMap<usize, LatLon>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pad {
    truck: usize,
    /// Where the truck stood when the pad was laid, and the spot beside it.
    site: Option<(LatLon, LatLon)>,
    works: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Turn {
    Waiting,
    Called { pad: usize, until_s: f64 },
    OnPad { pad: usize, until_s: f64 },
    Dismissed,
}

impl Turn {
    fn pad(self) -> Option<usize> {
        if let Turn::Called { pad, .. } | Turn::OnPad { pad, .. } = self { Some(pad) } else { None }
    }
}

impl Point {
    /// Of the unit with these members, if any of them keeps a pad.
    pub fn of(members: std::ops::Range<usize>, bodies: &[Body], setting: &Setting) -> Option<Point> {
        let trucks = members.filter(|&at| setting.catalogue[bodies[at].platform].pad.is_some());
        let pads: Vec<_> = trucks.map(|truck| Pad { truck, site: None, works: true }).collect();
        let id = contact_id(bodies[pads.first()?.truck].id);
        Some(Point { id, pads, control: PadControl::default(), callers: Vec::new(), berths: BTreeMap::new() })
    }

    fn spot(&self, pad: usize) -> Option<LatLon> {
        self.pads[pad].site.map(|(_, spot)| spot)
    }

    fn working(&self) -> impl Iterator<Item = &Pad> {
        self.pads.iter().filter(|pad| pad.works)
    }

    /// What is not yet promised to anyone.
    fn stock(&self, bodies: &[Body]) -> usize {
        let held: usize = self.working().map(|pad| usize::from(bodies[pad.truck].arms.turnrounds)).sum();
        held.saturating_sub(self.callers.iter().filter(|(_, turn)| turn.pad().is_some()).count())
    }
}

impl World {
    /// Once a second.
    pub(super) fn work_arming_points(&mut self, setting: &Setting) {
        if self.arming_points.is_empty() {
            return;
        }
        let mut points = std::mem::take(&mut self.arming_points);
        let helicopters: Vec<usize> = (0..self.bodies.len())
            .filter(|&at| self.bodies[at].class == Class::Helicopter && self.bodies[at].is_alive())
            .collect();
        for &at in &helicopters {
            let percepts = &mut self.seats[at].percepts;
            (percepts.pad, percepts.arming_points) = (PadWord::Wait, Vec::new());
        }
        for point in &mut points {
            let mut causes = self.tend_pads(point, setting);
            causes.extend(self.take_calls(point, &helicopters));
            self.serve(point, setting);
            self.schedule(point, &helicopters, causes);
            self.answer(point, &helicopters, setting);
        }
        self.arming_points = points;
    }

    /// A pad works while its truck is alive and at rest. Gives what has changed.
    fn tend_pads(&mut self, point: &mut Point, setting: &Setting) -> Vec<String> {
        let mut causes = Vec::new();
        for number in 0..point.pads.len() {
            let truck = &self.bodies[point.pads[number].truck];
            let (place, works) = (truck.at.place, truck.is_working() && truck.velocity.norm() < 0.1);
            let has_moved =
                point.pads[number].site.is_none_or(|(stood, _)| stood.distance_m(place) > ON_PAD_M);
            if works && has_moved {
                point.pads[number].site = None;
                let is_free = |spot: LatLon| {
                    point.pads.iter().all(|pad| {
                        self.bodies[pad.truck].at.place.distance_m(spot) > CLEARANCE_M
                            && pad.site.is_none_or(|(_, other)| {
                                other.distance_m(spot) > Class::Helicopter.spacing_m()
                            })
                    })
                };
                let wanted = 2 * point.pads.len() + 2;
                let spots = level_spots(setting, place, Class::Helicopter, wanted.min(24), is_free);
                let nearest = spots.into_iter().min_by_key(|spot| spot.distance_m(place) as u64);
                point.pads[number].site = nearest.map(|spot| (place, spot));
                point.berths.clear();
            }
            if std::mem::replace(&mut point.pads[number].works, works) != works {
                causes.push(format!(
                    "the pad of {} {}",
                    truck.name,
                    if works { "works again" } else { "has failed" }
                ));
            }
            if !works || has_moved {
                let displaced = point.callers.iter_mut().filter(|(_, turn)| turn.pad() == Some(number));
                displaced.for_each(|(_, turn)| *turn = Turn::Waiting);
            }
        }
        causes
    }

    fn take_calls(&self, point: &mut Point, helicopters: &[usize]) -> Option<String> {
        let calls =
            |at: usize| self.bodies[at].is_alive() && self.seats[at].crew.calls_for_pad() == Some(point.id);
        point.callers.retain(|&(at, _)| calls(at));
        let is_new = |&at: &usize| calls(at) && point.callers.iter().all(|&(caller, _)| caller != at);
        let new: Vec<usize> = helicopters.iter().copied().filter(is_new).collect();
        point.callers.extend(new.iter().map(|&at| (at, Turn::Waiting)));
        new.first().map(|&at| format!("{} calls for a pad", self.radios.unit_name(self.bodies[at].unit)))
    }

    fn serve(&mut self, point: &mut Point, setting: &Setting) {
        let (now_s, mut late) = (self.now_s(), Vec::new());
        for index in 0..point.callers.len() {
            let (at, turn) = point.callers[index];
            let body = &self.bodies[at];
            let spot = turn.pad().and_then(|pad| point.spot(pad));
            let is_there = body.landed && spot.is_some_and(|spot| spot.distance_m(body.at.place) < ON_PAD_M);
            point.callers[index].1 = match turn {
                Turn::Called { pad, .. } if is_there => {
                    let figures = setting.catalogue[self.bodies[point.pads[pad].truck].platform].pad;
                    Turn::OnPad { pad, until_s: now_s + figures.map_or(0.0, |it| it.turnround_s) }
                }
                Turn::Called { until_s, .. } if now_s > until_s => {
                    late.push(at);
                    Turn::Waiting
                }
                Turn::OnPad { .. } if !is_there => Turn::Waiting,
                Turn::OnPad { until_s, .. } if now_s >= until_s => {
                    let fullest = point
                        .working()
                        .map(|pad| pad.truck)
                        .max_by_key(|&it| self.bodies[it].arms.turnrounds);
                    if let Some(truck) = fullest.filter(|&truck| self.bodies[truck].arms.turnrounds > 0) {
                        self.bodies[truck].arms.turnrounds -= 1;
                        self.bodies[at].replenish(setting);
                        self.record(Some(at), What::Serviced);
                    }
                    Turn::Dismissed
                }
                unchanged => unchanged,
            };
        }
        point.callers.sort_by_key(|(at, _)| late.contains(at));
    }

    /// Calls the next helicopters to the pads, and sends away those for whom there is no stock.
    fn schedule(&mut self, point: &mut Point, helicopters: &[usize], causes: Vec<String>) {
        let stock = point.stock(&self.bodies);
        let waiting = point.callers.iter_mut().filter(|(_, turn)| *turn == Turn::Waiting);
        waiting.skip(stock).for_each(|(_, turn)| *turn = Turn::Dismissed);
        let waiting = point.callers.iter().filter(|(_, turn)| *turn == Turn::Waiting);
        let waiting: Vec<usize> = waiting.map(|&(at, _)| at).collect();
        let state = |pad: usize| {
            let is_over = |&at: &usize| {
                point.spot(pad).is_some_and(|spot| spot.distance_m(self.bodies[at].at.place) < ON_PAD_M)
            };
            let is_promised = point.callers.iter().any(|(_, turn)| turn.pad() == Some(pad));
            match point.pads[pad].works {
                false => PadState::Failed,
                true if is_promised || helicopters.iter().any(is_over) => PadState::Taken,
                true => PadState::Free,
            }
        };
        let states: Vec<_> = (0..point.pads.len()).map(state).collect();
        let bookings = point.control.schedule(&states, &waiting);
        for (at, turn) in &mut point.callers {
            if let Some(booking) = bookings.iter().find(|booking| booking.aircraft == *at && booking.is_now) {
                *turn = Turn::Called { pad: booking.pad, until_s: self.now_s() + ARRIVAL_S };
            }
        }
        if !causes.is_empty() {
            let in_hand = point.callers.iter().filter_map(|&(at, turn)| Some((at, turn.pad()?)));
            let later = bookings.iter().filter(|booking| !booking.is_now).map(|it| (it.aircraft, it.pad));
            let mut pads: BTreeMap<_, _> =
                point.working().map(|pad| (self.bodies[pad.truck].name.to_string(), Vec::new())).collect();
            for (at, pad) in in_hand.chain(later) {
                pads.entry(self.bodies[point.pads[pad].truck].name.to_string())
                    .or_default()
                    .push(self.bodies[at].name.to_string());
            }
            let unit = self.radios.unit_name(self.bodies[point.pads[0].truck].unit).to_owned();
            self.record(None, What::PadsScheduled { unit, why: causes.join("; "), pads });
        }
    }

    fn answer(&mut self, point: &mut Point, helicopters: &[usize], setting: &Setting) {
        for &(at, turn) in &point.callers {
            self.seats[at].percepts.pad = match turn.pad().and_then(|pad| point.spot(pad)) {
                Some(spot) => PadWord::Land(spot),
                None if turn == Turn::Dismissed => PadWord::Dismissed,
                None => PadWord::Wait,
            };
        }
        let Some(first) = point.working().next().map(|pad| &self.bodies[pad.truck]) else { return };
        let (pads, turnrounds) = (point.working().count(), point.stock(&self.bodies));
        let turnround_s = setting.catalogue[first.platform].pad.map_or(0.0, |pad| pad.turnround_s);
        let spread_m = Class::Helicopter.spacing_m() * (point.pads.len() as f64).sqrt();
        for &at in helicopters.iter().filter(|&&at| self.bodies[at].force == first.force) {
            let (body, taken) = (&self.bodies[at], point.berths.len());
            let berth = *point.berths.entry(body.unit).or_insert_with(|| {
                // Each unit has a side of its own, from the one that faces the first's home.
                let out = first.at.place.offset_to(body.home).try_normalize(1.0).unwrap_or(Offset::y());
                let (sine, cosine) = libm::sincos(2.4 * taken as f64);
                let way = Offset::new(out.x * cosine - out.y * sine, out.x * sine + out.y * cosine);
                let room_m = Class::Helicopter.spacing_m() * (body.team.len() as f64).sqrt();
                let sides = [way, -way].map(|way| first.at.place.moved(way * (BERTH_M + spread_m + room_m)));
                sides.into_iter().find(|&it| setting.terrain.slope(it).is_some()).unwrap_or(first.at.place)
            });
            let name = self.radios.unit_name(first.unit).to_owned();
            self.seats[at].percepts.arming_points.push(ArmingPoint {
                id: point.id,
                name,
                berth,
                pads,
                turnround_s,
                turnrounds,
            });
        }
    }
}
