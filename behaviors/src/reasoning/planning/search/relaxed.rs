//! What could be done if no action undid anything.

use crate::reasoning::planning::domain::UNBOUND;
use crate::reasoning::planning::matching::Query;
use crate::reasoning::planning::world::{Fact, RELAXED, Row, World};

/// Numbers every atom that could ever hold, and returns every action that could ever be executed.
pub(in crate::reasoning::planning) fn saturate(world: &mut World) -> Vec<(u32, Row)> {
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
