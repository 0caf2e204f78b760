//! Operator probability trees: the chance that an action succeeds, learned from trying it.
//!
//! Each action has a COBWEB tree over the observable features of its role fillers. *Specific* experience is of
//! these very fillers; *general* experience is of whatever the tree finds most like them.
//!
//! ```
//! use sortie_behaviors::reasoning::learning::{Attempt, Experience, Tally};
//!
//! let lift = |name: &str| Attempt::new("lift").by("box", name).with("height", "3").with("width", "2");
//! let mut experience = Experience::default();
//! assert_eq!(experience.chance(&lift("first")), 0.5);
//!
//! experience.record(&lift("first"), Tally::of(false, 0.5));
//! assert_eq!(experience.chance(&lift("second")), 0.25);
//! ```

mod cobweb;
mod outline;
mod tally;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use cobweb::Cobweb;
pub use outline::Branch;
pub use tally::Tally;

/// An action with its role fillers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub action: String,
    /// Who or what fills each role.
    pub fillers: BTreeMap<String, String>,
    /// What can be observed of them.
    pub features: BTreeMap<String, String>,
}

impl Attempt {
    pub fn new(action: &str) -> Self {
        Attempt { action: action.into(), fillers: BTreeMap::new(), features: BTreeMap::new() }
    }

    pub fn by(mut self, role: &str, filler: &str) -> Self {
        self.fillers.insert(role.into(), filler.into());
        self
    }

    pub fn with(mut self, feature: &str, value: &str) -> Self {
        self.features.insert(feature.into(), value.into());
        self
    }
}

/// All that has been learned, about every action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experience {
    trees: BTreeMap<String, Tree>,
}

/// The tree is shaped by each distinct set of features once. So it does not grow with repetition, is not bent
/// by which attempts were favoured, and is made again exactly by replaying [`Experience::records`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tree {
    /// For each feature, the numbers of its values.
    numbers: BTreeMap<String, BTreeMap<String, usize>>,
    /// Each number's feature and value.
    meanings: Vec<(String, String)>,
    /// The leaves, in the order first met, and their places by their values.
    situations: Vec<Situation>,
    places: BTreeMap<Vec<usize>, usize>,
    cobweb: Cobweb,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Situation {
    values: Vec<usize>,
    general: Tally,
    /// By fillers.
    specific: BTreeMap<BTreeMap<String, String>, Tally>,
}

/// The experience that bears on an attempt.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recollection {
    pub specific: Tally,
    /// It includes the specific.
    pub general: Tally,
    /// The share of the attempt's features that the general experience has too.
    pub likeness: f64,
}

impl Experience {
    pub fn record(&mut self, attempt: &Attempt, outcome: Tally) {
        let tree = self.trees.entry(attempt.action.clone()).or_default();
        let values: Vec<usize> =
            attempt.features.iter().map(|(name, value)| tree.number(name, value)).collect();
        let place = *tree.places.entry(values).or_insert_with_key(|values| {
            tree.cobweb.insert(tree.situations.len(), values);
            tree.situations.push(Situation { values: values.clone(), ..Situation::default() });
            tree.situations.len() - 1
        });
        let situation = &mut tree.situations[place];
        situation.general += outcome;
        *situation.specific.entry(attempt.fillers.clone()).or_default() += outcome;
    }

    /// Everything recorded, with repetitions added up.
    pub fn records(&self) -> impl Iterator<Item = (Attempt, Tally)> {
        self.trees.iter().flat_map(|(action, tree)| {
            tree.situations.iter().flat_map(move |situation| {
                situation.specific.iter().map(move |(fillers, &tally)| {
                    let features = situation.values.iter().map(|&it| tree.meanings[it].clone()).collect();
                    (Attempt { action: action.clone(), fillers: fillers.clone(), features }, tally)
                })
            })
        })
    }

    pub fn is_empty(&self) -> bool {
        self.trees.is_empty()
    }

    pub fn recall(&self, attempt: &Attempt) -> Recollection {
        self.trees.get(&attempt.action).and_then(|tree| tree.recall(attempt)).unwrap_or_default()
    }

    /// For an agent that has only experience to go on. Each specific trial halves the general rate's say,
    /// and each after the first counts twice as evidence.
    pub fn chance(&self, attempt: &Attempt) -> f64 {
        let Recollection { specific, general, .. } = self.recall(attempt);
        let say = libm::exp2(-f64::from(specific.trials));
        let evidence = general.trials.saturating_add(specific.trials.saturating_sub(1));
        tally::chance(say * general.rate() + (1.0 - say) * specific.rate(), evidence)
    }

    /// For an agent that has been told what to expect. The expectation stands until experience contradicts it,
    /// so a run of bad luck does not put the agent off the best choice.
    pub fn revise(&self, attempt: &Attempt, expected: f64) -> f64 {
        let Recollection { specific, general, likeness } = self.recall(attempt);
        // What is only similar never counts for more than half, so the untried stays worth trying.
        let relevance = if likeness < 1.0 { likeness * likeness / 2.0 } else { 1.0 };
        let generally = |expected: f64| expected + relevance * (general.revise(expected) - expected);
        if specific.trials == 0 || specific == general {
            return if general.trials == 0 { expected } else { generally(expected) };
        }
        // These fillers are judged against what all of them together have led one to expect.
        let thousandths = generally(specific.expected_rate()) * 1000.0 * f64::from(specific.trials);
        Tally { expected_thousandths: thousandths as u64, ..specific }.revise(generally(expected))
    }
}

impl FromIterator<(Attempt, Tally)> for Experience {
    fn from_iter<I: IntoIterator<Item = (Attempt, Tally)>>(records: I) -> Self {
        let mut experience = Experience::default();
        records.into_iter().for_each(|(attempt, tally)| experience.record(&attempt, tally));
        experience
    }
}

/// A plan succeeds if all its steps do.
pub fn chance_of_all(steps: impl IntoIterator<Item = f64>) -> f64 {
    steps.into_iter().product()
}

impl Tree {
    fn known(&self, feature: &str, value: &str) -> Option<usize> {
        self.numbers.get(feature)?.get(value).copied()
    }

    fn number(&mut self, feature: &str, value: &str) -> usize {
        self.known(feature, value).unwrap_or_else(|| {
            self.numbers.entry(feature.into()).or_default().insert(value.into(), self.meanings.len());
            self.meanings.push((feature.into(), value.into()));
            self.meanings.len() - 1
        })
    }

    fn recall(&self, attempt: &Attempt) -> Option<Recollection> {
        let unheard_of = self.meanings.len();
        let number = |(name, value): (&String, &String)| self.known(name, value).unwrap_or(unheard_of);
        let values: Vec<usize> = attempt.features.iter().map(number).collect();
        if let Some(&place) = self.places.get(&values) {
            let situation = &self.situations[place];
            let specific = situation.specific.get(&attempt.fillers).copied().unwrap_or_default();
            return Some(Recollection { specific, general: situation.general, likeness: 1.0 });
        }
        let like = &self.situations[self.cobweb.classify(&values)?];
        let shared = values.iter().filter(|it| like.values.contains(it)).count();
        let likeness = shared as f64 / values.len().max(like.values.len()) as f64;
        Some(Recollection { specific: Tally::default(), general: like.general, likeness })
    }
}
