//! Scenarios, operations orders and the platform catalogue.

mod catalogue;
mod order;
mod scenario;
mod shape;
#[allow(dead_code)]
mod text;

pub use catalogue::*;
pub use order::*;
pub use scenario::*;
pub use text::{Mistake, Problem, Problems, Spot, quantity};
