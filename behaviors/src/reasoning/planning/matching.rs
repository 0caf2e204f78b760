//! Finds the objects that make conditions true, by joining them with the atoms of a state.

use smallvec::SmallVec;

use super::domain::{Action, Condition, Formula, Literal, Method, Object, Parameter, Term, UNBOUND};
use super::world::{Row, State, World};

/// Conditions over parameters, some of which may already have their objects.
#[derive(Clone, Copy)]
pub(super) struct Query<'q> {
    pub parameters: &'q [Parameter],
    pub conditions: &'q [Condition],
    /// Whether even the parameters that no condition mentions must be given objects.
    pub bind_all: bool,
}

impl<'q> Query<'q> {
    pub fn of(action: &'q Action) -> Self {
        Query { parameters: &action.parameters, conditions: &action.precondition, bind_all: true }
    }

    pub fn to_begin(method: &'q Method) -> Self {
        Query { parameters: &method.parameters, conditions: &method.precondition, bind_all: false }
    }

    pub fn to_end(method: &'q Method) -> Self {
        Query { parameters: &method.parameters, conditions: &method.constraints, bind_all: true }
    }
}

impl World<'_> {
    /// Every way to extend `bindings`, ordered by the first parameter's object, then the second's, and so on.
    /// The list is cut short if the budget runs out.
    pub fn matches(&self, query: Query, bindings: &[Object], state: State) -> Vec<Row> {
        if self.misfit(query.parameters, bindings).is_some() {
            return Vec::new();
        }
        let mut join = Join {
            world: self,
            query,
            state,
            order: (0..query.conditions.len()).collect(),
            found: Vec::new(),
        };
        join.extend(0, bindings);
        join.found.sort_unstable();
        join.found
    }

    /// Makes `terms` stand for `objects`, if their types and earlier bindings allow.
    pub fn unify(
        &self,
        terms: &[Term],
        objects: &[Object],
        parameters: &[Parameter],
        bindings: &mut [Object],
    ) -> bool {
        terms.iter().zip(objects).all(|(&term, &object)| match term {
            _ if object == UNBOUND => true,
            Term::Variable(variable) if bindings[variable] == UNBOUND => {
                bindings[variable] = object;
                self.is_a(object, parameters[variable].kind)
            }
            _ => term.value(bindings) == object,
        })
    }
}

struct Join<'j> {
    world: &'j World<'j>,
    query: Query<'j>,
    state: State,
    /// The conditions, with those already met first.
    order: SmallVec<[usize; 16]>,
    found: Vec<Row>,
}

impl Join<'_> {
    /// Tests what can be tested, then branches on the condition with the fewest candidates.
    fn extend(&mut self, mut met: usize, bindings: &[Object]) {
        let (world, query) = (self.world, self.query);
        if world.is_over_budget() {
            return;
        }
        let unmet = met..self.order.len();
        for position in unmet {
            let index = self.order[position];
            if query.conditions[index].is_bound(bindings) {
                if !world.holds(&query.conditions[index].formula, bindings, self.state) {
                    return;
                }
                self.order.swap(met, position);
                met += 1;
            }
        }
        let mut narrowest: Option<(usize, &Literal, &[u32])> = None;
        for position in met..self.order.len() {
            world.spend(1);
            match &query.conditions[self.order[position]].formula {
                Formula::Literal(literal) if literal.positive => {
                    let atoms = world.candidates(literal, bindings);
                    if narrowest.is_none_or(|(_, _, fewest)| atoms.len() < fewest.len()) {
                        narrowest = Some((position, literal, atoms));
                    }
                }
                Formula::Equal { positive: true, terms } => {
                    let known = terms[0].value(bindings).min(terms[1].value(bindings));
                    if known != UNBOUND {
                        return self.branch(met, bindings, terms, &[known, known]);
                    }
                }
                _ => {}
            }
        }
        if let Some((position, literal, atoms)) = narrowest {
            self.order.swap(met, position);
            world.spend(atoms.len() / 4);
            for &atom in atoms {
                if world.contains(self.state, atom) {
                    self.branch(met + 1, bindings, &literal.terms, &world.atoms[atom][1..]);
                }
            }
            return;
        }
        let mentioned =
            self.order[met..].iter().flat_map(|&index| query.conditions[index].variables.iter().copied());
        let others = 0..if query.bind_all { bindings.len() } else { 0 };
        let Some(variable) = mentioned.chain(others).find(|&variable| bindings[variable] == UNBOUND) else {
            world.spend(4);
            return self.found.push(Row::from_slice(bindings));
        };
        for &object in &world.members[query.parameters[variable].kind as usize] {
            self.branch(met, bindings, &[Term::Variable(variable)], &[object]);
        }
    }

    fn branch(&mut self, met: usize, bindings: &[Object], terms: &[Term], objects: &[Object]) {
        self.world.spend(1);
        let mut bindings = Row::from_slice(bindings);
        if self.world.unify(terms, objects, self.query.parameters, &mut bindings) {
            self.extend(met, &bindings);
        }
    }
}
