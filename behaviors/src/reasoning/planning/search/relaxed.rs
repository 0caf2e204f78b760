//! What could be done if no action undid anything.

use std::collections::VecDeque;

use crate::reasoning::planning::domain::{Condition, Formula, Object, UNBOUND};
use crate::reasoning::planning::matching::Query;
use crate::reasoning::planning::world::{Fact, RELAXED, Row, State, World};

/// Numbers every atom that could ever hold, and returns every action that could ever be executed.
pub(super) fn saturate(world: &mut World) -> Vec<(u32, Row)> {
    loop {
        let (known, mut possible) = (world.atoms.count(), Vec::new());
        for number in 0..world.model.actions.count() {
            let action = &world.model.actions[number];
            for arguments in
                world.matches(Query::of(action), &vec![UNBOUND; action.parameters.len()], RELAXED)
            {
                for effect in action.effects.iter().filter(|effect| effect.positive) {
                    world.spend(2);
                    world.atom(&Fact::new(effect, &arguments).atom);
                }
                possible.push((number, arguments));
            }
        }
        if world.atoms.count() == known || world.is_over_budget() {
            return possible;
        }
    }
}

/// Estimates the distance to the goal by the length of a relaxed plan.
pub(super) struct Estimator {
    /// For each action, and last for the goal, the changeable atoms that it plainly needs.
    needs: Vec<Vec<u32>>,
    adds: Vec<Vec<u32>>,
    /// For each atom, the actions that need it.
    users: Vec<Vec<usize>>,
}

impl Estimator {
    pub fn new(world: &World, actions: &[(u32, Row)]) -> Self {
        let needed = |conditions: &[Condition], arguments: &[Object]| -> Vec<u32> {
            let atom = |condition: &Condition| match &condition.formula {
                Formula::Literal(it) if it.positive => world.atoms.find(&Fact::new(it, arguments).atom),
                _ => None,
            };
            conditions.iter().filter_map(atom).filter(|&atom| atom >= world.fixed_atoms).collect()
        };
        let (mut needs, mut adds) = (Vec::new(), Vec::new());
        for (action, arguments) in actions {
            needs.push(needed(&world.model.actions[*action].precondition, arguments));
            let added = world.effects(*action, arguments).into_iter().filter(|effect| effect.positive);
            adds.push(added.filter_map(|effect| world.atoms.find(&effect.atom)).collect());
        }
        needs.push(needed(&world.problem.goal, &[]));
        let mut users = vec![Vec::new(); world.atoms.count() as usize];
        for (action, atoms) in needs.iter().enumerate() {
            atoms.iter().for_each(|&atom| users[atom as usize].push(action));
        }
        Estimator { needs, adds, users }
    }

    /// The actions whose plain needs a state meets.
    pub fn candidates(&self, world: &World, state: State) -> Vec<usize> {
        let is_met = |&action: &usize| self.needs[action].iter().all(|&atom| world.contains(state, atom));
        (0..self.adds.len()).filter(is_met).collect()
    }

    /// The actions of a relaxed plan, if there is one.
    pub fn plan(&self, world: &World, state: State) -> Option<Vec<usize>> {
        let goal = self.adds.len();
        world.spend(1 + (goal + self.users.len()) / 2);
        let mut awaited: Vec<usize> = self.needs.iter().map(Vec::len).collect();
        let mut ready: VecDeque<usize> = (0..=goal).filter(|&action| awaited[action] == 0).collect();
        // For each atom reached, the action that first adds it; the goal stands for the state itself.
        let mut adders = vec![None; self.users.len()];
        let held: Vec<u32> =
            (world.fixed_atoms..self.users.len() as u32).filter(|&it| world.contains(state, it)).collect();
        let (mut adder, mut atoms) = (goal, &held);
        loop {
            for &atom in atoms {
                if adders[atom as usize].is_none() {
                    adders[atom as usize] = Some(adder);
                    for &user in &self.users[atom as usize] {
                        awaited[user] -= 1;
                        ready.extend((awaited[user] == 0).then_some(user));
                    }
                }
            }
            if awaited[goal] == 0 {
                break;
            }
            adder = ready.pop_front()?;
            atoms = &self.adds[adder];
        }
        let (mut plan, mut unexplained) = (Vec::new(), vec![goal]);
        while let Some(action) = unexplained.pop() {
            for adder in self.needs[action].iter().filter_map(|&atom| adders[atom as usize]) {
                if adder != goal && !plan.contains(&adder) {
                    plan.push(adder);
                    unexplained.push(adder);
                }
            }
        }
        Some(plan)
    }
}
