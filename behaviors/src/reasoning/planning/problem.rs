//! A description of the world, and the tasks to be done in it.

use super::domain::{Condition, Domain, Method, Named, Object, Operator, Parameter, Subtask, Term};
use super::world::{Fact, Row};

/// Objects, the facts that hold of them, and tasks. Objects are tried in the order declared.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub(super) domain: Domain,
    /// For each object, all its types.
    pub(super) objects: Named<Vec<u32>>,
    /// Each is a predicate followed by its arguments.
    pub(super) facts: Vec<Vec<u32>>,
    pub(super) network: Method,
    pub(super) goal: Vec<Condition>,
    /// The actions that a repair may add outside any method.
    pub(super) additions: Vec<u32>,
}

/// A name, or a number or type of arguments, that does not fit the domain.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Misfit(pub(super) String);

impl From<String> for Misfit {
    fn from(message: String) -> Self {
        Misfit(message)
    }
}

impl Problem {
    pub fn new(domain: &Domain) -> Self {
        Problem {
            domain: domain.clone(),
            objects: domain.0.constants.clone(),
            facts: Vec::new(),
            network: Method::default(),
            goal: Vec::new(),
            additions: Vec::new(),
        }
    }

    /// Declares an object. One that is declared again has both types.
    pub fn object(&mut self, name: &str, kind: &str) -> Result<&mut Self, Misfit> {
        let types = &self.domain.0.types;
        let kind = types.require("type", kind)?;
        let object = self.objects.declare(name, Vec::new());
        self.objects[object].extend(&types[kind]);
        Ok(self)
    }

    /// States a fact. Whatever is not stated is false.
    pub fn fact(&mut self, predicate: &str, arguments: &[&str]) -> Result<&mut Self, Misfit> {
        self.facts.push(self.atom(predicate, arguments)?.to_vec());
        Ok(self)
    }

    /// Asks for a fact to be true at the end.
    pub fn goal(&mut self, predicate: &str, arguments: &[&str]) -> Result<&mut Self, Misfit> {
        self.goal.push(Fact { positive: true, atom: self.atom(predicate, arguments)? }.condition());
        Ok(self)
    }

    /// Adds a task or an action, to be done after the one added before it.
    pub fn task(&mut self, name: &str, arguments: &[&str]) -> Result<&mut Self, Misfit> {
        let model = &self.domain.0;
        let operator =
            model.operator(name).ok_or_else(|| format!("no task or action is named \"{name}\""))?;
        let objects = self.arguments(name, model.declaration(operator).1, arguments)?;
        let after = self.network.subtasks.len().checked_sub(1).into_iter().collect();
        let terms = objects.into_iter().map(Term::Object).collect();
        self.network.subtasks.push(Subtask { operator, terms, after });
        Ok(self)
    }

    /// Lets [`repair`](super::repair) add this action wherever it would restore a precondition.
    /// An action that no method lists may always be added.
    pub fn allow_addition(&mut self, action: &str) -> Result<&mut Self, Misfit> {
        self.additions.push(self.domain.0.actions.require("action", action)?);
        Ok(self)
    }

    /// Whether it is a classical problem: a goal, in a domain that has no tasks.
    pub fn is_flat(&self) -> bool {
        self.domain.0.tasks.count() == 0 && self.network.subtasks.is_empty() && !self.goal.is_empty()
    }

    pub(super) fn additions(&self) -> Vec<u32> {
        let model = &self.domain.0;
        let subtasks = || model.methods.iter().flat_map(|(_, method)| &method.subtasks);
        let is_listed = |action| subtasks().any(|subtask| subtask.operator == Operator::Action(action));
        (0..model.actions.count()).filter(|&it| self.additions.contains(&it) || !is_listed(it)).collect()
    }

    fn atom(&self, predicate: &str, arguments: &[&str]) -> Result<Row, String> {
        let predicates = &self.domain.0.predicates;
        let number = predicates.require("predicate", predicate)?;
        let objects = self.arguments(predicate, &predicates[number].parameters, arguments)?;
        Ok([number].into_iter().chain(objects).collect())
    }

    fn arguments(&self, of: &str, parameters: &[Parameter], names: &[&str]) -> Result<Vec<Object>, String> {
        check_arity(of, parameters, names.len())?;
        let argument = |(name, parameter): (&&str, &Parameter)| {
            let object = self.objects.require("object", name)?;
            if !self.objects[object].contains(&parameter.kind) {
                let kind = self.domain.0.types.name(parameter.kind);
                return Err(format!(
                    "{} of \"{of}\" has the type {kind}, and \"{name}\" has not",
                    parameter.name
                ));
            }
            Ok(object)
        };
        names.iter().zip(parameters).map(argument).collect()
    }
}

pub(super) fn check_arity(of: &str, parameters: &[Parameter], given: usize) -> Result<(), String> {
    match parameters.len() {
        wanted if wanted == given => Ok(()),
        1 => Err(format!("\"{of}\" takes 1 argument, not {given}")),
        wanted => Err(format!("\"{of}\" takes {wanted} arguments, not {given}")),
    }
}
