//! Doubts about a file, of which there can be thousands alike.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::text::{Mistake, Problem, Spot};

const MOST_ALIKE: usize = 20;

#[derive(Default)]
pub struct Notes {
    notes: Vec<Problem>,
    /// Notes are alike when their advice is.
    counts: BTreeMap<&'static str, usize>,
}

impl Notes {
    pub fn add(&mut self, spot: &Spot, doubt: impl Display, advice: &'static str) {
        let count = self.counts.entry(advice).or_default();
        *count += 1;
        if *count <= MOST_ALIKE {
            self.notes.push(spot.problem(Mistake::new(doubt, advice)));
        }
    }

    pub fn finish(mut self) -> Vec<Problem> {
        for (advice, count) in self.counts.into_iter().filter(|&(_, count)| count > MOST_ALIKE) {
            if let Some(last) = self.notes.iter_mut().rfind(|note| note.mistake.cure == advice) {
                last.mistake.cause += &format!(" (and {} more like this)", count - MOST_ALIKE);
            }
        }
        self.notes
    }
}
