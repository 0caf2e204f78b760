//! The atoms and states met while working on one problem, and the budget for that work.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::domain::{Condition, Formula, Literal, Model, Named, Object, Parameter, Term, UNBOUND, UNCHECKED};
use super::table::{Table, flip_bit, has_bit};
use super::{Domain, Misfit, Problem};

/// A set of atoms, by its number.
pub(super) type State = u32;
/// The problem's own facts.
pub(super) const START: State = 0;
/// The state in which every atom met so far holds, and every fluent one may also be denied.
pub(super) const RELAXED: State = State::MAX;

/// A short list of numbers, which is seldom worth an allocation.
pub(super) type Row = SmallVec<[u32; 16]>;

/// A predicate with its objects, said to be true or false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    pub positive: bool,
    pub atom: Row,
}

impl Fact {
    pub fn new(literal: &Literal, bindings: &[Object]) -> Fact {
        let mut atom = Row::new();
        atom.push(literal.predicate);
        atom.extend(literal.terms.iter().map(|term| term.value(bindings)));
        Fact { positive: literal.positive, atom }
    }

    pub fn condition(&self) -> Condition {
        let terms = self.atom[1..].iter().copied().map(Term::Object).collect();
        let literal = Literal { positive: self.positive, predicate: self.atom[0], terms };
        Condition { formula: Formula::Literal(literal), variables: Vec::new() }
    }
}

#[derive(Clone)]
pub(super) struct World<'p> {
    pub model: &'p Model,
    pub problem: &'p Problem,
    /// Objects that an old plan names and the problem lacks. They are numbered last, and have no type.
    departed: Named<()>,
    /// For each type, its objects.
    pub members: Vec<Vec<Object>>,
    /// Each is a predicate and its objects. Those that never change come first, and are in no state's bits.
    pub atoms: Table,
    pub fixed_atoms: u32,
    by_predicate: Vec<Vec<u32>>,
    by_argument: FxHashMap<(u32, usize, Object), Vec<u32>>,
    states: Table,
    spent: Cell<u64>,
    /// Work stops when this many steps have been spent.
    pub limit: u64,
}

impl<'p> World<'p> {
    pub fn new(domain: &'p Domain, problem: &'p Problem, limit: u64) -> Result<Self, Misfit> {
        if !std::sync::Arc::ptr_eq(&domain.0, &problem.domain.0) && *domain != problem.domain {
            return Err(Misfit("the problem was made for another domain".into()));
        }
        let model = &*domain.0;
        let mut world = World {
            model,
            problem,
            departed: Named::default(),
            members: vec![Vec::new(); model.types.count() as usize],
            atoms: Table::default(),
            fixed_atoms: 0,
            by_predicate: vec![Vec::new(); model.predicates.count() as usize],
            by_argument: FxHashMap::default(),
            states: Table::default(),
            spent: Cell::new(0),
            limit,
        };
        for object in 0..problem.objects.count() {
            for &kind in &problem.objects[object] {
                let members = &mut world.members[kind as usize];
                members.extend((members.last() != Some(&object)).then_some(object));
            }
        }
        let (fluent, fixed): (Vec<_>, Vec<_>) =
            problem.facts.iter().partition(|fact| model.predicates[fact[0]].fluent);
        for fact in fixed {
            world.atom(fact);
        }
        world.fixed_atoms = world.atoms.count();
        let atoms: Vec<_> = fluent.into_iter().map(|fact| (world.atom(fact), true)).collect();
        world.store(Row::new(), atoms);
        world.spent.set(0);
        Ok(world)
    }

    /// A copy with a budget of its own, for work whose atoms and states would only be clutter here.
    pub fn sandbox(&self, steps: u64) -> Self {
        let limit = steps.min(self.limit.saturating_sub(self.spent()));
        World { spent: Cell::new(0), limit, ..self.clone() }
    }

