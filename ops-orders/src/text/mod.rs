//! What every format that people type shares: files, spelling, quantities, times, and saying what is wrong.

mod problem;
pub mod quantity;
mod source;
pub(crate) mod spelling;
mod tag;
mod time;
pub(crate) mod xml;

pub(crate) use problem::Log;
pub use problem::{Mistake, Problem, Problems};
pub use source::{Source, Spot};
pub(crate) use tag::Tag;
