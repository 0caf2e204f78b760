//! A problem with its objects filled in: propositions, and the actions that join them.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::reasoning::planning::domain::{Condition, Formula, Object};
use crate::reasoning::planning::logic::is_conjunction;
use crate::reasoning::planning::search::saturate;
use crate::reasoning::planning::world::{Fact, RELAXED, Row, START, World};

/// A set of propositions.
pub(super) type Set = FixedBitSet;

/// A proposition is an atom that can change, or the denial of one. So no condition is negative.
pub(super) struct Graph {
    /// Those that could ever be executed.
    pub actions: Vec<Action>,
    pub start: Set,
    pub goal: Needs,
    /// For each proposition, the actions that add it, and those that need it.
    pub adders: Vec<Vec<usize>>,
    pub users: Vec<Vec<usize>>,
}

pub(super) struct Action {
    /// The domain's action, and its arguments.
    pub call: (u32, Row),
    pub needs: Needs,
    pub adds: Vec<usize>,
    pub deletes: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Needs {
    pub all: Vec<usize>,
    /// One alternative from each of these lists must be met too.
    alternatives: Vec<Vec<Needs>>,
}

impl Needs {
    pub fn are_met(&self, state: &Set) -> bool {
        self.all.iter().all(|&it| state.contains(it))
            && self.alternatives.iter().all(|list| list.iter().any(|it| it.are_met(state)))
    }
}

impl Action {
    pub fn apply(&self, state: &mut Set) {
        self.deletes.iter().for_each(|&it| state.remove(it));
        self.adds.iter().for_each(|&it| state.insert(it));
    }
}

impl Graph {
    /// It is incomplete if the budget runs out.
    pub fn new(world: &mut World) -> Graph {
        let calls = saturate(world);
        let mut numbering = Numbering { world, propositions: FxHashMap::default(), starts: Vec::new() };
        let goal = numbering.needs(&world.problem.goal, &[]);
        let needs: Vec<Needs> = (calls.iter())
            .map(|(schema, arguments)| numbering.needs(&world.model.actions[*schema].precondition, arguments))
            .collect();
        let actions: Vec<Action> = (calls.into_iter().zip(needs))
            .map(|(call, needs)| numbering.action(call, needs))
            .filter(|action| action.adds.iter().any(|it| !action.needs.all.contains(it)))
            .collect();

        let count = numbering.starts.len();
        let mut start = Set::with_capacity(count);
        start.extend((0..count).filter(|&it| numbering.starts[it]));
        let (mut adders, mut users) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (number, action) in actions.iter().enumerate() {
            action.adds.iter().for_each(|&it| adders[it].push(number));
            action.needs.all.iter().for_each(|&it| users[it].push(number));
        }
        Graph { actions, start, goal, adders, users }
    }

    pub fn propositions(&self) -> usize {
        self.start.len()
    }

    pub fn has_alternatives(&self) -> bool {
        self.actions.iter().map(|it| &it.needs).chain([&self.goal]).any(|it| !it.alternatives.is_empty())
    }
}

/// Only what some condition asks for becomes a proposition.
struct Numbering<'w> {
    world: &'w World<'w>,
    /// By atom and sign.
    propositions: FxHashMap<(u32, bool), usize>,
    /// For each proposition, whether it holds at the start.
    starts: Vec<bool>,
}

impl Numbering<'_> {
    fn needs(&mut self, conditions: &[Condition], bindings: &[Object]) -> Needs {
        let mut needs = Needs::default();
        conditions.iter().for_each(|condition| self.require(&condition.formula, bindings, &mut needs));
        needs.all.sort_unstable();
        needs.all.dedup();
        needs
    }

    /// The formula is one that could hold, so whatever no action changes in it is true.
    fn require(&mut self, formula: &Formula, bindings: &[Object], needs: &mut Needs) {
        let world = self.world;
        world.spend(2);
        if !formula.is_fluent(world.model) || world.is_over_budget() {
            return;
        }
        if let Formula::Literal(literal) = formula {
            let Some(atom) = world.atoms.find(&Fact::new(literal, bindings).atom) else { return };
            needs.all.push(*self.propositions.entry((atom, literal.positive)).or_insert_with(|| {
                self.starts.push(world.contains(START, atom) == literal.positive);
                self.starts.len() - 1
            }));
        } else if is_conjunction(formula) {
            world.parts(formula, bindings).for_each(|(part, bindings)| self.require(part, &bindings, needs));
        } else {
            let mut list = Vec::new();
            for (part, bindings) in world.parts(formula, bindings) {
                if world.holds(part, &bindings, RELAXED) {
                    let mut alternative = Needs::default();
                    self.require(part, &bindings, &mut alternative);
                    list.push(alternative);
                }
            }
            needs.alternatives.push(list);
        }
    }

    fn action(&self, call: (u32, Row), needs: Needs) -> Action {
        let (mut adds, mut deletes) = (Vec::new(), Vec::new());
        for Fact { positive, atom } in self.world.effects(call.0, &call.1) {
            let Some(atom) = self.world.atoms.find(&atom) else { continue };
            adds.extend(self.propositions.get(&(atom, positive)));
            deletes.extend(self.propositions.get(&(atom, !positive)));
        }
        Action { call, needs, adds, deletes }
    }
}
