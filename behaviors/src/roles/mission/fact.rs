//! What one crew can tell the others.

use serde::{Deserialize, Serialize};

use super::Account;
use crate::interface::{Contact, ContactId};
use crate::reasoning::teamwork::{self, Rank};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fact {
    Seen(Vec<Contact>),
    /// The target has lived through this many of one crew's missiles.
    Survived {
        target: ContactId,
        by: Rank,
        missiles: u8,
    },
    /// The speaker is down to bingo fuel.
    Bingo,
    /// What the speaker has begun to do.
    Doing(String),
    Account(Rank, Account),
}

impl teamwork::Fact for Fact {
    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Fact::Seen(told), Fact::Seen(mine)) => mine
                .iter()
                .all(|mine| told.iter().any(|told| told.id == mine.id && told.destroyed >= mine.destroyed)),
            (Fact::Account(told, _), Fact::Account(mine, _)) => told == mine,
            _ => self == other,
        }
    }
}
