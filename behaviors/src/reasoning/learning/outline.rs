//! The trees, laid out for people to read.

use std::collections::BTreeMap;

use super::cobweb::Concept;
use super::{Experience, Tally, Tree};

/// A concept, with all the trials under it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Branch<'e> {
    pub tally: Tally,
    /// For each feature and each of its values, the trials that had it.
    pub features: BTreeMap<&'e str, BTreeMap<&'e str, u64>>,
    /// The most tried first.
    pub children: Vec<Branch<'e>>,
}

impl Experience {
    /// Each action, with the root of its tree.
    pub fn outline(&self) -> impl Iterator<Item = (&str, Branch<'_>)> {
        self.trees
            .iter()
            .filter_map(|(action, tree)| Some((action.as_str(), tree.branch(tree.cobweb.root()?))))
    }
}

impl Tree {
    fn branch(&self, concept: &Concept) -> Branch<'_> {
        let mut children: Vec<Branch> = self.cobweb.children(concept).map(|it| self.branch(it)).collect();
        children.sort_by_key(|child| std::cmp::Reverse(child.tally.trials));
        let mut branch = Branch::default();
        let mut count = |feature, value, trials| {
            *branch.features.entry(feature).or_default().entry(value).or_default() += trials;
        };
        if let Some(situation) = concept.instance.map(|it| &self.situations[it]) {
            branch.tally = situation.general;
            for (feature, value) in situation.values.iter().map(|&it| &self.meanings[it]) {
                count(feature.as_str(), value.as_str(), u64::from(situation.general.trials));
            }
        }
        for child in &children {
            branch.tally += child.tally;
            for (feature, values) in &child.features {
                values.iter().for_each(|(value, &trials)| count(feature, value, trials));
            }
        }
        Branch { children, ..branch }
    }
}
