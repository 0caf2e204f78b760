//! Survey flights of unmanned aircraft, which share out targets and keep apart with no central node.
//!
//! - `controller`: the ground station. It draws the `map`, and the flight can do without it from then on.
//! - `board`: the copy of the map that each station keeps, and the `signal`s that keep the copies alike.
//! - `aircraft`: one aircraft's mind, with its task planner and its path planner.
//! - `flying`: the courses that an aircraft can fly, and the choice among them by the conflict solver.
//!
//! A tick here is a second of the exercise, and a point is metres east and north of the unit's home.

mod aircraft;
mod bits;
mod board;
mod controller;
mod flying;
mod map;
mod signal;
mod tour;

pub(super) use aircraft::Aircraft;
pub(super) use controller::Controller;
pub use controller::{Appraisal, Scheme};
pub use flying::{CATAPULT_MPS2, launch_sites};
pub(crate) use signal::Signal;

type Point = sortie_terrain::Offset;

/// The item with the least cost. Of equals, the first.
fn least<T>(items: impl IntoIterator<Item = T>, mut cost: impl FnMut(&T) -> f64) -> Option<T> {
    items.into_iter().map(|item| (cost(&item), item)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
