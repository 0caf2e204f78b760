//! Chains actions, with no regard to tasks.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::reasoning::planning::domain::UNBOUND;
use crate::reasoning::planning::draft::Piece;
use crate::reasoning::planning::matching::Query;
use crate::reasoning::planning::world::{State, World};

/// The fewest steps, and no more than `most`, that lead to a state that passes the test.
pub(in crate::reasoning::planning) fn shortest_steps(
    world: &mut World,
    start: State,
    actions: &[u32],
    most: usize,
    is_goal: impl Fn(&World, State) -> bool,
) -> Option<Vec<Piece>> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut paths = VecDeque::from([(start, Vec::new())]);
    while let Some((state, path)) = paths.pop_front() {
        if is_goal(world, state) && !world.is_over_budget() {
            return Some(path);
        }
        for &number in actions.iter().filter(|_| path.len() < most) {
            let action = &world.model.actions[number];
            for arguments in world.matches(Query::of(action), &vec![UNBOUND; action.parameters.len()], state)
            {
                let next = world.apply(number, &arguments, state);
                if seen.insert(next) {
                    world.spend(Piece::COST + path.len());
                    paths.push_back((
                        next,
                        [&path[..], &[Piece::addition(number, arguments.to_vec())]].concat(),
                    ));
                }
            }
        }
    }
    None
}
