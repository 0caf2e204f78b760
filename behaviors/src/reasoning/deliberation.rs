//! Deliberation over a planner: a desire becomes an intention only if there is a plan for it.
//!
//! Beliefs are the start state, eligible desires the goal, and the domain's actions the operators.
//!
//! ```
//! use sortie_behaviors::reasoning::deliberation::{Atom, Deliberation, Desire};
//! use sortie_behaviors::reasoning::planning::{Domain, Graphplan};
//!
//! let domain = Domain::parse(
//!     "(define (domain shop) (:predicates (coin) (wanted ?x) (have ?x))
//!        (:action buy :parameters (?x) :precondition (coin) :effect (and (have ?x) (not (coin)))))",
//! )?;
//! let mut shopper = Deliberation::default();
//! shopper.desire(Desire { goal: "have ?x".into(), condition: vec!["wanted ?x".into()], priority: 0 });
//! shopper.desire(Desire { goal: "have bread".into(), condition: Vec::new(), priority: 1 });
//! shopper.believe("coin".into());
//! shopper.believe("wanted cake".into());
//!
//! let resolve = shopper.resolve(&domain, &Graphplan { budget: 10_000 })?;
//! assert_eq!(resolve.plan.to_string(), "(buy bread)\n");
//! assert_eq!(resolve.infeasible[0].0, Atom::from("have cake"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::planning::{Domain, Misfit, NoPlan, Plan, Planner, Problem};

/// A predicate and its arguments. In a [`Desire`], one that starts with `?` is a variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Atom {
    pub predicate: String,
    pub arguments: Vec<String>,
}

/// A goal that is wanted whenever its condition is believed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Desire {
    pub goal: Atom,
    pub condition: Vec<Atom>,
    /// One desire outweighs any number of lower ones. Among equals, the earlier does.
    pub priority: i32,
}

/// What deliberation settled on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolve {
    /// The goals taken on, in order of priority.
    pub intentions: Vec<Atom>,
    /// It reaches them all.
    pub plan: Plan,
    pub infeasible: Vec<(Atom, Obstacle)>,
}

/// Why an eligible desire is not an intention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// There is no plan even for it alone.
    Impossible,
    /// There is none for it together with the intentions that outweigh it.
    Outweighed,
    /// The planner's budget ran out.
    Undecided,
}

/// An agent's beliefs and desires, and the intentions that follow from them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deliberation {
    beliefs: BTreeSet<Atom>,
    desires: Vec<Desire>,
    /// It stands until a belief or a desire changes.
    resolve: Option<Resolve>,
}

impl Deliberation {
    /// Whatever is not believed is false.
    pub fn believe(&mut self, belief: Atom) {
        let is_news = self.beliefs.insert(belief);
        self.resolve.take_if(|_| is_news);
    }

    pub fn disbelieve(&mut self, belief: &Atom) {
        let is_news = self.beliefs.remove(belief);
        self.resolve.take_if(|_| is_news);
    }

    /// Replaces all the beliefs.
    pub fn believe_only(&mut self, beliefs: impl IntoIterator<Item = Atom>) {
        let before = std::mem::replace(&mut self.beliefs, beliefs.into_iter().collect());
        self.resolve.take_if(|_| before != self.beliefs);
    }

    pub fn desire(&mut self, desire: Desire) {
        if self.desires.contains(&desire) {
            return;
        }
        self.desires.insert(self.desires.partition_point(|it| it.priority >= desire.priority), desire);
        self.resolve = None;
    }

    /// The goals whose conditions are believed and which are not yet so, in order of priority.
    pub fn eligible(&self) -> Vec<Atom> {
        let mut goals = Vec::new();
        for desire in &self.desires {
            let bindings = desire.condition.iter().fold(vec![Bindings::new()], |so_far, pattern| {
                let matches =
                    |bindings| self.beliefs.iter().filter_map(move |it| pattern.unify(it, bindings));
                so_far.iter().flat_map(matches).collect()
            });
            for goal in bindings.iter().map(|bindings| desire.goal.with(bindings)) {
                if !self.beliefs.contains(&goal) && !goals.contains(&goal) {
                    goals.push(goal);
                }
            }
        }
        goals
    }

