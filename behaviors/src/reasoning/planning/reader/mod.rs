//! Reads HDDL, and PDDL, which is HDDL without tasks.

mod domain;
mod formula;
mod network;
mod problem;
mod syntax;

pub use syntax::SyntaxError;
