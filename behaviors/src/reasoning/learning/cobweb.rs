//! COBWEB: a tree of concepts that is reshaped, an instance at a time, to make features most predictable.

use serde::{Deserialize, Serialize};

const ROOT: usize = 0;

/// An instance is a list of distinct numbers, each standing for one value of one feature.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Cobweb {
    concepts: Vec<Concept>,
    /// The places of concepts that were split.
    vacant: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Concept {
    pub children: Vec<usize>,
    /// A leaf holds one instance, and has its number.
    pub instance: Option<usize>,
    size: u32,
    /// For each value, the instances that have it.
    counts: Vec<u32>,
    /// The sum of the counts' squares.
    squares: u64,
}

enum Operation {
    Insert(usize),
    Create,
    Merge(usize, usize),
    Split(usize),
}

impl Concept {
    fn add(&mut self, values: &[usize]) {
        self.squares += self.growth(values);
        self.size += 1;
        for &value in values {
            self.counts.resize(self.counts.len().max(value + 1), 0);
            self.counts[value] += 1;
        }
    }

    /// What an instance would add to `squares`.
    fn growth(&self, values: &[usize]) -> u64 {
        values.iter().map(|&it| 2 * u64::from(self.counts.get(it).copied().unwrap_or(0)) + 1).sum()
    }

    /// How many of its members' features would be guessed right, knowing only that they are its members.
    fn guesses(&self) -> f64 {
        self.squares as f64 / f64::from(self.size)
    }

    fn guesses_with(&self, values: &[usize]) -> f64 {
        (self.squares + self.growth(values)) as f64 / f64::from(self.size + 1)
    }

    fn joined(&self, other: &Concept) -> Concept {
        let count = |concept: &Concept, value: usize| concept.counts.get(value).copied().unwrap_or(0);
        let values = 0..self.counts.len().max(other.counts.len());
        let counts: Vec<u32> = values.map(|it| count(self, it) + count(other, it)).collect();
        let squares = counts.iter().map(|&it| u64::from(it).pow(2)).sum();
        Concept { children: Vec::new(), instance: None, size: self.size + other.size, counts, squares }
    }
}

impl Cobweb {
    pub fn root(&self) -> Option<&Concept> {
        self.concepts.first()
    }

    pub fn children<'c>(&'c self, concept: &'c Concept) -> impl Iterator<Item = &'c Concept> {
        concept.children.iter().map(|&child| &self.concepts[child])
    }

    /// The number of the instance that this one is most like.
    pub fn classify(&self, values: &[usize]) -> Option<usize> {
        let mut concept = self.root()?;
        while let [Some(host), _] = self.best_hosts(concept, values) {
            concept = &self.concepts[host];
        }
        concept.instance
    }

    pub fn insert(&mut self, instance: usize, values: &[usize]) {
        let mut leaf = Concept { instance: Some(instance), ..Concept::default() };
        leaf.add(values);
        if self.concepts.is_empty() {
            return self.concepts.push(leaf);
        }
        let mut at = ROOT;
        while self.concepts[at].instance.is_none() {
            let next = match self.best_operation(&self.concepts[at], values) {
                Operation::Insert(host) => host,
                Operation::Create => break,
                Operation::Merge(first, second) => {
                    let joined = self.concepts[first].joined(&self.concepts[second]);
                    self.concepts[at].children.retain(|&it| it != first && it != second);
                    self.adopt(at, Concept { children: vec![first, second], ..joined })
                }
                Operation::Split(host) => {
                    let orphans = std::mem::take(&mut self.concepts[host]).children;
                    self.vacant.push(host);
                    self.concepts[at].children.retain(|&it| it != host);
                    self.concepts[at].children.extend(orphans);
                    continue;
                }
            };
            self.concepts[at].add(values);
            at = next;
        }
        if self.concepts[at].instance.is_some() {
            // A leaf becomes the parent of its own instance and the new one.
            self.adopt(at, self.concepts[at].clone());
            self.concepts[at].instance = None;
        }
        self.concepts[at].add(values);
        self.adopt(at, leaf);
    }

