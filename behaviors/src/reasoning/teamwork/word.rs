//! What teammates say to each other.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Abilities, Rank, RoleId};

/// Says which of two cues is the later, whoever gave them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub serial: u32,
    pub leader: Rank,
}

impl Stamp {
    pub fn supersedes(self, other: Stamp) -> bool {
        (self.serial, Reverse(self.leader)) > (other.serial, Reverse(other.leader))
    }
}

/// The team's joint commitment: who leads, what is being done, and who does which part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    pub stamp: Stamp,
    /// The stamp of the cue that brought the plan in.
    pub edition: Stamp,
    /// An index into the plan, or `None` when there is nothing to do.
    pub step: Option<u16>,
    /// By rank.
    pub roles: Vec<RoleId>,
}

/// Something that the team may need to know.
pub trait Fact: Clone {
    /// Whether whoever has heard `self` has no more need of `other`.
    fn covers(&self, other: &Self) -> bool;
}

/// Every word carries the speaker's whole standing, so any one that gets through repairs what was missed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word<P, F> {
    pub from: Rank,
    /// Counts the speaker's words, so that listeners can tell how many they miss.
    pub count: u8,
    pub cue: Cue,
    pub has_plan: bool,
    pub done: bool,
    pub abilities: Abilities,
    pub withdrawn: bool,
    /// Who must answer.
    pub asks: Vec<Rank>,
    /// Whom the leader has left out.
    pub absent: Vec<Rank>,
    /// Who has been seen destroyed.
    pub lost: Vec<Rank>,
    pub plan: Option<Arc<P>>,
    pub facts: Vec<F>,
}
