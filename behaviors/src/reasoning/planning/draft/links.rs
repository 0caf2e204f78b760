//! Links each precondition to the step that makes it true, and finds the orderings that protect the links.

use rustc_hash::FxHashMap;

use super::{Demands, Draft};
use crate::reasoning::planning::world::{Fact, Row, START, State, World};

/// The step that makes a needed fact so, if any, and the fact.
pub(super) type Cause = (Option<usize>, Fact);

pub(super) struct Links {
    /// For each piece.
    pub causes: Vec<Vec<Cause>>,
    pub goal: Vec<Cause>,
    /// For each piece, the pieces that must have begun before it.
    pub after: Vec<Vec<usize>>,
}

/// The time since an atom last changed.
#[derive(Default)]
struct Spell {
    producer: Option<usize>,
    /// The pieces that must come before it changes again.
    users: Vec<usize>,
}

type Spells = FxHashMap<Row, Spell>;

impl Links {
    pub fn of(draft: &Draft, world: &mut World) -> Links {
        let count = draft.pieces.len();
        let mut links =
            Links { causes: vec![Vec::new(); count], goal: Vec::new(), after: vec![Vec::new(); count] };
        let mut spells = Spells::default();
        let mut state = START;
        for &number in draft.order.iter().filter(|&&number| !draft.pieces[number].begun) {
            let (piece, after) = (&draft.pieces[number], &mut links.after[number]);
            links.causes[number] = causes(world, &piece.demands(world), state, &spells);
            for (producer, fact) in &links.causes[number] {
                after.extend(producer);
                if world.model.predicates[fact.atom[0]].fluent {
                    spells.entry(fact.atom.clone()).or_default().users.push(number);
                }
            }
            for effect in piece.effects(world) {
                let changes = !world.is_true(&effect, state);
                let spell = spells.entry(effect.atom).or_default();
                after.extend(spell.producer);
                if changes {
                    after.extend(spell.users.drain(..).filter(|&user| user != number));
                    spell.producer = Some(number);
                } else {
                    spell.users.push(number);
                }
            }
            state = piece.apply(world, state);
        }
        links.goal = causes(world, &Demands::goal(world), state, &spells);
        links
    }
}

fn causes(world: &World, demands: &Demands, state: State, spells: &Spells) -> Vec<Cause> {
    let mut facts = Vec::new();
    for condition in &demands.conditions {
        world.support(&condition.formula, demands.bindings, state, &mut facts);
    }
    facts.into_iter().map(|fact| (spells.get(&fact.atom).and_then(|spell| spell.producer), fact)).collect()
}
