//! The aircraft that a crew could run into.

use sortie_behaviors::interface::Neighbour;

use super::Body;
use super::index::Circle;
use super::seat::Seat;
use super::sensors::STALE_M;
use super::view::{Figure, View, Who};

const NEIGHBOUR_M: f64 = 600.0;
/// More aircraft of one sort than fit in the sky nearby. It bounds the work when other simulators send more.
const THRONG: usize = 256;
const MOST_NEIGHBOURS: usize = 14;
/// Two rotors this near have met.
const COLLISION_M: f64 = 10.0;
/// Half the time between two looks, and as much again.
const BLINK_S: f64 = 0.25;

impl Seat {
    /// Finds the aircraft that are nearest, or soon will be. Only a sweep looks for new ones.
    pub fn look_out(&mut self, at: usize, view: &View) {
        let body = &view.world.bodies[at];
        if self.percepts.swept || self.traffic.is_none() {
            find_traffic(at, view, self.traffic.get_or_insert_default());
        }
        let neighbours = &mut self.percepts.neighbours;
        for other in self.traffic.iter().flatten().filter_map(|&who| view.figure(who)) {
            let offset = body.scale.offset(body.at.place, other.at.place);
            if offset.norm_squared() < NEIGHBOUR_M * NEIGHBOUR_M && !other.destroyed {
                let (Figure { velocity, acceleration, .. }, above_m) =
                    (other, other.at.height_msl_m - body.at.height_msl_m);
                let neighbour = Neighbour { offset, above_m, velocity, acceleration };
                self.has_collided |= collides(body, &neighbour, other.climb_mps) && !other.frozen;
                neighbours.push(neighbour);
            }
        }
        if neighbours.len() > MOST_NEIGHBOURS {
            let urgency_m = |other: &Neighbour| {
                let distance_m = other.offset.norm();
                let closing_mps = (body.velocity - other.velocity).dot(&other.offset) / distance_m.max(1.0);
                distance_m - 4.0 * closing_mps.max(0.0)
            };
            neighbours.sort_by_cached_key(|other| urgency_m(other) as i32);
            neighbours.truncate(MOST_NEIGHBOURS);
        }
    }
}

fn find_traffic(at: usize, view: &View, traffic: &mut Vec<Who>) {
    let (body, own) = (&view.world.bodies[at], Who::Local(at as u32));
    traffic.clear();
    // It flies on for a second before the next sweep.
    let circle = Circle::new(body.at.place, NEIGHBOUR_M + STALE_M + body.velocity.norm());
    for group in view.world.index.groups().iter().filter(|group| group.sort.flies) {
        let near = group.near(&circle).into_iter().flatten().filter(|entry| circle.holds(entry.place));
        traffic.extend(near.map(|entry| entry.who).filter(|&who| who != own).take(THRONG));
    }
}

#[inline]
fn collides(body: &Body, other: &Neighbour, climb_mps: f64) -> bool {
    let apart = other.offset.push(other.above_m);
    let closing = (body.velocity - other.velocity).push(body.climb_mps - climb_mps);
    let could = apart.norm_squared() < 2.0 * (COLLISION_M * COLLISION_M + (closing * BLINK_S).norm_squared());
    could && !body.invulnerable && {
        let soonest_s = (apart.dot(&closing) / closing.norm_squared().max(1e-6)).clamp(-BLINK_S, BLINK_S);
        (apart - closing * soonest_s).norm() < COLLISION_M
    }
}
