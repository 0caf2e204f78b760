//! The events that the review has room for. Each sort has its own, so that chatter never crowds out a loss.

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Note;
use sortie_federate::record::{Event, What};

/// For each sort.
const MOST_BYTES: usize = 400_000;

/// Past its room, it keeps every second event of the whole run, then every fourth, and so on.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Shelf {
    /// Each with its place in the whole stream.
    lines: Vec<(u64, String)>,
    bytes: usize,
    offered: u64,
    halvings: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Journal {
    shelves: [Shelf; 6],
    count: u64,
    pub shots: u64,
}

/// Whether it is one crew's small decision, of which there are very many.
pub fn is_detail(what: &What) -> bool {
    matches!(
        what,
        What::Note(
            Note::OperatorStarted { .. }
                | Note::OperatorDropped { .. }
                | Note::Waited { .. }
                | Note::Reflex { .. }
                | Note::Sighted { .. }
                | Note::Bid { .. }
                | Note::GaveWay { .. }
        ) | What::Boarded { .. }
            | What::Dismounted { .. }
    )
}

impl Journal {
    pub fn note(&mut self, event: &Event) {
        let shelf = &mut self.shelves[match &event.what {
            what if is_detail(what) => 0,
            What::Radio { .. } => 1,
            What::Fired { .. } | What::Burst { .. } => 2,
            What::Destroyed { .. } | What::Revived { .. } => 3,
            What::Note(Note::OrderEnded { .. } | Note::Backbrief { .. } | Note::PlanRepaired { .. })
            | What::Frago { .. }
            | What::OrderReceived { .. } => 4,
            _ => 5,
        }];
        self.count += 1;
        self.shots += u64::from(matches!(event.what, What::Fired { .. }));
        shelf.offered += 1;
        if (shelf.offered - 1).trailing_zeros() < shelf.halvings {
            return;
        }
        let line = serde_json::to_string(event).unwrap_or_default();
        shelf.bytes += line.len();
        shelf.lines.push((self.count, line));
        if shelf.bytes > MOST_BYTES {
            shelf.lines = std::mem::take(&mut shelf.lines).into_iter().step_by(2).collect();
            shelf.bytes = shelf.lines.iter().map(|(_, line)| line.len()).sum();
            shelf.halvings += 1;
        }
    }

    pub fn left_out(&self) -> u64 {
        self.count - self.shelves.iter().map(|shelf| shelf.lines.len() as u64).sum::<u64>()
    }

    pub fn json(&self) -> String {
        let mut lines: Vec<_> = self.shelves.iter().flat_map(|shelf| &shelf.lines).collect();
        lines.sort_by_key(|(place, _)| place);
        format!("[{}]", Vec::from_iter(lines.into_iter().map(|(_, line)| line.as_str())).join(","))
    }
}
