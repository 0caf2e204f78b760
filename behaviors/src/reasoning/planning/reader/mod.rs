//! Reads HDDL. `syntax` and `formula` are the part that it has in common with PDDL.

mod domain;
mod formula;
mod network;
mod problem;
mod syntax;

pub use syntax::SyntaxError;
