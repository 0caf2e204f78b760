//! Whether something is worth a message.
//!
//! Tell when δ·τ·Cmt > Cc + (1 − δ)·Cn. Each telling leaves τ at the share of words that get lost, so the
//! same rule says how often to repeat: what matters is said again on a bad net, and once on a good one.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Talk;

/// Cn, the cost of bothering the team with something that turns out not to matter.
const NUISANCE: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worth {
    /// τ, the chance that the others don't know.
    pub unknown: f64,
    /// δ, the chance that it matters.
    pub matters: f64,
    /// Cmt, the cost of their not knowing when it does. An ordinary message costs 1.
    pub stakes: f64,
}

impl Worth {
    /// News to everyone, and sure to matter.
    pub const fn certain(stakes: f64) -> Self {
        Self { unknown: 1.0, matters: 1.0, stakes }
    }

    pub(super) fn exceeds(self, message_cost: f64) -> bool {
        self.matters * self.unknown * self.stakes > message_cost + (1.0 - self.matters) * NUISANCE
    }
}

/// Cc, the cost of a message.
pub(super) fn message_cost(talk: Talk) -> f64 {
    match talk {
        Talk::Everything | Talk::Selective => 1.0,
        Talk::Silence => 8.0,
    }
}

/// A running estimate of the share of words that are lost.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Loss {
    missed: f64,
    sent: f64,
}

impl Default for Loss {
    fn default() -> Self {
        Self { missed: 0.1, sent: 3.0 }
    }
}

impl Loss {
    /// A word arrived, after `missed` others from the same speaker that did not.
    pub fn heard_after(&mut self, missed: u8) {
        const MEMORY: f64 = 0.95;
        let missed = f64::from(missed.min(4));
        *self = Self { missed: self.missed * MEMORY + missed, sent: self.sent * MEMORY + missed + 1.0 };
    }

    pub fn share(self) -> f64 {
        (self.missed / self.sent).clamp(0.01, 0.6)
    }
}
