//! What an agent makes of its percepts: a bounded picture of contacts, clustered into groups.

mod group;
mod picture;

pub use group::{Formation, Group};
pub use picture::{News, Picture, Track};