    /// The intentions, which are worked out again only if something has changed.
    pub fn resolve(&mut self, domain: &Domain, planner: &impl Planner) -> Result<&Resolve, Misfit> {
        let resolve = self.resolve.take().map_or_else(|| self.deliberate(domain, planner), Ok)?;
        Ok(self.resolve.insert(resolve))
    }

    /// Part of a feasible set is feasible, so taking desires one by one finds the best set without trying all.
    fn deliberate(&self, domain: &Domain, planner: &impl Planner) -> Result<Resolve, Misfit> {
        let eligible = self.eligible();
        let start = self.start(domain, &eligible)?;
        let plan_for = |goals: &[Atom]| {
            let mut problem = start.clone();
            goals.iter().try_for_each(|goal| problem.goal(&goal.predicate, &goal.words()).map(drop))?;
            match planner.plan(domain, &problem) {
                Err(NoPlan::Misfit(misfit)) => Err(misfit),
                verdict => Ok(verdict),
            }
        };
        if let Ok(plan) = plan_for(&eligible)? {
            return Ok(Resolve { intentions: eligible, plan, infeasible: Vec::new() });
        }
        let mut resolve = Resolve::default();
        for goal in eligible {
            let alone = std::slice::from_ref(&goal);
            let goals = [&resolve.intentions, alone].concat();
            let obstacle = match plan_for(&goals)? {
                Ok(plan) => {
                    (resolve.intentions, resolve.plan) = (goals, plan);
                    continue;
                }
                Err(NoPlan::OverBudget) => Obstacle::Undecided,
                Err(_) if goals.len() > 1 && plan_for(alone)?.is_ok() => Obstacle::Outweighed,
                Err(_) => Obstacle::Impossible,
            };
            resolve.infeasible.push((goal, obstacle));
        }
        Ok(resolve)
    }

    /// The objects are those that are spoken of, and have the types of the places where they appear.
    fn start(&self, domain: &Domain, goals: &[Atom]) -> Result<Problem, Misfit> {
        let mut problem = Problem::new(domain);
        for atom in goals.iter().chain(&self.beliefs) {
            let kinds = domain.predicate(&atom.predicate).map(|it| it.parameters).unwrap_or_default();
            atom.arguments
                .iter()
                .zip(kinds)
                .try_for_each(|(name, kind)| problem.object(name, kind).map(drop))?;
        }
        self.beliefs.iter().try_for_each(|it| problem.fact(&it.predicate, &it.words()).map(drop))?;
        Ok(problem)
    }
}

type Bindings<'a> = BTreeMap<&'a str, &'a str>;

impl Atom {
    fn words(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).collect()
    }

    fn unify<'a>(&'a self, belief: &'a Atom, bindings: &Bindings<'a>) -> Option<Bindings<'a>> {
        let mut bindings = bindings.clone();
        let agrees = |(term, object): (&'a String, &'a String)| match term.starts_with('?') {
            true => *bindings.entry(term).or_insert(object) == object,
            false => term == object,
        };
        let fits =
            self.predicate == belief.predicate && self.arguments.iter().zip(&belief.arguments).all(agrees);
        fits.then_some(bindings)
    }

    fn with(&self, bindings: &Bindings) -> Atom {
        let value = |term: &String| bindings.get(term.as_str()).map_or_else(|| term.clone(), |&it| it.into());
        Atom { predicate: self.predicate.clone(), arguments: self.arguments.iter().map(value).collect() }
    }
}

/// From words, such as `loaded table plate1`.
impl From<&str> for Atom {
    fn from(text: &str) -> Atom {
        let mut words = text.split_whitespace().map(String::from);
        Atom { predicate: words.next().unwrap_or_default(), arguments: words.collect() }
    }
}
