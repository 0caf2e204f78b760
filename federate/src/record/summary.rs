//! `summary.json`: what became of each order and each unit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Note, Outcome};
use sortie_behaviors::reasoning::learning::{Attempt, Experience, Tally};

use super::{Event, What};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub seed: u64,
    pub simulated_seconds: f64,
    pub wall_seconds: f64,
    pub orders: Vec<OrderSummary>,
    pub units: Vec<UnitSummary>,
    pub radio_messages: u64,
    /// What this run has taught.
    #[serde(skip)]
    pub lessons: Experience,
    #[serde(skip)]
    order_index: BTreeMap<String, usize>,
    #[serde(skip)]
    unit_index: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OrderSummary {
    pub id: String,
    pub unit: String,
    pub outcome: Outcome,
    pub reason: String,
    /// The version of the order that the unit has concluded.
    #[serde(skip)]
    concluded: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UnitSummary {
    pub name: String,
    pub started: usize,
    pub lost: usize,
    pub crashed: usize,
    pub troops_delivered: usize,
}

/// A summary, with what it needs to go on counting. Its lessons are left to the run that learned them.
#[derive(Serialize, Deserialize)]
pub struct SavedSummary {
    summary: Summary,
    concluded: Vec<Option<u32>>,
}

impl From<Summary> for SavedSummary {
    fn from(summary: Summary) -> Self {
        Self { concluded: summary.orders.iter().map(|order| order.concluded).collect(), summary }
    }
}

impl From<SavedSummary> for Summary {
    fn from(SavedSummary { mut summary, concluded }: SavedSummary) -> Self {
        summary.orders.iter_mut().zip(concluded).for_each(|(order, version)| order.concluded = version);
        summary.order_index = summary.orders.iter().map(|order| order.id.clone()).zip(0..).collect();
        summary.unit_index = summary.units.iter().map(|unit| unit.name.clone()).zip(0..).collect();
        summary
    }
}

impl Summary {
    /// Of `summary.json` and of `events.jsonl`.
    pub const FORMAT: u32 = 1;

    pub fn new(seed: u64) -> Self {
        Self { format: Self::FORMAT, seed, ..Self::default() }
    }

    pub fn count(&mut self, event: &Event) {
        self.simulated_seconds = event.time;
        match &event.what {
            What::UnitArrived { unit, members } => {
                self.unit_index.insert(unit.clone(), self.units.len());
                self.units.push(UnitSummary {
                    name: unit.clone(),
                    started: *members,
                    ..UnitSummary::default()
                });
            }
            What::OrderReceived { order, unit } => {
                self.order_index.insert(order.clone(), self.orders.len());
                let (id, unit, reason) = (order.clone(), unit.clone(), "it was never begun".into());
                self.orders.push(OrderSummary {
                    id,
                    unit,
                    outcome: Outcome::Unfinished,
                    reason,
                    concluded: None,
                });
            }
            What::Destroyed { unit, cause, .. } => {
                let unit = &mut self.units[self.unit_index[unit]];
                unit.lost += 1;
                unit.crashed += usize::from(cause.is_crash());
            }
            What::Revived { unit, cause } => {
                let unit = &mut self.units[self.unit_index[unit]];
                unit.lost -= 1;
                unit.crashed -= usize::from(cause.is_crash());
            }
            What::Dismounted { unit, delivered: true, .. } => {
                self.units[self.unit_index[unit]].troops_delivered += 1
            }
            What::Radio { .. } => self.radio_messages += 1,
            What::Note(Note::Lesson { action, fillers, features, succeeded, expected }) => {
                let attempt =
                    Attempt { action: action.clone(), fillers: fillers.clone(), features: features.clone() };
                self.lessons.record(&attempt, Tally::of(*succeeded, *expected));
            }
            What::Note(note) => self.count_note(note),
            _ => {}
        }
    }

    fn count_note(&mut self, note: &Note) {
        let (id, outcome, reason, version) = match note {
            Note::OrderWaits { order, reason } => (order, Outcome::Unfinished, reason.as_str(), None),
            Note::Backbrief { order, .. } => {
                (order, Outcome::Unfinished, "its backbrief was never approved", None)
            }
            Note::BackbriefApproved { order } => {
                (order, Outcome::Unfinished, "it was never released, or its time never came", None)
            }
            Note::SituationReport { order, .. } => (order, Outcome::Unfinished, "the run ended first", None),
            Note::OrderGivenUp { order, reason } => (order, Outcome::Unachievable, reason.as_str(), None),
            Note::OrderEnded { order, version, outcome, reason } => {
                (order, *outcome, reason.as_str(), Some(*version))
            }
            _ => return,
        };
        let Some(order) = self.order_index.get(id).map(|&at| &mut self.orders[at]) else { return };
        // The unit's own word stands. Where a unit has split and has two leaders, one who saw it done is right.
        let stands = version > order.concluded
            || (version == order.concluded
                && (version.is_none() || outcome == Outcome::Achieved && order.outcome != outcome));
        if stands {
            (order.outcome, order.reason, order.concluded) = (outcome, reason.into(), version);
        }
    }
}