    pub fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get() + steps as u64);
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub fn is_over_budget(&self) -> bool {
        self.spent() > self.limit
    }

    /// The number of the object with this name, even if it has left the world.
    pub fn object(&mut self, name: &str) -> Object {
        let objects = &self.problem.objects;
        objects.find(name).unwrap_or_else(|| objects.count() + self.departed.declare(name, ()))
    }

    pub fn object_name(&self, object: Object) -> &str {
        match object.checked_sub(self.problem.objects.count()) {
            Some(departed) => self.departed.name(departed),
            None => self.problem.objects.name(object),
        }
    }

    pub fn is_a(&self, object: Object, kind: u32) -> bool {
        let objects = &self.problem.objects;
        kind == UNCHECKED || (object < objects.count() && objects[object].contains(&kind))
    }

    /// The first of the chosen objects that lacks its parameter's type.
    pub fn misfit(&self, parameters: &[Parameter], objects: &[Object]) -> Option<(Object, u32)> {
        let mut pairs = objects.iter().zip(parameters).map(|(&object, parameter)| (object, parameter.kind));
        pairs.find(|&(object, kind)| object != UNBOUND && !self.is_a(object, kind))
    }

    /// Numbers an atom that is, or is about to be, true in some state.
    pub fn atom(&mut self, atom: &[u32]) -> u32 {
        let (number, new) = self.atoms.insert(atom);
        if new {
            self.by_predicate[atom[0] as usize].push(number);
            for (position, &object) in atom[1..].iter().enumerate() {
                self.by_argument.entry((atom[0], position, object)).or_default().push(number);
            }
        }
        number
    }

    /// A short list of atoms that includes all those that could match.
    pub fn candidates(&self, literal: &Literal, bindings: &[Object]) -> &[u32] {
        let objects = literal.terms.iter().map(|term| term.value(bindings)).enumerate();
        objects
            .filter(|&(_, object)| object != UNBOUND)
            .map(|(position, object)| self.by_argument.get(&(literal.predicate, position, object)))
            .map(|atoms| atoms.map_or(&[][..], Vec::as_slice))
            .min_by_key(|atoms| atoms.len())
            .unwrap_or(&self.by_predicate[literal.predicate as usize])
    }

    pub fn contains(&self, state: State, atom: u32) -> bool {
        atom < self.fixed_atoms
            || state == RELAXED
            || has_bit(&self.states[state], (atom - self.fixed_atoms) as usize)
    }

    pub fn is_true(&self, fact: &Fact, state: State) -> bool {
        let deniable = state == RELAXED && !fact.positive && self.model.predicates[fact.atom[0]].fluent;
        deniable
            || self.atoms.find(&fact.atom).is_some_and(|atom| self.contains(state, atom)) == fact.positive
    }

    /// What an action leaves true and false.
    pub fn effects(&self, action: u32, arguments: &[Object]) -> Vec<Fact> {
        let mut facts: Vec<Fact> = Vec::new();
        for effect in self.model.actions[action].effects.iter().rev() {
            let fact = Fact::new(effect, arguments);
            if facts.iter().all(|later| later.atom != fact.atom) {
                facts.push(fact);
            }
        }
        facts
    }

    /// Whether an action adds an atom that it also deletes.
    pub fn undoes_itself(&self, action: u32, arguments: &[Object]) -> bool {
        let left = self.effects(action, arguments);
        self.model.actions[action].effects.iter().any(|effect| !left.contains(&Fact::new(effect, arguments)))
    }

    pub fn apply(&mut self, action: u32, arguments: &[Object], state: State) -> State {
        let effects = &self.model.actions[action].effects;
        if state == RELAXED || effects.is_empty() {
            return state;
        }
        let mut changes = SmallVec::<[_; 16]>::new();
        for effect in effects {
            let Fact { positive, atom } = Fact::new(effect, arguments);
            let atom = if positive { Some(self.atom(&atom)) } else { self.atoms.find(&atom) };
            changes.extend(atom.map(|atom| (atom, positive)));
        }
        self.store(Row::from_slice(&self.states[state]), changes)
    }

    fn store(&mut self, mut bits: Row, changes: impl IntoIterator<Item = (u32, bool)>) -> State {
        bits.resize((self.atoms.count() - self.fixed_atoms).div_ceil(32) as usize, 0);
        for (atom, value) in changes {
            let bit = (atom - self.fixed_atoms) as usize;
            if has_bit(&bits, bit) != value {
                flip_bit(&mut bits, bit);
            }
        }
        // A state has one spelling, however many atoms had been met when it was made.
        while bits.last() == Some(&0) {
            bits.pop();
        }
        self.spend(2 + bits.len() / 2);
        self.states.insert(&bits).0
    }
}
