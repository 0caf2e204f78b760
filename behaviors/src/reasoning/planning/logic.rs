//! Whether a formula holds in a state, and why or why not.

use super::domain::{Condition, Formula, Object, Operator, Parameter, Term, UNBOUND};
use super::world::{Fact, Row, State, World};

impl World<'_> {
    pub fn holds(&self, formula: &Formula, bindings: &[Object], state: State) -> bool {
        self.spend(1);
        match formula {
            Formula::Literal(literal) => self.is_true(&Fact::new(literal, bindings), state),
            Formula::Equal { positive, terms: [left, right] } => {
                (left.value(bindings) == right.value(bindings)) == *positive
            }
            Formula::OfType { positive, term, kind } => self.is_a(term.value(bindings), *kind) == *positive,
            Formula::Junction { all, .. } | Formula::Quantified { all, .. } => {
                // One part that is false settles "all", and one that is true settles "any".
                let settles = |(part, bindings): (_, Row)| self.holds(part, &bindings, state) != *all;
                !self.is_over_budget() && self.parts(formula, bindings).any(settles) != *all
            }
        }
    }

    /// Whether all those conditions hold whose objects have been chosen.
    pub fn allows(&self, conditions: &[Condition], bindings: &[Object], state: State) -> bool {
        conditions.iter().all(|it| !it.is_bound(bindings) || self.holds(&it.formula, bindings, state))
    }

    /// The members of a junction, or the instances of a quantified formula.
    pub fn parts<'f>(
        &self,
        formula: &'f Formula,
        bindings: &[Object],
    ) -> impl Iterator<Item = (&'f Formula, Row)> {
        let (members, objects, body) = match formula {
            Formula::Junction { parts, .. } => (&parts[..], &[][..], formula),
            Formula::Quantified { kind, body, .. } => (&[][..], &self.members[*kind as usize][..], &**body),
            _ => (&[][..], &[][..], formula),
        };
        let instance = move |object| (body, bindings.iter().chain([object]).copied().collect());
        members.iter().map(|part| (part, Row::from_slice(bindings))).chain(objects.iter().map(instance))
    }

    /// Collects facts that together make a true formula true.
    pub fn support(&self, formula: &Formula, bindings: &[Object], state: State, facts: &mut Vec<Fact>) {
        if let Formula::Literal(literal) = formula {
            facts.push(Fact::new(literal, bindings));
        }
        let true_parts =
            self.parts(formula, bindings).filter(|(part, bindings)| self.holds(part, bindings, state));
        for (part, bindings) in true_parts.take(if is_conjunction(formula) { usize::MAX } else { 1 }) {
            self.support(part, &bindings, state, facts);
        }
    }

    /// The part of a false formula that makes it false, as HDDL.
    pub fn unmet(
        &self,
        formula: &Formula,
        parameters: &[Parameter],
        bindings: &[Object],
        state: State,
    ) -> String {
        let is_false = |part: &Formula, bindings: &[Object]| {
            !bindings.contains(&UNBOUND) && !self.holds(part, bindings, state)
        };
        let text = |positive: bool, name: &str, terms: &[Term]| {
            let text = self.call_text(name, terms, parameters, bindings);
            if positive { text } else { format!("(not {text})") }
        };
        let explain = |(part, bindings): (_, Row)| self.unmet(part, parameters, &bindings, state);
        match formula {
            Formula::Literal(it) => text(it.positive, self.model.predicates.name(it.predicate), &it.terms),
            Formula::Equal { positive, terms } => text(*positive, "=", terms),
            Formula::OfType { positive, term, kind } => {
                text(*positive, self.model.types.name(*kind), &[*term])
            }
            _ if is_conjunction(formula) => {
                let parts = || self.parts(formula, bindings);
                let culprit = parts().find(|(part, bindings)| is_false(part, bindings));
                culprit.or_else(|| parts().next()).map(explain).unwrap_or_default()
            }
            _ => format!("(or {})", self.parts(formula, bindings).map(explain).collect::<Vec<_>>().join(" ")),
        }
    }

    /// As `(type object)`, the first of the chosen objects that lacks its parameter's type.
    pub fn misfit_text(&self, parameters: &[Parameter], objects: &[Object]) -> Option<String> {
        let (object, kind) = self.misfit(parameters, objects)?;
        Some(format!("({} {})", self.model.types.name(kind), self.object_name(object)))
    }

    /// As `(drive ?road north)`, with a parameter's name where its object has not been chosen.
    pub fn call_text(
        &self,
        name: &str,
        terms: &[Term],
        parameters: &[Parameter],
        bindings: &[Object],
    ) -> String {
        let word = |&term: &Term| match (term, term.value(bindings)) {
            (Term::Variable(variable), UNBOUND) => parameters[variable].name.as_str(),
            (_, object) => self.object_name(object),
        };
        format!("({})", [name].into_iter().chain(terms.iter().map(word)).collect::<Vec<_>>().join(" "))
    }

    pub fn task_text(&self, operator: Operator, arguments: &[Object]) -> String {
        let (name, parameters) = self.model.declaration(operator);
        let terms: Vec<_> = (0..arguments.len()).map(Term::Variable).collect();
        self.call_text(name, &terms, parameters, arguments)
    }
}

pub(super) fn is_conjunction(formula: &Formula) -> bool {
    matches!(formula, Formula::Junction { all: true, .. } | Formula::Quantified { all: true, .. })
}
