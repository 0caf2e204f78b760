//! A planning domain: its types, predicates, actions, tasks and methods, all referred to by number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::world::Row;

/// An object's number. The domain's constants come first, then the problem's objects.
pub(super) type Object = u32;
/// In a list of objects: one that has not been chosen yet.
pub(super) const UNBOUND: Object = Object::MAX;
/// The type that every object has.
pub(super) const ANY_TYPE: u32 = 0;
/// The type of a parameter whose object is settled, and may have left the world since.
pub(super) const UNCHECKED: u32 = u32::MAX;

/// What can be done, and how tasks break down. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain(pub(super) Arc<Model>);

/// An action, task or predicate, as the domain declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    pub name: &'a str,
    /// The type of each parameter.
    pub parameters: Vec<&'a str>,
}

impl Domain {
    pub fn actions(&self) -> impl Iterator<Item = Signature<'_>> {
        self.0.actions.iter().map(|(name, action)| self.signature(name, &action.parameters))
    }

    pub fn action(&self, name: &str) -> Option<Signature<'_>> {
        self.0.actions.entry(name).map(|(name, action)| self.signature(name, &action.parameters))
    }

    pub fn task(&self, name: &str) -> Option<Signature<'_>> {
        self.0.tasks.entry(name).map(|(name, task)| self.signature(name, &task.parameters))
    }

    pub fn predicate(&self, name: &str) -> Option<Signature<'_>> {
        self.0.predicates.entry(name).map(|(name, predicate)| self.signature(name, &predicate.parameters))
    }

    fn signature<'a>(&'a self, name: &'a str, parameters: &[Parameter]) -> Signature<'a> {
        Signature { name, parameters: parameters.iter().map(|p| self.0.types.name(p.kind)).collect() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Model {
    /// For each type, itself and all the types above it.
    pub types: Named<Vec<u32>>,
    /// For each constant, all its types.
    pub constants: Named<Vec<u32>>,
    pub predicates: Named<Predicate>,
    pub actions: Named<Action>,
    pub tasks: Named<Task>,
    pub methods: Named<Method>,
}

impl Model {
    pub fn operator(&self, name: &str) -> Option<Operator> {
        self.tasks.find(name).map(Operator::Task).or_else(|| self.actions.find(name).map(Operator::Action))
    }

    pub fn declaration(&self, operator: Operator) -> (&str, &[Parameter]) {
        match operator {
            Operator::Action(action) => (self.actions.name(action), &self.actions[action].parameters),
            Operator::Task(task) => (self.tasks.name(task), &self.tasks[task].parameters),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Parameter {
    pub name: String,
    pub kind: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Predicate {
    pub parameters: Vec<Parameter>,
    /// Whether any action changes it.
    pub fluent: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Action {
    pub parameters: Vec<Parameter>,
    pub precondition: Vec<Condition>,
    /// Deletions come first, so that an atom both deleted and added ends up true.
    pub effects: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Task {
    pub parameters: Vec<Parameter>,
    pub methods: Vec<u32>,
}

/// One way to do a task. A problem's initial network is a method with no head.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Method {
    pub parameters: Vec<Parameter>,
    /// The arguments of the task that it does.
    pub head: Vec<Term>,
    pub precondition: Vec<Condition>,
    /// Conditions that no state affects and that suggest no objects, so they can wait until theirs are chosen.
    pub constraints: Vec<Condition>,
    /// In an order that the orderings allow.
    pub subtasks: Vec<Subtask>,
}

impl Method {
    /// The nearest subtasks before each one, looking through those that do not count.
    pub fn predecessors(&self, counts: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut nearest: Vec<Vec<usize>> = Vec::new();
        for subtask in &self.subtasks {
            let through = |&slot: &usize| if counts(slot) { vec![slot] } else { nearest[slot].clone() };
            let mut slots: Vec<usize> = subtask.after.iter().flat_map(through).collect();
            slots.sort_unstable();
            slots.dedup();
            nearest.push(slots);
        }
        nearest
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subtask {
    pub operator: Operator,
    pub terms: Vec<Term>,
    /// The slots of the subtasks that must end before this one starts.
    pub after: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Action(u32),
    Task(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    /// A parameter's position. Quantified variables follow the parameters, outermost first.
    Variable(usize),
    Object(Object),
}

impl Term {
    pub fn value(self, bindings: &[Object]) -> Object {
        match self {
            Term::Variable(variable) => bindings[variable],
            Term::Object(object) => object,
        }
    }

    pub fn variable(self) -> Option<usize> {
        match self {
            Term::Variable(variable) => Some(variable),
            Term::Object(_) => None,
        }
    }
}

pub(super) fn values(terms: &[Term], bindings: &[Object]) -> Row {
    terms.iter().map(|term| term.value(bindings)).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Literal {
    pub positive: bool,
    pub predicate: u32,
    pub terms: Vec<Term>,
}

/// Negation is pushed down to the leaves.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Formula {
    Literal(Literal),
    Equal {
        positive: bool,
        terms: [Term; 2],
    },
    OfType {
        positive: bool,
        term: Term,
        kind: u32,
    },
    /// `and` if `all`, else `or`.
    Junction {
        all: bool,
        parts: Vec<Formula>,
    },
    /// `forall` if `all`, else `exists`.
    Quantified {
        all: bool,
        kind: u32,
        body: Box<Formula>,
    },
}

impl Formula {
    /// Whether any action could change its truth.
    pub fn is_fluent(&self, model: &Model) -> bool {
        match self {
            Formula::Literal(literal) => model.predicates[literal.predicate].fluent,
            Formula::Equal { .. } | Formula::OfType { .. } => false,
            Formula::Junction { parts, .. } => parts.iter().any(|part| part.is_fluent(model)),
            Formula::Quantified { body, .. } => body.is_fluent(model),
        }
    }

    fn terms(&self) -> Vec<Term> {
        match self {
            Formula::Literal(literal) => literal.terms.clone(),
            Formula::Equal { terms, .. } => terms.to_vec(),
            Formula::OfType { term, .. } => vec![*term],
            Formula::Junction { parts, .. } => parts.iter().flat_map(Formula::terms).collect(),
            Formula::Quantified { body, .. } => body.terms(),
        }
    }
}

/// One conjunct of a precondition or goal.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub formula: Formula,
    /// The parameters that it mentions.
    pub variables: Vec<usize>,
}

impl Condition {
    /// Splits a formula over so many parameters into its conjuncts.
    pub fn conjuncts(formula: Formula, parameters: usize) -> Vec<Condition> {
        if let Formula::Junction { all: true, parts } = formula {
            return parts.into_iter().flat_map(|part| Condition::conjuncts(part, parameters)).collect();
        }
        let variables = formula.terms().into_iter().filter_map(Term::variable);
        vec![Condition { variables: variables.filter(|&variable| variable < parameters).collect(), formula }]
    }

    pub fn is_bound(&self, bindings: &[Object]) -> bool {
        self.variables.iter().all(|&variable| bindings[variable] != UNBOUND)
    }
}

/// Things numbered in the order declared. Names keep their spelling, and are found in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Named<T> {
    entries: Vec<(String, T)>,
    numbers: FxHashMap<String, u32>,
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Named { entries: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T> Named<T> {
    /// The number of this name, which is given `value` if it is new.
    pub fn declare(&mut self, name: &str, value: T) -> u32 {
        *self.numbers.entry(name.to_lowercase()).or_insert_with(|| {
            self.entries.push((name.to_owned(), value));
            self.entries.len() as u32 - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).or_else(|| self.numbers.get(&name.to_lowercase())).copied()
    }

    /// As `find`, with a complaint about `what` was wanted.
    pub fn require(&self, what: &str, name: &str) -> Result<u32, String> {
        self.find(name).ok_or_else(|| format!("no {what} is named \"{name}\""))
    }

    fn entry(&self, name: &str) -> Option<(&str, &T)> {
        self.find(name).map(|number| (self.name(number), &self[number]))
    }

    pub fn name(&self, number: u32) -> &str {
        &self.entries[number as usize].0
    }

    pub fn count(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.entries.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl<T> std::ops::Index<u32> for Named<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.entries[number as usize].1
    }
}

impl<T> std::ops::IndexMut<u32> for Named<T> {
    fn index_mut(&mut self, number: u32) -> &mut T {
        &mut self.entries[number as usize].1
    }
}
