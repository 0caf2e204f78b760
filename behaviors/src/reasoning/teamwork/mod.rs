//! STEAM: a general model of teamwork, which knows nothing of what the team does.
//!
//! A team works through a plan, one team operator at a time. Each member keeps its own [`Team`], and the
//! copies are held together only by [`Word`]s, any of which may be lost:
//!
//! - **Starting.** The leader gives a [`Cue`]. Where the stakes call for it, members confirm; one who never
//!   answers is left out, and is taken back when heard again.
//! - **Ending.** A member who has done its part, or learns a fact that matters, tells the team.
//! - **Roles** combine in a [`Constraint`], which the leader monitors and repairs.
//! - **Succession.** A silent leader is questioned, and then succeeded by the next in rank.
//! - **Selectivity** decides what is worth saying, and how often.

mod leading;
mod roles;
mod selectivity;
mod speaking;
mod team;
#[cfg(test)]
mod tests;
mod word;

pub use leading::Verdict;
pub use roles::{Abilities, Constraint, Role, RoleId, TeamOperator};
pub use selectivity::Worth;
pub use team::{Change, Team};
pub use word::{Cue, Fact, Stamp, Word};

/// A member's place in the order of succession, from 0.
pub type Rank = u8;
