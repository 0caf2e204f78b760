//! A* over a square lattice laid along the line between a route's ends.
//!
//! Nodes are looked at only when the search reaches them, and their number bounds its work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hazards::{EXPOSED, Hazards};
use crate::coordinates::{Offset, length_m};

const MOVES: [[i32; 2]; 8] = [[1, 0], [1, 1], [1, -1], [0, 1], [0, -1], [-1, 1], [-1, -1], [-1, 0]];
/// The most nodes from the line between the ends to the lattice's side, in a widened search.
const MOST_ASIDE: f64 = 30.0;

pub(super) struct Lattice {
    ends: [Offset; 2],
    /// One step towards the goal.
    ahead: Offset,
    /// The steps from the start to the goal.
    steps: i32,
    /// The nodes beyond each end, and on each side.
    room: [i32; 2],
}

#[derive(Clone, Copy)]
struct Node {
    cost: f64,
    /// What a metre costs here, once that is known. It is infinite off the terrain.
    rate: Option<f32>,
    /// The index of the move that led here.
    came_by: u8,
    settled: bool,
}

impl Lattice {
    /// Longer routes take longer steps, so that the work grows only as the length does.
    pub fn step_m(direct_m: f64) -> f64 {
        (1.5 * direct_m.sqrt()).max(60.0).max(direct_m / 300.0)
    }

    /// How far from the straight line the first search looks.
    pub fn room_m(direct_m: f64) -> f64 {
        300.0 + 0.35 * direct_m
    }

    pub fn new(ends: [Offset; 2], widening: f64) -> Self {
        let direct_m = length_m(ends[1] - ends[0]);
        let aside_m = Self::room_m(direct_m) * widening;
        let step_m = Self::step_m(direct_m).max(if widening > 1.0 { aside_m / MOST_ASIDE } else { 0.0 });
        let steps = (direct_m / step_m).round().max(1.0);
        // Ends that are nearer than a step apart keep their own places; see `place`.
        let ahead = (ends[1] - ends[0]) * (1.0 / steps).max(0.7 * step_m / direct_m);
        let beyond_m = if widening > 1.0 { aside_m } else { 0.4 * aside_m };
        Self {
            ends,
            ahead,
            steps: steps as i32,
            room: [beyond_m, aside_m].map(|room_m| (room_m / step_m).ceil() as i32),
        }
    }

    pub fn own_step_m(&self) -> f64 {
        length_m(self.ahead)
    }

    fn place(&self, [along, aside]: [i32; 2]) -> Offset {
        if [along, aside] == [self.steps, 0] {
            return self.ends[1];
        }
        self.ends[0]
            + self.ahead * f64::from(along)
            + Offset::new(-self.ahead.y, self.ahead.x) * f64::from(aside)
    }

    fn index(&self, [along, aside]: [i32; 2]) -> Option<usize> {
        let [beyond, side] = self.room;
        let inside = (-beyond..=self.steps + beyond).contains(&along) && aside.abs() <= side;
        inside.then(|| ((along + beyond) * (2 * side + 1) + aside + side) as usize)
    }

    /// The ends of the cheapest path, and its corners.
    pub fn cheapest_path(&self, hazards: &Hazards) -> Option<Vec<Offset>> {
        let (start, goal) = ([0, 0], [self.steps, 0]);
        let unreached = Node { cost: f64::INFINITY, rate: None, came_by: 0, settled: false };
        let mut nodes = vec![unreached; self.index([self.steps + self.room[0], self.room[1]])? + 1];
        let rate = |node: &mut Node, place| {
            let look = || {
                hazards.is_seen(place).map_or(f64::INFINITY, |seen| if seen { 1.0 + EXPOSED } else { 1.0 })
            };
            f64::from(*node.rate.get_or_insert_with(|| look() as f32))
        };
        nodes[self.index(start)?].cost = 0.0;
        // The bits of a positive float sort as the float does.
        let mut frontier = BinaryHeap::from([(Reverse(0_u32), start)]);
        while let Some((_, at)) = frontier.pop() {
            if at == goal {
                return self.corners(&nodes);
            }
            let (node, here) = (&mut nodes[self.index(at)?], self.place(at));
            if std::mem::replace(&mut node.settled, true) {
                continue;
            }
            let (cost, rate_here) = (node.cost, rate(node, here));
            for (came_by, step) in (0..).zip(MOVES) {
                let to = [at[0] + step[0], at[1] + step[1]];
                let Some(next) = self.index(to).map(|index| &mut nodes[index]).filter(|next| !next.settled)
                else {
                    continue;
                };
                let there = self.place(to);
                let mut cost = cost + length_m(there - here) * 0.5 * (rate_here + rate(next, there));
                if cost < next.cost {
                    cost += hazards.toll(here, there);
                }
                if cost < next.cost {
                    (next.cost, next.came_by) = (cost, came_by);
                    let estimate = cost + length_m(self.ends[1] - there);
                    frontier.push((Reverse((estimate as f32).to_bits()), to));
                }
            }
        }
        None
    }

    fn corners(&self, nodes: &[Node]) -> Option<Vec<Offset>> {
        let (mut at, mut heading, mut corners) = ([self.steps, 0], None, Vec::new());
        while at != [0, 0] {
            let step = MOVES[usize::from(nodes[self.index(at)?].came_by)];
            // With a single step between the ends, the goal may lie off the lattice, so that no run is straight.
            if heading.replace(step) != Some(step) || self.steps == 1 {
                corners.push(self.place(at));
            }
            at = [at[0] - step[0], at[1] - step[1]];
        }
        corners.push(self.ends[0]);
        corners.reverse();
        Some(corners)
    }
}
