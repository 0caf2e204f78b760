//! Whether the exercise runs, as its manager has said and the wall clock has reached.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Ask, Request};

/// Of changes that wait for their time, the earliest are kept.
const MOST_PENDING: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Running,
    /// Time stands still, and heartbeats go on.
    Frozen,
    /// For good.
    Terminated,
}

#[derive(Default)]
pub struct Schedule {
    phase: Phase,
    pending: BTreeMap<Timestamp, Phase>,
}

impl Schedule {
    /// The operator's word, which stands until the manager's next.
    pub fn freeze(&mut self, frozen: bool) {
        if self.phase != Phase::Terminated {
            self.phase = if frozen { Phase::Frozen } else { Phase::Running };
        }
    }

    /// Takes on a request to start or stop the whole simulation, and says whether this was one.
    pub fn handle(&mut self, request: &Request, now: Timestamp) -> bool {
        let (at, phase) = match request.ask {
            _ if request.entity.is_some() => return false,
            Ask::Resume { at } => (at, Phase::Running),
            Ask::Freeze { at } => (at, Phase::Frozen),
            Ask::Terminate { at } => (at, Phase::Terminated),
            Ask::Create | Ask::Remove | Ask::Order(_) => return false,
        };
        // What is already due comes first, so that the latest word stands.
        self.phase(now);
        let due = at.map_or(now, |at| at.max(now));
        self.pending.insert(due, phase);
        if self.pending.len() > MOST_PENDING {
            self.pending.pop_last();
        }
        true
    }

    pub fn phase(&mut self, now: Timestamp) -> Phase {
        while let Some(change) = self.pending.first_entry().filter(|change| *change.key() <= now) {
            let phase = change.remove();
            if self.phase != Phase::Terminated {
                self.phase = phase;
            }
        }
        self.phase
    }
}