    fn adopt(&mut self, parent: usize, child: Concept) -> usize {
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.concepts.push(Concept::default());
            self.concepts.len() - 1
        });
        self.concepts[place] = child;
        self.concepts[parent].children.push(place);
        place
    }

    /// What a concept gains in right guesses by taking an instance in.
    fn gain(&self, concept: usize, values: &[usize]) -> f64 {
        self.concepts[concept].guesses_with(values) - self.concepts[concept].guesses()
    }

    /// The two children that would gain most.
    fn best_hosts(&self, parent: &Concept, values: &[usize]) -> [Option<usize>; 2] {
        let mut best = [(f64::MIN, None); 2];
        for &child in &parent.children {
            let host = (self.gain(child, values), Some(child));
            if host.0 > best[0].0 {
                best = [host, best[0]];
            } else if host.0 > best[1].0 {
                best[1] = host;
            }
        }
        best.map(|(_, child)| child)
    }

    /// The one that leaves the highest category utility: the gain in right guesses from knowing an instance's
    /// child, for each child. Every option is judged with the instance in place.
    fn best_operation(&self, parent: &Concept, values: &[usize]) -> Operation {
        let [Some(first), second] = self.best_hosts(parent, values) else { return Operation::Create };
        let guesses = |concept: &Concept| self.children(concept).map(Concept::guesses).sum::<f64>();
        let (count, informed) = (parent.children.len(), guesses(parent) - parent.guesses_with(values));
        let utility = |change: f64, children: usize| (informed + change) / children as f64;

        let host = &self.concepts[first];
        let create = (utility(values.len() as f64, count + 1), Operation::Create);
        let merge = second.filter(|_| count > 2).map(|second| {
            let other = &self.concepts[second];
            let change = host.joined(other).guesses_with(values) - host.guesses() - other.guesses();
            (utility(change, count - 1), Operation::Merge(first, second))
        });
        let split = self.best_hosts(host, values)[0].map(|heir| {
            let change = guesses(host) - host.guesses() + self.gain(heir, values);
            (utility(change, count - 1 + host.children.len()), Operation::Split(first))
        });
        let insert = (utility(self.gain(first, values), count), Operation::Insert(first));
        let better = |best: (f64, _), it: (f64, _)| if it.0 > best.0 { it } else { best };
        [create].into_iter().chain(merge).chain(split).fold(insert, better).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tree, as its instances' numbers in brackets.
    fn shape(instances: &[&[usize]]) -> String {
        fn text(tree: &Cobweb, concept: &Concept) -> String {
            let mut parts: Vec<String> = tree.children(concept).map(|it| text(tree, it)).collect();
            parts.sort();
            assert!(
                parts.is_empty() || tree.children(concept).map(|it| it.size).sum::<u32>() == concept.size
            );
            concept.instance.map_or_else(|| format!("({})", parts.join(" ")), |it| it.to_string())
        }
        let mut tree = Cobweb::default();
        instances.iter().enumerate().for_each(|(number, values)| tree.insert(number, values));
        text(&tree, tree.root().unwrap())
    }

    #[test]
    fn a_like_instance_is_inserted_and_an_unlike_one_gets_a_concept() {
        assert_eq!(shape(&[&[0, 1, 2], &[3, 4, 5], &[0, 1, 6]]), "((0 2) 1)");
        assert_eq!(shape(&[&[0, 1, 2], &[3, 4, 5], &[6, 7, 8]]), "(0 1 2)");
    }

    /// The sizes of the root's children.
    fn classes(tree: &Cobweb) -> Vec<u32> {
        tree.children(tree.root().unwrap()).map(|it| it.size).collect()
    }

    /// Those of a family differ in one feature of five.
    fn insert_member(tree: &mut Cobweb, family: usize) {
        let number = tree.root().map_or(0, |root| root.size as usize);
        tree.insert(number, &[0, 1, 2, 3, 4 + number].map(|value| 100 * family + value));
    }

    #[test]
    fn a_family_that_came_first_is_merged_once_there_is_another() {
        let mut tree = Cobweb::default();
        [0, 0, 0, 0, 1, 1, 1, 1].into_iter().for_each(|family| insert_member(&mut tree, family));
        assert_eq!(classes(&tree), [1, 1, 1, 1, 4]);
        (0..4).for_each(|_| insert_member(&mut tree, 0));
        assert_eq!(classes(&tree), [4, 8]);
    }

    #[test]
    fn a_concept_that_no_longer_serves_is_split() {
        let instances: [&[usize]; 5] = [&[2, 4, 6], &[1, 5, 7], &[1, 3, 7], &[2, 5, 8], &[1, 4, 6]];
        assert_eq!(shape(&instances[..4]), "((0 3) (1 2))");
        assert_eq!(shape(&instances), "((0 4) (1 2) 3)");
    }
}
